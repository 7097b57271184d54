import type { Episode, Top } from '#contracts/report';
import type { Period, ReportFacts } from '../facts.ts';
import type { Db } from '#db/database';
import { sql, type Sql } from '#db/sql';
import { inTeam, SEVERITY, topRows } from './scope.queries.ts';

function overlapsWeek({ week, to }: Period, start: Sql, end: Sql): Sql {
  return sql`${start} < ${to} AND (${end} IS NULL OR ${end} >= ${week.from})`;
}

/** `concernsTeam` is of the row `f` and the workspace `w`. Those still open come first. */
function episodes(db: Db, period: Period, rows: Sql, concernsTeam: Sql): Promise<Top<Episode>> {
  const ours = sql`EXISTS (SELECT FROM "Workspace" w WHERE ${inTeam(period)} AND ${concernsTeam})`;
  return topRows(
    db,
    sql`SELECT id::text, title, ${SEVERITY}, "firstSeenAt",
          CASE WHEN "resolvedAt" < ${period.to} THEN "resolvedAt" END AS "resolvedAt"
        FROM ${rows} f
        WHERE ${overlapsWeek(period, sql`"firstSeenAt"`, sql`"resolvedAt"`)} AND ${period.team === null ? sql`TRUE` : ours}
        ORDER BY ("resolvedAt" < ${period.to}) IS TRUE, "severityRank" DESC, "firstSeenAt", f.id`,
  );
}

export function shifts(db: Db, period: Period): Promise<Top<Episode>> {
  const harmed = sql`w.id IN (
    SELECT "workspaceId" FROM "ProviderMove" WHERE provider = f.provider AND "toVersion" = f."toVersion" AND affected)`;
  return episodes(db, period, sql`(SELECT * FROM "Shift" WHERE status <> 'harmless')`, harmed);
}

export function anomalies(db: Db, period: Period): Promise<Top<Episode>> {
  return episodes(db, period, sql`"Anomaly"`, sql`w.id = ANY(f."workspaceIds")`);
}

export function locks(db: Db, period: Period): Promise<ReportFacts['locks']> {
  const { to } = period;
  return topRows(
    db,
    sql`SELECT f.id::text, w.name AS workspace, ${SEVERITY}, who, since, ("staleAt" < ${to}) IS TRUE AS stale,
          CASE WHEN least("endedAt", w."removedAt") < ${to} THEN least("endedAt", w."removedAt") END AS "endedAt"
        FROM "LockEpisode" f JOIN "Workspace" w ON w.id = f."workspaceId"
        WHERE ${inTeam(period)} AND ${overlapsWeek(period, sql`since`, sql`"endedAt"`)}
          AND (w."removedAt" IS NULL OR w."removedAt" >= ${period.week.from})
        ORDER BY stale DESC, ("staleAt" < ${to} AND "endedAt" < ${to}) IS TRUE,
          least("endedAt", ${to}::timestamptz) - since DESC, f.id`,
  );
}
