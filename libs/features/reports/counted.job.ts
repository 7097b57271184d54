// The rows behind a report's numbers. A stored report keeps their ids, since later snoozes, rules and changes of
// team would otherwise make its links disagree with it.
import { intersection } from 'es-toolkit';
import type { InventoryObject, ObjectQuery } from '#contracts/inventory';
import type { Page } from '#contracts/page';
import type { FindingQuery, FindingSummary } from '#contracts/stored-finding';
import type { WorkspaceQuery, WorkspaceSummary } from '#contracts/workspace';
import type { Database } from '#db/database';
import { listFindingsAmong } from '#features/findings/queries';
import { listObjects } from '#features/inventory/queries';
import { countedObjects } from '#features/inventory/report.queries';
import { listWorkspaces } from '#features/workspaces/queries';
import { UserError } from '#util/errors';
import type { CountedRows, Period } from './facts.ts';
import { countedWorkspaces, countedFindings, inWorkspaces, withIds } from './facts/counted.queries.ts';
import { wantedPeriod, type ReportContext } from './jobs.ts';
import { storedRows } from './store.ts';

interface Named {
  db: Database;
  period: Period;
  stored: CountedRows | null;
}

async function reportNamed(context: ReportContext, report: string | undefined, now: Date): Promise<Named> {
  if (!report) throw new UserError('counted and group need a report, such as report=2027-W01.');
  const [week, ...team] = report.split('/');
  const period = await wantedPeriod(context, { week, team: team.join('/') }, now);
  return { db: context.db, period, stored: await storedRows(context.db, period) };
}

async function membersOf({ db, period, stored }: Named, group: string): Promise<string[]> {
  const groups = stored?.groups ?? (await countedWorkspaces(db, period)).groups;
  return new Map(Object.entries(groups)).get(group) ?? [];
}

export async function listReportedFindings(
  context: ReportContext,
  { report, counted = 'open', group, ...query }: FindingQuery,
  now: Date,
): Promise<Page<FindingSummary>> {
  const named = await reportNamed(context, report, now);
  const ids = named.stored?.findings[counted];
  const among = [
    ids ? withIds(ids) : countedFindings(named.period, counted),
    ...(group ? [inWorkspaces(await membersOf(named, group))] : []),
  ];
  return listFindingsAmong(context.db, query, among);
}

export async function listReportedWorkspaces(
  context: ReportContext,
  { report, counted, group, ...query }: WorkspaceQuery,
  now: Date,
): Promise<Page<WorkspaceSummary>> {
  const named = await reportNamed(context, report, now);
  const stored = named.stored ?? { findings: {}, ...(await countedWorkspaces(context.db, named.period)) };
  const { workspaces } = stored;
  const ids = (counted?.map((status) => workspaces[status]) ?? Object.values(workspaces)).flat();
  return listWorkspaces(
    context.db,
    query,
    group ? intersection(ids, await membersOf({ ...named, stored }, group)) : ids,
  );
}

export async function listReportedObjects(
  context: ReportContext,
  { report, ...query }: ObjectQuery,
  now: Date,
): Promise<Page<InventoryObject>> {
  const { db, period, stored } = await reportNamed(context, report, now);
  return listObjects(db, { ...query, among: stored?.objects ?? (await countedObjects(db, period)) });
}
