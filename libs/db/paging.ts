import { z } from 'zod';
import type { Page, PageQuery } from '#contracts/page';
import { NotFoundError, UserError } from '#util/errors';
import type { Db } from './database.ts';
import { countRows, empty, join, sql, type Sql } from './sql.ts';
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

/** Makes a page from all rows after the cursor. With only `limit + 1` of them, the caller puts the total right. */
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
    ...(!cursor && { total: rows.length }),
  };
}

interface List<Row, Item> {
  /** Up to `limit + 1`. */
  rows: Promise<Row[]>;
  count: () => Promise<number>;
  toItem: (row: Row) => Item;
  keyOf: (row: Row) => unknown;
}

type ListQuery = PageQuery & { search?: string };

/**
 * A first page has the list's total, which is counted while the page is read. A search reads a whole table and
 * mostly fits one page, so it is counted only if it does not.
 */
export async function readPage<Row, Item>(query: ListQuery, list: List<Row, Item>): Promise<Page<Item>> {
  const [page, counted] = await Promise.all([
    list.rows.then((rows) => toPage(rows, query, list.toItem, list.keyOf)),
    query.cursor || query.search ? undefined : list.count(),
  ]);
  return query.cursor || !page.nextCursor ? page : { ...page, total: counted ?? (await list.count()) };
}

/** An order in which no two rows are equal, and how to read a row's place in it. */
export interface Order<Row> {
  columns: Sql[];
  falling?: boolean;
  key: z.ZodType<unknown[]>;
  keyOf: (row: Row) => unknown[];
}

/** Of the workspace `w`. */
export const BY_NAME: Order<{ name: string; id: string }> = {
  columns: [sql`w.name`, sql`w.id`],
  key: z.tuple([z.string(), z.string()]),
  keyOf: ({ name, id }) => [name, id],
};

export function newestFirst(id: Sql): Order<{ id: bigint }> {
  return { columns: [id], falling: true, key: z.tuple([RowId]), keyOf: (row) => [String(row.id)] };
}

export function orderBy<Row>({ columns, falling }: Order<Row>): Sql {
  return sql`ORDER BY ${join(columns.map((column) => (falling ? sql`${column} DESC` : column)))}`;
}

/** What follows a list's `WHERE` conditions to give one page, and the row after it. */
export function onePage<Row>(query: PageQuery, order: Order<Row>): Sql {
  const after = readCursor(query, order.key);
  const beyond =
    after && sql`AND (${join(order.columns)}) ${order.falling ? sql`<` : sql`>`} (${join(after)})`;
  return sql`${beyond ?? empty} ${orderBy(order)} LIMIT ${query.limit + 1}`;
}

/** A page of a query. `from` is what follows its `FROM`, and ends in a `WHERE` clause. */
export function pageOfQuery<Row, Item>(
  db: Db,
  query: ListQuery,
  { select, from, order }: { select: Sql; from: Sql; order: Order<NoInfer<Row>> },
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  const rows = db.$queryRaw<Row[]>`SELECT ${select} FROM ${from} ${onePage(query, order)}`;
  return readPage(query, { rows, count: () => countRows(db, from), toItem, keyOf: order.keyOf });
}

interface Table<Args extends { where: object }, Row> {
  findMany(args: Args & { orderBy: { id: 'desc' }; take: number }): Promise<Row[]>;
  count(args: Pick<Args, 'where'>): Promise<number>;
}

/** A page of a table, by falling numeric id. */
export function pageOfTable<Args extends { where: object }, Row extends { id: bigint }, Item>(
  table: NoInfer<Table<Args, Row>>,
  query: PageQuery,
  args: Args,
  toItem: (row: Row) => Item,
  count = (): Promise<number> => table.count({ where: args.where }),
): Promise<Page<Item>> {
  const after = readCursor(query, RowId);
  const where = { ...args.where, ...(after && { id: { lt: BigInt(after) } }) };
  const rows = table.findMany({ ...args, where, orderBy: { id: 'desc' }, take: query.limit + 1 });
  return readPage(query, { rows, count, toItem, keyOf: (row) => String(row.id) });
}
