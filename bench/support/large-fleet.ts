import { createPool } from '#db/pool';
import { aFinding, AWS } from '#test/builders';

export interface FleetSize {
  workspaces: number;
  /** Three in five are open. */
  findings: number;
  /** Days of history, with one scan a day for each workspace. */
  days: number;
}

export const LARGE: FleetSize = { workspaces: 5000, findings: 100_000, days: 365 };

const pick = (values: string[], seed: string) =>
  `(ARRAY[${values.map((value) => `'${value}'`).join(',')}])[1 + (hashtext((${seed})::text) & 2147483647) % ${values.length}]`;

const TEAMS = [
  'network',
  'payments',
  'search',
  'identity',
  'data',
  'edge',
  'platform',
  'mobile',
  'billing',
  'ml',
];
const PARTS = ['network', 'cluster', 'database', 'cache', 'queues', 'dns', 'storage', 'iam', 'monitoring'];
const TYPES = [
  'aws_instance',
  'aws_security_group',
  'aws_s3_bucket',
  'aws_iam_role',
  'aws_db_instance',
  'aws_subnet',
];
const CAUSES = [
  'out-of-band-change',
  'out-of-band-change',
  'out-of-band-change',
  'deleted-outside',
  'config-change',
];
const NOISE = Array.from({ length: 4 }, () => 'representation-only');

const DETAIL = aFinding({
  evidence: ['The cloud holds another value than state, and the code has not changed.'],
  diff: [
    {
      attribute: 'instance_type',
      path: 'instance_type',
      origin: 'drift',
      before: 't3.micro',
      after: 't3.large',
      sensitive: false,
      knownAfterApply: false,
      forcesReplacement: false,
    },
  ],
  fixes: [{ kind: 'revert', title: 'Apply to put it back', code: 'terraform apply', location: null }],
});

