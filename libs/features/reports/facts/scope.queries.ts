import type { Top } from '#contracts/report';
import { LISTED, type Period } from '../facts.ts';
import { Severity } from '#contracts/finding';
import type { Db } from '#db/database';
import { inFleet } from '#features/findings/to-act-on.queries';
import { sql, type Sql } from '#db/sql';

/** Of the workspace `w`. */
export function inTeam({ team }: Period): Sql {
  return team === null ? sql`TRUE` : sql`w.team = ${team}`;
}

/** Of the workspace `w`. */
export function inFleetAtEnd(period: Period): Sql {
  return sql`${inTeam(period)} AND ${inFleet(period.to)}`;
}

/** Of the finding, shift or anomaly `f`. */
export const SEVERITY = sql`(${Severity.options}::text[])[f."severityRank" + 1] AS severity`;

/** The first rows of a query whose columns are an `Item`'s fields, with times as text, and how many it has. */
export async function topRows<Item>(db: Db, query: Sql): Promise<Top<Item>> {
  const rows = await db.$queryRaw<{ total: bigint }[]>`
    SELECT *, count(*) OVER () AS total FROM (${query}) listed LIMIT ${LISTED}`;
  const items = rows.map(({ total: _, ...item }) => JSON.parse(JSON.stringify(item)) as Item);
  return { count: Number(rows[0]?.total ?? 0), items };
}
