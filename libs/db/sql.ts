import type { Db } from './database.ts';
import { Prisma } from './generated/client.ts';

export const { empty, join, raw, sql } = Prisma;
export type Sql = Prisma.Sql;

/** Joins the conditions that are present, as in `allOf([query.team && sql`team = ${query.team}`])`. */
export function allOf(conditions: (Sql | '' | false | null | undefined)[]): Sql {
  const present = conditions.filter((condition) => typeof condition === 'object' && condition !== null);
  return join([sql`TRUE`, ...present], ' AND ');
}

/** A LIKE pattern in which the user's `%` and `_` are only text. */
export function containing(text: string): string {
  return `%${text.replaceAll(/[\\%_]/g, '\\$&')}%`;
}

/** Counts what follows a `FROM`. */
export async function countRows(db: Db, from: Sql): Promise<number> {
  const [{ count }] = await db.$queryRaw<[{ count: number }]>`SELECT count(*)::int FROM ${from}`;
  return count;
}
