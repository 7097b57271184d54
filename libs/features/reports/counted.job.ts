// The rows behind a report's numbers. A stored report keeps their ids, since later snoozes, rules and changes of
// team would otherwise make its links disagree with it.
import type { Page } from '#contracts/page';
import type { FindingQuery, FindingSummary } from '#contracts/stored-finding';
import type { WorkspaceQuery, WorkspaceSummary } from '#contracts/workspace';
import { listFindingsAmong } from '#features/findings/queries';
import { listWorkspaces } from '#features/workspaces/queries';
import { UserError } from '#util/errors';
import type { Period } from './facts.ts';
import { countedWorkspaces, countedFindings, withIds } from './facts/counted.queries.ts';
import { wantedPeriod, type ReportContext } from './jobs.ts';
import { storedRows } from './store.ts';

function periodNamed(context: ReportContext, report: string | undefined, now: Date): Promise<Period> {
  if (!report) throw new UserError('counted needs a report, such as report=2027-W01.');
  const [week, ...team] = report.split('/');
  return wantedPeriod(context, { week, team: team.join('/') }, now);
}

export async function listReportedFindings(
  context: ReportContext,
  { report, counted = 'open', ...query }: FindingQuery,
  now: Date,
): Promise<Page<FindingSummary>> {
  const period = await periodNamed(context, report, now);
  const stored = await storedRows(context.db, period);
  return listFindingsAmong(
    context.db,
    query,
    stored ? withIds(stored.findings[counted]) : countedFindings(period, counted),
  );
}

export async function listReportedWorkspaces(
  context: ReportContext,
  { report, counted, ...query }: WorkspaceQuery,
  now: Date,
): Promise<Page<WorkspaceSummary>> {
  const period = await periodNamed(context, report, now);
  const byStatus =
    (await storedRows(context.db, period))?.workspaces ?? (await countedWorkspaces(context.db, period));
  const ids = (counted?.map((status) => byStatus[status]) ?? Object.values(byStatus)).flat();
  return listWorkspaces(context.db, query, ids);
}
