import { randomUUID } from 'node:crypto';
import { sumBy } from 'es-toolkit';
import { concurrencyOf } from '#config/account-templates';
import type { Config } from '#config/schema';
import { lockUntilCommit, type Database, type Db } from '#db/database';
import { Prisma } from '#db/generated/client';
import { unique } from '#util/collections';
import { sql, type Sql } from '#db/sql';
import { assign, LANES, withinLimits, type Candidate, type Limits, type Running } from './assign.ts';
import { pauseAfterLoss } from './retry.ts';
import type { Lease, NewTask } from './kind.task.ts';
import { requestTasks } from './tasks.store.ts';
import { liveWorkers, removeDeadWorkers } from './workers.store.ts';

/** A lease that its worker has not begun by then has lost its job. */
const START_WITHIN_SECONDS = 30;
/** A command's leases have this priority. They end with the command, and nobody takes them over. */
const IN_COMMAND = -1;
const COPIED = sql`kind, key, "workspaceId", account, lane, priority, requests, attempt, losses`;
const LEASE = sql`${COPIED}, token, "workerId"`;

/** An account that was throttled goes one task at a time until one succeeds. */
async function readLimits(db: Db, config: Config, tasks: { account: string }[]): Promise<Limits> {
  const throttled = await db.throttle.findMany({ select: { account: true } });
  return {
    fleet: config.scanning.fleetConcurrency ?? Infinity,
    accounts: new Map([
      ...unique(tasks.map(({ account }) => account))
        .filter(Boolean)
        .map((name) => [name, concurrencyOf(config, name) ?? 1] as const),
      ...throttled.map(({ account }) => [account, 1] as const),
    ]),
  };
}

function runningTasks(db: Db): Promise<Running[]> {
  return db.$queryRaw`SELECT key, account, lane, losses, "workerId" FROM "Lease"`;
}

/** Turns these leases back into tasks. Where `lost` holds, that counts against the task, which pauses first. */
async function putBack(db: Db, where: Sql, lost: Sql): Promise<void> {
  const leases = await db.$queryRaw<(Lease & { lost: boolean; home: string | null })[]>`
    DELETE FROM "Lease" WHERE ${where} RETURNING ${LEASE}, ${lost} AS lost,
      (SELECT coalesce(account, '') FROM "Workspace" WHERE id = "workspaceId") AS home`;
  const again = leases
    .filter(({ priority }) => priority !== IN_COMMAND)
    .map((lease) => ({ ...lease, account: lease.home ?? lease.account }))
    .map((lease) =>
      lease.lost ? { ...lease, losses: lease.losses + 1, delayMs: pauseAfterLoss(lease.losses) } : lease,
    );
  await requestTasks(db, again);
}

/** Takes the lock that orders all granting, and puts back the tasks of workers that have died. */
async function beginGranting(db: Db): Promise<string[]> {
  await lockUntilCommit(db, 'leases');
  const dead = await removeDeadWorkers(db);
  const lapsed = sql`"workerId" NOT IN (SELECT id FROM "Worker")
    OR (NOT started AND "grantedAt" < now() - make_interval(secs => ${START_WITHIN_SECONDS}))`;
  await putBack(db, lapsed, sql`started`);
  return dead;
}

/**
 * The first few of each account and lane, so that a long queue in one costs nothing and hides no other.
 * Of source tasks it gives all, since those of a busy worker would hide another's.
 */
function dueTasks(db: Db, each: number): Promise<(Candidate & { kind: string })[]> {
  return db.$queryRaw`
    -- The accounts that have tasks, at one step in the index each. Not every process knows those that templates make.
    WITH RECURSIVE a(account) AS (
      SELECT min(account) FROM "Task"
      UNION ALL SELECT (SELECT min(account) FROM "Task" WHERE account > a.account) FROM a WHERE a.account IS NOT NULL)
    SELECT t.kind, t.key, t.account, t.lane, t.losses, w."warmCache"
    FROM a, unnest(${LANES}::text[]) AS l(lane), LATERAL (
      SELECT * FROM "Task" t
      WHERE t.account = a.account AND t.lane = l.lane AND t."notBefore" <= now()
        AND NOT EXISTS (SELECT FROM "Lease" WHERE key = t.key)
      ORDER BY t.priority, t."notBefore" LIMIT CASE WHEN l.lane <> 'source' THEN ${each}::int END) t
    LEFT JOIN "Workspace" w ON w.id = t."workspaceId"
    WHERE l.lane IN ('light', 'source') OR NOT EXISTS (SELECT FROM "Throttle" WHERE account = a.account AND until > now())
    ORDER BY t.priority, t."notBefore"`;
}

