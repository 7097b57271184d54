import type { Report } from '#contracts/report';
import { hearsReport } from '#features/alerts/route';
import { reportMessage } from './announcement.ts';
import { assembleReport } from './assemble.ts';
import { periodOf, type Period } from './facts.ts';
import { parseWeek, reportTiming, weekOf, weeksDue, type Week } from './week.ts';
import { didYouMean } from '#util/suggestion';
import type { Db } from '#db/database';
import { createDelivery } from '#features/alerts/deliveries.store';
import { announce } from '#db/live';
import { countedRows } from './facts/counted.queries.ts';
import { reportFacts } from './facts/queries.ts';
import { reportAudiences, storedReport, storeReport } from './store.ts';
import { NotFoundError } from '#util/errors';
import type { JobContext } from '#features/scheduling/context.job';

export type ReportContext = Pick<JobContext, 'db' | 'config'>;

export interface WantedReport {
  /** Without it: the last whole week, or the running one for a fleet that is younger. */
  week?: string;
  team?: string;
}

/** A report is read from one snapshot, so that its figures agree while scans go on. */
const ONE_SNAPSHOT = { isolationLevel: 'RepeatableRead' } as const;

async function makeReport(db: Db, period: Period): Promise<Report> {
  return assembleReport(period, await reportFacts(db, period));
}

export async function wantedPeriod(
  { db, config }: ReportContext,
  wanted: WantedReport,
  now: Date,
): Promise<Period> {
  const team = wanted.team || null;
  const audiences = await reportAudiences(db, now);
  const audience = audiences.find((one) => one.team === team);
  const { timezone } = reportTiming(config, team, audience?.lastTimezone);
  const isYoung = !audience || audience.since >= weekOf(now, timezone).from;
  const week = parseWeek(wanted.week ?? (isYoung ? 'current' : 'last'), timezone, now);
  if (team !== null && !audience && !(await storedReport(db, week.name, team))) {
    const teams = audiences.flatMap((one) => one.team ?? []);
    throw new NotFoundError(`No workspace has the team "${team}". ${didYouMean(team, teams) ?? ''}`.trim());
  }
  return periodOf(week, team, now);
}

/** A week that was stored reads as it was sent. Any other is worked out from history. */
export async function readReport(context: ReportContext, wanted: WantedReport, now: Date): Promise<Report> {
  const period = await wantedPeriod(context, wanted, now);
  const stored = await storedReport(context.db, period.week.name, period.team);
  return stored ?? context.db.$transaction((db) => makeReport(db, period), ONE_SNAPSHOT);
}

/** Stores and queues every report whose time has come, those missed while no daemon ran among them. */
export async function publishReportsAt({ db, config }: ReportContext, now: Date): Promise<void> {
  if (!config.reports.enabled) return;
  const audiences = await reportAudiences(db, now);
  for (const { team, since, lastWeek } of audiences) {
    // A team that was only just named has missed no more than the fleet has.
    const isMissing = ({ name }: Week): boolean =>
      lastWeek ? name > lastWeek : name >= (audiences[0]?.lastWeek ?? '');
    const weeks = weeksDue(reportTiming(config, team), since, now).filter(isMissing);
    for (const week of weeks) {
      const isLatest = week.to >= weekOf(now, week.timezone).from;
      const period = { ...periodOf(week, team, now), ...(isLatest && { inventoryAt: now }) };
      const [report, rows] = await db.$transaction(
        async (snapshot) =>
          [await makeReport(snapshot, period), await countedRows(snapshot, period)] as const,
        ONE_SNAPSHOT,
      );
      const message = reportMessage(report);
      await db.$transaction(async (transaction) => {
        const reportId = await storeReport(transaction, report, rows);
        if (reportId === null) return;
        for (const { name } of config.notifications.filter(({ match }) => hearsReport(match, team))) {
          await createDelivery(transaction, { channel: name, message, reportId }, now);
        }
        await announce(transaction, 'reports', 'deliveries');
      });
    }
  }
}

export function publishReports(context: ReportContext): Promise<void> {
  return publishReportsAt(context, new Date());
}
