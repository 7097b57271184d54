import { impactOf } from '#features/providers/shifts/impact';
import { createPool } from '#db/pool';
import { aFinding, AWS } from '#test/builders';
import { summariseCanary } from '#features/providers/canaries/summary';

const json = (value: unknown) => `'${JSON.stringify(value)}'::jsonb`;
const HARM = json(
  impactOf([
    aFinding({ cause: 'provider-change', confidence: 'proven', nextApply: 'replaces', severity: 'high' }),
  ]),
);
const NO_HARM = json(impactOf([]));
const EVIDENCE = json({
  runs: [],
  obstacle: null,
  oldVersion: '5.83.1',
  engine: 'terraform 1.15.5',
  samples: [],
});
const HIT = `hashtext(w.id) % 3 = 0`;
const OBJECTS_EACH = 50;

const MOVE_COLUMNS = `"workspaceId", provider, "fromVersion", "toVersion", "movedAt", "leftAt", types, affected, impact,
  "openFindings", evidence, dirty`;

const PRESENT = [
  `UPDATE "VersionSpan" SET "constraint" = '>= 5' WHERE until IS NULL`,

  `INSERT INTO "VersionSpan" ("workspaceId", kind, name, version, "constraint", locked, since)
   SELECT id, kind, used.name, version, '>= 1', true, "createdAt" FROM "Workspace", LATERAL (VALUES
     ('provider', 'registry.terraform.io/hashicorp/random', '3.7.2'),
     ('provider', 'registry.terraform.io/hashicorp/tls', '4.1.0'), ('engine', 'terraform', '1.15.5'),
     ('module', 'vpc', '5.1.0')) used(kind, name, version)`,

  `INSERT INTO "ProviderMove" (${MOVE_COLUMNS})
   SELECT id, '${AWS}', '5.83.1', '5.84.0', "lastScanAt", NULL, '{aws_instance}', ${HIT},
     CASE WHEN ${HIT} THEN ${HARM} ELSE ${NO_HARM} END, 0, ${EVIDENCE}, true
   FROM "Workspace" w WHERE providers ->> '${AWS}' = '5.84.0'`,

  `INSERT INTO "Exposure" ("workspaceId", kind, file, line, summary, fix)
   SELECT id, 'init-upgrade', '.github/workflows/apply.yml', 5, 'init -upgrade ignores the lock file.', 'Remove it.'
   FROM "Workspace"`,

  `INSERT INTO "SeenState" ("workspaceId", location, header, "seenAt", root)
   SELECT id, 's3://state/' || id, '{}', now(), id FROM "Workspace"`,

  `INSERT INTO "ManagedObject" ("workspaceId", identity, address)
   SELECT id, md5(id || n), 'aws_instance.app[' || n || ']' FROM "Workspace", generate_series(1, ${OBJECTS_EACH}) n`,

  `UPDATE "Finding" SET "absentAt" = "firstSeenAt" - interval '1 hour' WHERE "firstSeenAt" > now() - interval '8 days'`,

  `INSERT INTO "Canary" (provider, version, status, title, summary, "createdAt", "updatedAt", "busySince")
   VALUES ('${AWS}', '6.47.0', 'running', '', '${JSON.stringify(summariseCanary({ provider: AWS, version: '6.47.0' }, []))}', now(), now(), now())`,

  `INSERT INTO "CanaryRun" ("canaryId", "workspaceId", "fromVersion", status, harmful, due, types, impact, evidence)
   SELECT c.id, w.id, providers ->> '${AWS}', CASE WHEN ${HIT} THEN 'affected' ELSE 'unaffected' END, ${HIT}, false,
     '{aws_instance}', CASE WHEN ${HIT} THEN ${HARM} ELSE ${NO_HARM} END, ${EVIDENCE}
   FROM "Workspace" w, "Canary" c`,
];

/** Every workspace took a release each fortnight, and had an anomaly each month. */
const PAST = [
  `INSERT INTO "VersionSpan" ("workspaceId", kind, name, version, locked, since, until)
   SELECT id, 'provider', '${AWS}', '5.' || n || '.0', true, "createdAt", now() FROM generate_series(1, 26) n, "Workspace"`,

  `INSERT INTO "ProviderMove" (${MOVE_COLUMNS})
   SELECT id, '${AWS}', '5.' || n - 1 || '.0', '5.' || n || '.0', "createdAt", now(), '{}', false, ${NO_HARM}, 0,
     ${EVIDENCE}, id = (SELECT min(id) FROM "Workspace")
   FROM generate_series(1, 26) n, "Workspace"`,

  `INSERT INTO "Anomaly" (kind, subject, "workspaceIds", "severityRank", title, evidence, "nextStep", "firstSeenAt",
     "changedAt", "resolvedAt")
   SELECT 'drift-spike', id, ARRAY[id], 2, 'A spike', '{}', '', "createdAt", "createdAt", now()
   FROM generate_series(1, 12), "Workspace"`,
];

/** Adds versions, a shift, a canary and managed objects to the large fleet, and with `history` a year of them. */
export async function seedVersions(databaseUrl: string, { history }: { history: boolean }): Promise<void> {
  const pool = createPool(databaseUrl, 1);
  for (const statement of [...(history ? PAST : []), ...PRESENT, 'VACUUM ANALYZE'])
    await pool.query(statement);
  await pool.end();
}
