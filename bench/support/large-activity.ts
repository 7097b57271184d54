import { LockState } from '#contracts/lock';
import { createPool } from '#db/pool';

const ANY_WORKSPACE = `left(md5((1 + n % (SELECT count(*) FROM "Workspace"))::text), 16)`;
const lockRank = (state: LockState) => LockState.options.indexOf(state);
/** The time of row `n` of `rows`, which are spread over a year. */
const duringYear = (rows: number) => `now() - (1 - n::float8 / ${rows}) * interval '365 days'`;

const statements = (rows: number) => [
  `UPDATE "Finding" SET assignee = 'on-call', "acknowledgedBy" = 'on-call' WHERE id % 200 = 0`,

  `UPDATE "Finding" SET "snoozedUntil" = now() + interval '3 days' WHERE id % 500 = 1`,

  // Keeps the shift open.
  `UPDATE "Finding" SET cause = 'provider-change'
   WHERE cause = 'config-change' AND "resolvedAt" IS NULL
     AND "workspaceId" IN (SELECT "workspaceId" FROM "ProviderMove" WHERE affected)`,

  `UPDATE "Finding" f SET root = leader.address
   FROM (SELECT DISTINCT ON ("workspaceId") "workspaceId", address FROM "Finding"
         WHERE "resolvedAt" IS NULL AND actionable ORDER BY "workspaceId", "severityRank" DESC) leader
   WHERE f."workspaceId" = leader."workspaceId" AND f.address <> leader.address AND f."resolvedAt" IS NULL
     AND f.actionable AND f.id % 7 = 0`,

  `INSERT INTO "LockWatch" ("workspaceId", "stateRank", "checkedAt")
   SELECT id, CASE hashtext('l' || id) % 400 WHEN 0 THEN ${lockRank('stale')} WHEN 1 THEN ${lockRank('held')}
     ELSE ${lockRank('free')} END, now() FROM "Workspace"`,

  `INSERT INTO "LockEpisode" ("workspaceId", "lockId", who, operation, releasable, evidence, since, "firstSeenAt",
     "lastSeenAt", "staleAt")
   SELECT "workspaceId", md5("workspaceId"), 'runner@ci-7', 'OperationTypeApply', true, '{"No run owns it."}', since, since,
     now(), CASE WHEN stale THEN since + '1 hour' END
   FROM "LockWatch", LATERAL (SELECT "stateRank" = ${lockRank('stale')} AS stale) a,
     LATERAL (SELECT now() - CASE WHEN stale THEN interval '5 hours' ELSE interval '4 minutes' END AS since) b
   WHERE "stateRank" <> ${lockRank('free')}`,

  `INSERT INTO "WorkspaceEvent" ("workspaceId", at, kind, summary)
   SELECT ${ANY_WORKSPACE}, ${duringYear(rows)}, 'state-write', 'State was written, serial ' || n
   FROM generate_series(1, ${rows}) n`,

  `INSERT INTO "AuditEntry" (at, actor, action, subject)
   SELECT ${duringYear(rows)}, 'operator-' || n % 40, 'finding.acknowledge', 'finding:' || n
   FROM generate_series(1, ${rows}) n`,

  `INSERT INTO "Delivery" (key, channel, kind, title, message, status, attempts, "createdAt", "nextAttemptAt", "sentAt")
   SELECT n, 'slack', 'drift', 'Drift in ' || n % 9 + 1 || ' workspaces', '{}', 'sent', 1, at, at, at
   FROM generate_series(1, ${rows}) n, LATERAL (SELECT ${duringYear(rows)} AS at) a`,

  'VACUUM ANALYZE "Finding", "LockWatch", "LockEpisode", "WorkspaceEvent", "AuditEntry", "Delivery"',
];

/** Adds triage, followers and current locks to the large fleet, and `rows` each of events, audit entries and messages. */
export async function seedActivity(databaseUrl: string, rows: number): Promise<void> {
  const pool = createPool(databaseUrl, 1);
  for (const statement of statements(rows)) await pool.query(statement);
  await pool.end();
}
