import type { CountedFindings } from '#contracts/counted';
import { groupName } from '#contracts/report-links';
import type { Db } from '#db/database';
import { countRows, sql, type Sql } from '#db/sql';
import {
  FINDINGS,
  inFleet,
  isOpen,
  isReported,
  isSnoozed,
  needsPerson,
  resolvedBetween,
} from '#features/findings/to-act-on.queries';
import { countedObjects } from '#features/inventory/report.queries';
import { addTo } from '#util/collections';
import type { CountedRows, Flow, Period } from '../facts.ts';
import { workspaceStandings } from './coverage.queries.ts';
import { versions } from './providers.queries.ts';
import { inTeam } from './scope.queries.ts';

/** A condition on the finding `f` and its workspace `w`. */
export function countedFindings(period: Period, counted: CountedFindings): Sql {
  const { week, to } = period;
  const conditions = {
    open: sql`${inFleet(to)} AND ${needsPerson(to)}`,
    snoozed: sql`${inFleet(to)} AND ${isReported(to)} AND ${isOpen(to)} AND ${isSnoozed(to)}`,
    opened: sql`${isReported(to)} AND f."firstSeenAt" >= ${week.from} AND f."firstSeenAt" < ${to}`,
    resolved: sql`${isReported(to)} AND ${resolvedBetween(week.from, to)}`,
  };
  return sql`${inTeam(period)} AND ${conditions[counted]}`;
}

export function withIds(ids: number[]): Sql {
  return sql`f.id = ANY(${ids}::bigint[])`;
}

export function inWorkspaces(ids: string[]): Sql {
  return sql`w.id = ANY(${ids}::text[])`;
}

export async function countedFlow(db: Db, period: Period): Promise<Flow> {
  const count = (counted: CountedFindings): Promise<number> =>
    countRows(db, sql`${FINDINGS} WHERE ${countedFindings(period, counted)}`);
  return { opened: await count('opened'), resolved: await count('resolved'), open: await count('open') };
}

export type WorkspaceRows = Required<Pick<CountedRows, 'workspaces' | 'groups'>>;

export async function countedWorkspaces(db: Db, period: Period): Promise<WorkspaceRows> {
  const workspaces: CountedRows['workspaces'] = {
    clean: [],
    drifted: [],
    pending: [],
    unknown: [],
    unscanned: [],
  };
  const groups = new Map<string, string[]>();
  for (const standing of await workspaceStandings(db, period)) {
    workspaces[standing.status].push(standing.id);
    for (const by of ['team', 'account', 'environment'] as const)
      addTo(groups, groupName(by, standing[by]), standing.id);
  }
  for (const { provider, version, workspaceIds } of await versions(db, period))
    groups.set(groupName('provider', `${provider}@${version}`), workspaceIds);
  return { workspaces, groups: Object.fromEntries(groups) };
}

export async function countedRows(db: Db, period: Period): Promise<CountedRows> {
  const idsOf = (counted: CountedFindings): Sql =>
    sql`ARRAY(SELECT f.id::float8 FROM ${FINDINGS} WHERE ${countedFindings(period, counted)})`;
  const [findings] = await db.$queryRaw<[CountedRows['findings']]>`
    SELECT ${idsOf('open')} AS open, ${idsOf('opened')} AS opened, ${idsOf('resolved')} AS resolved,
      ${idsOf('snoozed')} AS snoozed`;
  return { findings, ...(await countedWorkspaces(db, period)), objects: await countedObjects(db, period) };
}