const statements = ({ workspaces, findings, days }: FleetSize) => [
  `INSERT INTO "Workspace" (id, name, "sourceId", "sourceName", path, "cliWorkspace", backend, engine, account, team,
     environment, schedule, timezone, status, reason, via, "engineVersion", providers, commit, "createdAt",
     "lastScanAt", "lastValidScanAt", "lastPlanAt")
   SELECT left(md5(n::text), 16), name, '/infra', 'infra', name, 'default', 's3', 'terraform', team || '-' || environment,
     team, environment, '1h', 'UTC', 'clean', NULL, CASE WHEN n % 9 = 0 THEN 'plan' ELSE 'probe' END, '1.15.5',
     jsonb_build_object('${AWS}', ${pick(['5.83.1', '5.83.1', '5.84.0', '5.62.0', '6.46.0'], "'v' || n")}),
     md5('c' || n), now() - interval '${days} days', scanned, scanned, scanned - interval '5 hours'
   FROM generate_series(1, ${workspaces}) n,
     LATERAL (SELECT ${pick(TEAMS, "'t' || n")} AS team, now() - (n % 3600) * interval '1 second' AS scanned,
                     ${pick(['production', 'staging', 'development'], "'e' || n")} AS environment) a,
     LATERAL (SELECT environment || '/' || team || '/' || ${pick(PARTS, "'p' || n")} || '-' || n AS name) b`,

  `INSERT INTO "Finding" ("workspaceId", address, type, provider, cause, confidence, attributes, actionable,
     "severityRank", "nextApply", summary, detail, "firstSeenAt", "changedAt", "lastSeenAt", "resolvedAt")
   SELECT left(md5((1 + (hashtext('w' || n) & 2147483647) % CASE WHEN open AND cause <> 'representation-only'
       THEN greatest(1, ${workspaces} / 3) ELSE ${workspaces} END)::text), 16),
     address, type, '${AWS}', cause, 'likely', ARRAY['instance_type'], rank > 0, rank, 'updates', '${DETAIL.summary}',
     '${JSON.stringify(DETAIL)}'::jsonb || jsonb_build_object('address', address, 'type', type, 'cause', cause,
       'actionable', rank > 0, 'severity', (ARRAY['info', 'low', 'medium', 'high', 'critical'])[rank + 1]),
     seen, seen, resolved, resolved
   FROM generate_series(1, ${findings}) n,
     LATERAL (SELECT ${pick(TYPES, "'y' || n")} AS type, ${pick([...CAUSES, ...NOISE], "'c' || n")} AS cause,
       n % 5 < 3 AS open, now() - (${findings} - n + 1)::float8 / ${findings} * interval '${days} days' AS seen) a,
     LATERAL (SELECT 'module.app.' || type || '.r' || n AS address,
       CASE WHEN cause = 'representation-only' THEN 0 WHEN n % 97 = 0 THEN 4 WHEN n % 11 = 0 THEN 3 ELSE 1 + n % 2 END AS rank,
       CASE WHEN NOT open THEN least(now(), seen + (n % 200) * interval '1 hour') END AS resolved) b`,

  `UPDATE "Workspace" w SET "openFindings" = c.findings, status = CASE WHEN c.drifted THEN 'drifted' ELSE 'pending' END
   FROM (SELECT "workspaceId", count(*) AS findings, bool_or(cause <> 'config-change') AS drifted FROM "Finding"
         WHERE "resolvedAt" IS NULL AND actionable GROUP BY 1) c
   WHERE c."workspaceId" = w.id`,

  `UPDATE "Workspace" SET status = 'unknown', reason = ${pick(['credentials-expired', 'state-missing'], 'id')},
     message = 'The scan could not finish.', "failureStreak" = 3, "lastValidScanAt" = now() - interval '2 days'
   WHERE hashtext(id) % 50 = 0`,

  `INSERT INTO "Scan" ("workspaceId", trigger, "startedAt", "durationMs", status, reason, via, "engineVersion",
     providers, "stateSerial", "resourceCount", "findingCount", log)
   SELECT id, 'schedule', "lastScanAt" - ago * interval '1 day', 400, status, reason, via, "engineVersion", providers,
     ${days} - ago, 20, "openFindings", ''
   FROM generate_series(${days - 1}, 0, -1) ago, "Workspace" ORDER BY ago DESC`,

  `INSERT INTO "WorkspaceDay" ("workspaceId", day, status, scans, "validScans")
   SELECT id, current_date - ago, status, 24, CASE WHEN status = 'unknown' THEN 0 ELSE 24 END
   FROM generate_series(${days - 1}, 0, -1) ago, "Workspace" ORDER BY ago DESC, id`,

  `INSERT INTO "TrendPoint" (at, figures)
   WITH statuses AS MATERIALIZED (SELECT s AS status, (SELECT count(*) FROM "Workspace" WHERE status = s) AS n
                                  FROM unnest(ARRAY['clean', 'drifted', 'pending', 'unknown']) s),
     causes AS MATERIALIZED (SELECT cause, count(*) AS n FROM "Finding" WHERE "resolvedAt" IS NULL AND actionable GROUP BY 1),
     accounts AS MATERIALIZED (SELECT account, sum("openFindings") AS n FROM "Workspace" GROUP BY 1)
   SELECT at, jsonb_build_object(
     'statuses', (SELECT jsonb_object_agg(status, round(n * wave)) FROM statuses),
     'byCause', (SELECT jsonb_object_agg(cause, round(n * wave)) FROM causes),
     'byAccount', (SELECT jsonb_object_agg(account, round(n * wave)) FROM accounts))
   FROM (SELECT generate_series(now() - interval '${days} days', now() - interval '8 days', '1 day') AS at
         UNION SELECT generate_series(now() - interval '7 days', now() - interval '1 hour', '1 hour')) points,
     LATERAL (SELECT 1 + 0.08 * sin(extract(epoch FROM at - now()) / 200000) AS wave) w`,

  `INSERT INTO "VersionSpan" ("workspaceId", kind, name, version, locked, since, until)
   SELECT id, 'provider', '${AWS}', CASE WHEN ago = 1 THEN providers->>'${AWS}' ELSE '5.' || 60 - ago || '.0' END, true,
     now() - ago * interval '${days / 6} days', CASE WHEN ago > 1 THEN now() - (ago - 1) * interval '${days / 6} days' END
   FROM generate_series(6, 1, -1) ago, "Workspace" ORDER BY ago DESC`,

  `INSERT INTO "LockEpisode" ("workspaceId", "lockId", who, operation, releasable, evidence, since, "firstSeenAt",
     "lastSeenAt", "staleAt", "endedAt")
   SELECT left(md5((1 + n % ${workspaces})::text), 16), md5('l' || n), 'runner@ci-' || n % 40, 'OperationTypeApply', true,
     '{}', since, since, since + held, CASE WHEN held > '1 hour' THEN since + '1 hour' END, since + held
   FROM generate_series(1, ${workspaces * 20}) n,
     LATERAL (SELECT now() - interval '1 day' - (1 - n / ${workspaces * 20}.0) * interval '${days} days' AS since,
       CASE WHEN n % 400 = 0 THEN 90 + n % 700 ELSE 1 + n % 20 END * interval '1 minute' AS held) a`,

  `INSERT INTO "Anomaly" (kind, subject, "workspaceIds", "severityRank", title, evidence, "nextStep", "firstSeenAt",
     "changedAt", "resolvedAt")
   SELECT 'write-outside-pipeline', id, ARRAY[id], 2, 'State of ' || name || ' was written outside the pipeline', '{}',
     'Ask who applied.', seen, seen, CASE WHEN seen < now() - interval '9 days' THEN seen + '2 days' END
   FROM "Workspace", LATERAL (SELECT now() - (hashtext('a' || id) & 65535) / 65535.0 * interval '${days} days' AS seen) a
   ORDER BY seen`,

  'VACUUM ANALYZE',
];

/** Fills a migrated, empty database with a made-up fleet. Serve it with `--role api`: a worker would retire it. */
export async function seedLargeFleet(databaseUrl: string, size: FleetSize = LARGE): Promise<void> {
  // Skips the foreign-key triggers, which would take most of the time.
  const pool = createPool(databaseUrl, 1, { session_replication_role: 'replica' });
  for (const statement of statements(size)) await pool.query(statement);
  await pool.end();
}