/** Turns due tasks into leases, as far as limits and free workers allow. */
export function grantLeases(
  database: Database,
  config: Config,
): Promise<{ leases: Lease[]; dead: string[] }> {
  return database.$transaction(async (db) => {
    const dead = await beginGranting(db);
    const workers = await liveWorkers(db);
    const slots = sumBy(workers, (worker) => worker.slots);
    const due = await dueTasks(db, slots);
    const chosen =
      due.length > 0 ? assign(due, workers, await runningTasks(db), await readLimits(db, config, due)) : [];
    if (chosen.length === 0) return { leases: [], dead };
    const leases = await db.$queryRaw<Lease[]>`
      WITH taken AS (
        DELETE FROM "Task" t USING jsonb_to_recordset(${JSON.stringify(chosen)}::jsonb) AS c(kind text, key text, "workerId" text)
        WHERE t.kind = c.kind AND t.key = c.key RETURNING t.*, c."workerId")
      INSERT INTO "Lease" (${LEASE}, "askedAt") SELECT ${COPIED}, gen_random_uuid(), "workerId", "askedAt" FROM taken
      RETURNING ${LEASE}`;
    return { leases, dead };
  });
}

/** For a command, which runs its tasks itself. Null while the task's key or account is busy. */
export function takeLease(
  database: Database,
  config: Config,
  workerId: string,
  task: NewTask,
): Promise<Lease | null> {
  const { kind, key, lane, workspaceId = null, data = null, attempt = 0 } = task;
  const lease = {
    ...{ kind, key, lane, workspaceId, attempt, workerId, account: task.account ?? '', losses: 0 },
    ...{ token: randomUUID(), priority: IN_COMMAND, requests: [data] as Prisma.InputJsonValue[] },
  };
  return database.$transaction(async (db) => {
    await beginGranting(db);
    if (!withinLimits(await runningTasks(db), await readLimits(db, config, [lease]), lease)) return null;
    await db.lease.createMany({ data: { ...lease, started: true } });
    return lease;
  });
}

/**
 * Puts a running task in line for another account, and returns whether its turn has come. It counts there at once, so
 * nothing overtakes it, and it gives up its place in the old account, so no two tasks wait for each other.
 */
export function moveLease(
  database: Database,
  config: Config,
  token: string,
  account: string,
): Promise<boolean> {
  return database.$transaction(async (db) => {
    await beginGranting(db);
    await db.$executeRaw`
      UPDATE "Lease" SET account = ${account}, "grantedAt" = clock_timestamp() WHERE token = ${token} AND account <> ${account}`;
    const line = await db.$queryRaw<(Running & { token: string })[]>`
      SELECT key, account, lane, losses, "workerId", token FROM "Lease" WHERE account = ${account} ORDER BY "grantedAt", token`;
    const own = line.find((lease) => lease.token === token);
    if (!own) throw new Error('The lease has lapsed.');
    const isPaused = (await db.throttle.count({ where: { account, until: { gt: new Date() } } })) > 0;
    return (
      !isPaused && withinLimits(line.slice(0, line.indexOf(own)), await readLimits(db, config, [own]), own)
    );
  });
}

export interface StartedLease extends Lease {
  askedMsAgo: number;
  /** Of its workspace. */
  sourceId: string | null;
}

/** Null where the lease has lapsed, or its job was delivered twice. */
export async function startLease(db: Db, token: string): Promise<StartedLease | null> {
  const [lease] = await db.$queryRaw<StartedLease[]>`
    UPDATE "Lease" SET started = true WHERE token = ${token} AND NOT started
    RETURNING ${LEASE}, extract(epoch FROM now() - "askedAt")::float8 * 1000 AS "askedMsAgo",
      (SELECT "sourceId" FROM "Workspace" WHERE id = "workspaceId")`;
  return lease ?? null;
}

/** False where the lease has lapsed: the task then belongs to someone else, and its result must not be stored. */
export async function endLease(db: Db, { token }: Pick<Lease, 'token'>): Promise<boolean> {
  return (await db.$executeRaw`DELETE FROM "Lease" WHERE token = ${token}`) > 0;
}

/** For a task that did not finish. It was `lost` if it threw, and not if its worker stopped it. */
export function returnLease(database: Database, token: string, lost: boolean): Promise<void> {
  return database.$transaction((db) => putBack(db, sql`token = ${token}`, sql`${lost}::boolean`));
}
