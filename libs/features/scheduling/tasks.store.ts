import { uniqBy } from 'es-toolkit';
import type { Db } from '#db/database';
import { sql } from '#db/sql';
import type { Lease, NewTask } from './kind.task.ts';

/** Workers listen here, so that a task is dispatched as soon as it is stored. */
export const TASKS_CHANNEL = 'driftline_tasks';

/** A lease can be asked for again as it is. */
type Request = NewTask & Partial<Pick<Lease, 'requests'>>;

/** The sooner time and the higher priority win. */
const MERGE = sql`DO UPDATE SET
  account = excluded.account,
  "askedAt" = excluded."askedAt",
  lane = CASE WHEN old.lane = 'background' THEN excluded.lane ELSE old.lane END,
  priority = least(excluded.priority, old.priority),
  requests = (SELECT jsonb_agg(DISTINCT value) FROM jsonb_array_elements(old.requests || excluded.requests)),
  attempt = CASE WHEN excluded."notBefore" < old."notBefore" THEN excluded.attempt ELSE old.attempt END,
  losses = greatest(excluded.losses, old.losses),
  "notBefore" = least(excluded."notBefore", old."notBefore")`;

async function insert(db: Db, tasks: Request[], merge: boolean): Promise<void> {
  if (tasks.length === 0) return;
  const rows = tasks.map(({ data = null, requests = [data], ...task }) => ({ ...task, requests }));
  await db.$executeRaw`
    WITH stored AS (
      INSERT INTO "Task" AS old (kind, key, "workspaceId", account, lane, priority, requests, attempt, losses, "notBefore")
      SELECT kind, key, "workspaceId", coalesce(account, ''), lane, priority, requests, coalesce(attempt, 0),
             coalesce(losses, 0), date_trunc('milliseconds', now() + interval '1 ms' * coalesce("delayMs", 0))
      FROM jsonb_to_recordset(${JSON.stringify(rows)}::jsonb) AS t(kind text, key text, "workspaceId" text, account text,
             lane text, priority int, requests jsonb, attempt int, losses int, "delayMs" float8)
      WHERE NOT EXISTS (SELECT FROM "Workspace" WHERE id = t."workspaceId" AND "removedAt" IS NOT NULL)
        AND (${merge} OR NOT EXISTS (SELECT FROM "Lease" l WHERE l.key = t.key AND l.kind = t.kind))
      ORDER BY kind, key
      ON CONFLICT (kind, key) ${merge ? MERGE : sql`DO NOTHING`} RETURNING 1)
    SELECT pg_notify(${TASKS_CHANNEL}, '') FROM stored LIMIT 1`;
}

/**
 * Asks for tasks. One that already waits takes the request in; one that is running
 * runs again afterwards. Inside a transaction, they are stored with whatever called for them.
 */
export async function requestTasks(db: Db, tasks: Request[]): Promise<void> {
  // One statement cannot merge into a row twice.
  for (let rest = tasks; rest.length > 0;) {
    const batch = new Set(uniqBy(rest, ({ kind, key }) => `${kind} ${key}`));
    await insert(db, [...batch], true);
    rest = rest.filter((task) => !batch.has(task));
  }
}

/** Asks only for those that are neither waiting nor running. */
export function ensureTasks(db: Db, tasks: NewTask[]): Promise<void> {
  return insert(db, tasks, false);
}

/**
 * Milliseconds until a task or a throttled account is next due; null for never.
 * While any task runs or waits for room it is ten seconds at most, so that a dead worker is noticed.
 */
export async function timeToNextDue(db: Db): Promise<number | null> {
  const [{ wait }] = await db.$queryRaw<[{ wait: number | null }]>`
    SELECT extract(epoch FROM least(
      (SELECT min("notBefore") FROM "Task" WHERE "notBefore" > now()),
      (SELECT min(until) FROM "Throttle" WHERE until > now()),
      (SELECT now() + interval '10 seconds'
       WHERE EXISTS (SELECT FROM "Lease") OR EXISTS (SELECT FROM "Task" WHERE "notBefore" <= now()))) - now())::float8 * 1000 AS wait`;
  return wait;
}

/** Each throttled scan in a row doubles the account's pause, up to ten minutes. */
export async function throttleAccount(db: Db, account: string): Promise<void> {
  await db.$executeRaw`
    INSERT INTO "Throttle" AS old (account, strikes, until) VALUES (${account}, 1, now() + interval '10 seconds')
    ON CONFLICT (account) DO UPDATE SET strikes = least(old.strikes + 1, 10),
      until = now() + least(interval '10 seconds' * 2 ^ old.strikes, interval '10 minutes')`;
}

export async function endThrottle(db: Db, account: string): Promise<void> {
  await db.$executeRaw`DELETE FROM "Throttle" WHERE account = ${account} AND until <= now()`;
}
