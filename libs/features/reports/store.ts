import type { Page } from '#contracts/page';
import { Coverage, Report, type ReportListQuery, type StoredReport } from '#contracts/report';
import type { Db } from '#db/database';
import { pageOfTable } from '#db/paging';
import { storedJson } from '#db/stored-json';
import { CountedRows, type Period } from './facts.ts';

export const storedReportJson = storedJson('report', Report, [
  (older) => {
    const { workspaces, unscanned } = Coverage.parse(older.coverage);
    const none = { count: 0, items: [] };
    return { ...older, watched: workspaces > unscanned, accounts: none, environments: none };
  },
]);

const storedRowsJson = storedJson("report's rows", CountedRows);

/** Null for a week that is not stored, or was stored before its rows were kept. */
export async function storedRows(db: Db, { week, team }: Period): Promise<CountedRows | null> {
  const row = await db.weeklyReport.findUnique({
    where: { team_week: { team: team ?? '', week: week.name } },
    select: { counted: true },
  });
  return row?.counted ? storedRowsJson.read(row.counted) : null;
}

export async function storedReport(db: Db, week: string, team: string | null): Promise<Report | null> {
  const row = await db.weeklyReport.findUnique({
    where: { team_week: { team: team ?? '', week } },
    select: { report: true },
  });
  return row && storedReportJson.read(row.report);
}

/** Returns its id, or null if another process stored this week first. */
export async function storeReport(db: Db, report: Report, rows: CountedRows): Promise<bigint | null> {
  const [row] = await db.weeklyReport.createManyAndReturn({
    data: {
      week: report.week,
      team: report.team ?? '',
      report: storedReportJson.write(report),
      counted: storedRowsJson.write(rows),
    },
    skipDuplicates: true,
    select: { id: true },
  });
  return row?.id ?? null;
}

function toListed({ id, createdAt, report }: { id: bigint; createdAt: Date; report: unknown }): StoredReport {
  const { week, team, coverage, drift } = storedReportJson.read(report);
  return { id: String(id), week, team, coverage, drift, createdAt: createdAt.toISOString() };
}

export function listReports(db: Db, query: ReportListQuery): Promise<Page<StoredReport>> {
  return pageOfTable(
    db.weeklyReport,
    query,
    { where: { team: query.team }, omit: { counted: true } },
    toListed,
  );
}

export interface Audience {
  /** Null for the whole fleet. */
  team: string | null;
  /** When its first workspace was found. */
  since: Date;
  lastWeek: string | null;
  lastTimezone: string | null;
}

/** The fleet, if it has a workspace, and each of its teams, with the last report stored for each before `now`. */
export function reportAudiences(db: Db, now: Date): Promise<Audience[]> {
  return db.$queryRaw`
    SELECT a.team, since, last.week AS "lastWeek", last.report->>'timezone' AS "lastTimezone"
    FROM (SELECT team, min("createdAt") AS since FROM "Workspace" GROUP BY ROLLUP (team)
          HAVING (grouping(team) = 1 OR team <> '') AND bool_or("removedAt" IS NULL)) a
    LEFT JOIN LATERAL (
      SELECT week, report FROM "WeeklyReport"
      WHERE team = coalesce(a.team, '') AND (report->>'to')::timestamptz <= ${now} ORDER BY week DESC LIMIT 1) last ON TRUE
    ORDER BY a.team NULLS FIRST`;
}
