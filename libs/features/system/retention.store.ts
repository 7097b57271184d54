import type { Config } from '#config/schema';
import { STEADY_MS } from '#features/alerts/notice';
import { LATE_MS } from '#features/events/timing';
import type { Db } from '#db/database';
import { raw, sql, type Sql } from '#db/sql';
import { DAY } from '#util/time';

/** Each batch commits on its own, so that a first clean-up of years holds no long lock. */
const BATCH = 20_000;

/** Keeps the last point of each `step`, among those older than `before`. */
function thinned(step: string, before: Date): Sql {
  return sql`at < ${before} AND at NOT IN (SELECT max(at) FROM "TrendPoint" GROUP BY date_trunc(${step}, at))`;
}

/** Bounds an outbox that no channel reads. What is still open stays, for the first channel to hear. */
function superseded(before: Date): Sql {
  return sql`id IN (
    SELECT id FROM (
      SELECT id, alert->>'transition' AS transition, lead(id) OVER (PARTITION BY alert->>'subject' ORDER BY id) AS next
      FROM "OutboxAlert" WHERE "createdAt" < ${before}) old
    WHERE next IS NOT NULL OR transition = 'resolved')`;
}

/** Alerts whose resolution was sent, and those of an event or a pin, which have no resolution. */
function spent(before: Date): Sql {
  return sql`news IS NULL AND "toldAt" < ${before} AND (alert->>'transition' = 'resolved' OR subject LIKE 'pin:%'
    OR subject IN (SELECT 'anomaly:' || id FROM "Anomaly" WHERE "resolvedAt" < ${before}))`;
}

/** Open findings, the audit log, reports and a trend point for each day are in none of these. */
function expired(retention: Config['retention'], now: Date): [table: string, condition: Sql][] {
  const ago = (ms: number): Date => new Date(now.getTime() - ms);
  const old = ago(retention.history);
  return [
    ['Scan', sql`"startedAt" < ${ago(retention.scans)}`],
    ['Finding', sql`"resolvedAt" < ${old}`],
    ['FindingComment', sql`NOT EXISTS (SELECT FROM "Finding" f WHERE f.id = "findingId")`],
    ['Anomaly', sql`"resolvedAt" < ${old}`],
    ['WorkspaceEvent', sql`at < ${old}`],
    ['WorkspaceDay', sql`day < ${old}`],
    ['VersionSpan', sql`until < ${old}`],
    ['LockEpisode', sql`"endedAt" < ${old}`],
    ['ProviderMove', sql`"leftAt" < ${old}`],
    [
      'Shift',
      sql`(provider, "toVersion") NOT IN (SELECT DISTINCT provider, "toVersion" FROM "ProviderMove")`,
    ],
    ['Canary', sql`"updatedAt" < ${old}`],
    ['Delivery', sql`status <> 'pending' AND "createdAt" < ${old}`],
    ['OutboxAlert', superseded(ago(DAY))],
    ['Notice', spent(ago(STEADY_MS))],
    // No worker serves their account.
    ['Task', sql`"workspaceId" IS NULL AND "notBefore" < ${ago(7 * DAY)}`],
    ['SeenEvent', sql`at < ${ago(2 * LATE_MS)}`],
    ['CloudChange', sql`"receivedAt" < ${ago(DAY)}`],
    ['Login', sql`"expiresAt" < ${now}`],
    ['ApiToken', sql`least("expiresAt", "revokedAt") < ${old}`],
    ['TrendPoint', thinned('hour', ago(2 * DAY))],
    ['TrendPoint', thinned('day', ago(8 * DAY))],
  ];
}

/** Every row of the workspaces that left the fleet before `time`, in whichever table has a `workspaceId`. */
async function removedForGood(db: Db, time: Date): Promise<[table: string, condition: Sql][]> {
  const ids = (await db.workspace.findMany({ where: { removedAt: { lt: time } }, select: { id: true } })).map(
    ({ id }) => id,
  );
  if (ids.length === 0) return [];
  const tables = await db.$queryRaw<{ name: string }[]>`
    SELECT table_name::text AS name FROM information_schema.columns
    WHERE table_schema = current_schema() AND column_name = 'workspaceId'`;
  const own = sql`"workspaceId" = ANY(${ids})`;
  return [...tables.map(({ name }): [string, Sql] => [name, own]), ['Workspace', sql`id = ANY(${ids})`]];
}

export async function deleteExpired(db: Db, retention: Config['retention'], now: Date): Promise<void> {
  const removed = await removedForGood(db, new Date(now.getTime() - Math.max(retention.history, 2 * DAY)));
  for (const [name, condition] of [...removed, ...expired(retention, now)]) {
    const table = raw(`"${name}"`);
    const batch = sql`DELETE FROM ${table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${table} WHERE ${condition} LIMIT ${BATCH}))`;
    while ((await db.$executeRaw(batch)) === BATCH);
  }
}
