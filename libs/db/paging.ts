import { z } from 'zod';
import type { Page, PageQuery } from '#contracts/page';
import { NotFoundError, UserError } from '#util/errors';
import { isStorable } from './storable.ts';

export const RowId = z.string().regex(/^\d{1,18}$/);

/** A numeric id from a URL. Anything else names no row. */
export function rowId(id: string): bigint {
  if (!RowId.safeParse(id).success) throw new NotFoundError(`Nothing has the id "${id}".`);
  return BigInt(id);
}

/** The sort key of the last row of the page before, or null on the first page. */
export function readCursor<Key>({ cursor }: PageQuery, key: z.ZodType<Key>): Key | null {
  if (!cursor) return null;
  try {
    return key.refine(isStorable).parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new UserError('This cursor did not come from this list. Start again without it.');
  }
}

/** Makes a page from a query that asked for `limit + 1` rows. */
export function toPage<Row, Item>(
  rows: Row[],
  { limit, cursor }: PageQuery,
  toItem: (row: Row) => Item,
  keyOf: (row: Row) => unknown,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(toItem),
    nextCursor: last === undefined ? null : Buffer.from(JSON.stringify(keyOf(last))).toString('base64url'),
    ...(!cursor && last === undefined && { total: rows.length }),
  };
}

/** Gives a first page its total. `count` runs only where the list is longer than the page. */
export async function withTotal<Item>(
  page: Page<Item>,
  { cursor }: PageQuery,
  count: () => Promise<number>,
): Promise<Page<Item>> {
  return cursor || page.total !== undefined ? page : { ...page, total: await count() };
}

interface NewestFirst {
  where: { id?: { lt: bigint } };
  orderBy: { id: 'desc' };
  take: number;
}

/** Pages through a table by falling numeric id. `find` adds its own filters to `where`. */
export async function pageNewestFirst<Row extends { id: bigint }, Item>(
  query: PageQuery,
  find: (paging: NewestFirst) => Promise<Row[]>,
  toItem: (row: Row) => Item,
  count: () => Promise<number>,
): Promise<Page<Item>> {
  const after = readCursor(query, RowId);
  const where = after === null ? {} : { id: { lt: BigInt(after) } };
  const rows = await find({ where, orderBy: { id: 'desc' }, take: query.limit + 1 });
  const page = toPage(rows, query, toItem, (row) => String(row.id));
  return withTotal(page, query, count);
}
