import { Attribution } from '#contracts/attribution';
import type { Finding } from '#contracts/finding';
import type { Db } from '#db/database';
import { announce } from '#db/live';
import { jsonColumns, storedJson } from '#db/stored-json';
import { storedFinding } from '#features/findings/store';
import { sql, type Sql } from '#db/sql';

export const storedAttribution = storedJson('attribution', Attribution);

/** Of the finding `f`. */
export const TRACEABLE = sql`f.cause IN ('out-of-band-change', 'deleted-outside') AND f.provider LIKE '%/aws'`;

export interface Unattributed {
  id: bigint;
  workspaceId: string;
  finding: Finding;
  earlier: Attribution | null;
  /** The start of the last valid scan without the finding; null if the first scan had it. */
  absentAt: Date | null;
  /** The end of the scan that last saw it change. */
  seenAt: Date;
}

/** Changes by hand in AWS whose lookup is due. Each wait is twice the last. */
function dueFindings(now: Date): Sql {
  return sql`"Finding" f,
      LATERAL (SELECT (f.attribution->>'to')::timestamptz AS until, (f.attribution->>'checkedAt')::timestamptz AS checked) a
    WHERE f."resolvedAt" IS NULL AND f.actionable
      AND ${TRACEABLE}
      AND (f.attribution IS NULL OR a.until < f."changedAt"
        OR (f.attribution->>'final' = 'false' AND a.checked + greatest(a.checked - a.until, interval '1 minute') <= ${now}))`;
}

export async function accountsToAttribute(db: Db, now: Date): Promise<(string | null)[]> {
  const rows = await db.$queryRaw<{ account: string | null }[]>`
    SELECT DISTINCT account FROM "Workspace" WHERE "removedAt" IS NULL AND id IN (SELECT f."workspaceId" FROM ${dueFindings(now)})`;
  return rows.map(({ account }) => account);
}

/** The new and the worst first. */
export async function dueForAttribution(
  db: Db,
  workspaceIds: string[],
  now: Date,
  limit: number,
): Promise<Unattributed[]> {
  const rows = await db.$queryRaw<Unattributed[]>`
    SELECT f.id, f."workspaceId", f.detail AS finding, f.attribution AS earlier, f."absentAt",
      f."changedAt" + interval '1 millisecond' * coalesce(
        (SELECT max(s."durationMs") FROM "Scan" s WHERE s."startedAt" = f."changedAt" AND s."workspaceId" = f."workspaceId"),
        0) AS "seenAt"
    FROM ${dueFindings(now)} AND f."workspaceId" = ANY(${workspaceIds}::text[])
    ORDER BY f.attribution IS NULL DESC, f."severityRank" DESC, f.id LIMIT ${limit}`;
  return rows.map(jsonColumns({ finding: storedFinding, earlier: storedAttribution }));
}

export async function saveAttribution(db: Db, id: bigint, attribution: Attribution): Promise<void> {
  await db.finding.updateMany({ where: { id }, data: { attribution: storedAttribution.write(attribution) } });
  await announce(db, 'findings');
}
