import type { CountedFindings } from '#contracts/counted';
import type { Db } from '#db/database';
import {
  FINDINGS,
  inFleet,
  isReported,
  needsPerson,
  resolvedBetween,
} from '#features/findings/to-act-on.queries';
import type { CountedRows, Period } from '../facts.ts';
import { workspaceStandings } from './coverage.queries.ts';
import { inTeam, sql, type Sql } from './scope.queries.ts';

/** A condition on the finding `f` and its workspace `w`. */
export function countedFindings(period: Period, counted: CountedFindings): Sql {
  const { week, to } = period;
  const conditions = {
    open: sql`${inFleet(to)} AND ${needsPerson(to)}`,
    opened: sql`${isReported(to)} AND f."firstSeenAt" >= ${week.from} AND f."firstSeenAt" < ${to}`,
    resolved: sql`${isReported(to)} AND ${resolvedBetween(week.from, to)}`,
  };
  return sql`${inTeam(period)} AND ${conditions[counted]}`;
}

export function withIds(ids: number[]): Sql {
  return sql`f.id = ANY(${ids}::bigint[])`;
}

export async function countedWorkspaces(db: Db, period: Period): Promise<CountedRows['workspaces']> {
  const ids: CountedRows['workspaces'] = { clean: [], drifted: [], pending: [], unknown: [], unscanned: [] };
  for (const { id, status } of await workspaceStandings(db, period)) ids[status].push(id);
  return ids;
}

export async function countedRows(db: Db, period: Period): Promise<CountedRows> {
  const idsOf = (counted: CountedFindings): Sql =>
    sql`ARRAY(SELECT f.id::float8 FROM ${FINDINGS} WHERE ${countedFindings(period, counted)})`;
  const [findings] = await db.$queryRaw<[CountedRows['findings']]>`
    SELECT ${idsOf('open')} AS open, ${idsOf('opened')} AS opened, ${idsOf('resolved')} AS resolved`;
  return { findings, workspaces: await countedWorkspaces(db, period) };
}
