import type { Db } from '#db/database';
import { standingConnection, type ConnectionHooks } from '#db/standing-connection';
import type { WorkerCapacity } from './assign.ts';

const CONNECTION_PREFIX = 'driftline-worker-';
/** A process that is frozen keeps its connection, so silence counts as death too. */
const SILENT_SECONDS = 300;

export interface WorkerRecord extends WorkerCapacity {
  host: string;
  problems: string[];
  sandbox?: string | null;
}

export async function saveWorker(db: Db, { accounts, ...worker }: WorkerRecord): Promise<void> {
  await db.$executeRaw`
    INSERT INTO "Worker" (id, host, cache, "allAccounts", accounts, slots, problems, sandbox, "seenAt")
    VALUES (${worker.id}, ${worker.host}, ${worker.cache}, ${accounts === null}, ${accounts ?? []}::text[],
            ${worker.slots}, ${worker.problems}::text[], ${worker.sandbox ?? null}, now())
    ON CONFLICT (id) DO UPDATE SET slots = excluded.slots, problems = excluded.problems, sandbox = excluded.sandbox,
      "seenAt" = now()`;
  if (worker.slots === 0) return;
  await db.$executeRaw`
    INSERT INTO "Uptime" AS old VALUES (1, now(), now()) ON CONFLICT (id) DO UPDATE SET "seenAt" = now(),
      since = CASE WHEN old."seenAt" < now() - make_interval(secs => ${SILENT_SECONDS}) THEN now() ELSE old.since END`;
}

/** Since when daemons have been taking work, through restarts. Null where none is. */
export async function servingSince(db: Db): Promise<Date | null> {
  const serving = (await liveWorkers(db)).some(({ slots }) => slots > 0);
  return (serving && (await db.uptime.findFirst())?.since) || null;
}

/** A worker is alive while this connection is, so that a kill is noticed at once and by no clock. */
export function holdPresence(
  url: string,
  workerId: string,
  hooks: ConnectionHooks,
): Promise<AsyncDisposable> {
  return standingConnection(url, CONNECTION_PREFIX + workerId, hooks);
}

/** Returns the ids of those it removed. The source tasks that only they could run go at the next call. */
export async function removeDeadWorkers(db: Db): Promise<string[]> {
  const removed = await db.$queryRaw<{ id: string }[]>`
    WITH orphans AS (DELETE FROM "Task" WHERE kind = 'source' AND split_part(key, ' ', 1) NOT IN (SELECT id FROM "Worker"))
    DELETE FROM "Worker"
    WHERE "seenAt" < now() - make_interval(secs => ${SILENT_SECONDS})
       OR NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = ${CONNECTION_PREFIX} || id)
    RETURNING id`;
  return removed.map(({ id }) => id);
}

export async function liveWorkers(db: Db): Promise<(WorkerRecord & { startedAt: Date; seenAt: Date })[]> {
  return db.$queryRaw`
    SELECT id, host, cache, CASE WHEN NOT "allAccounts" THEN accounts END AS accounts, slots, problems,
           sandbox, "startedAt", "seenAt"
    FROM "Worker"
    WHERE EXISTS (SELECT FROM pg_stat_activity WHERE application_name = ${CONNECTION_PREFIX} || id)
    ORDER BY "startedAt"`;
}
