import { pick, sumBy, uniqBy } from 'es-toolkit';
import { z } from 'zod';
import { Severity } from '#contracts/finding';
import {
  ObjectCounts,
  ObjectStatus,
  type InventoryObject,
  type InventoryQuery,
  type InventoryScope,
  type InventorySummary,
  type ObjectQuery,
  type UnreadState,
} from '#contracts/inventory';
import type { Page } from '#contracts/page';
import type { Database, Db } from '#db/database';
import type { InventoryObject as Row } from '#db/generated/client';
import { readCursor, RowId, toPage } from '#db/paging';
import { allOf, join, raw, sql, type Sql } from '#db/sql';
import { findObjects } from '#features/objects/queries';
import { unique } from '#util/collections';
import { listed } from '#util/wording';
import { asJson } from '#db/as-json';
import { DAY } from '#util/time';
import { importBlock } from './import-block.ts';
import { EVERY_TYPE, GLOBAL, OWNER_LISTS, type Scope } from './objects.ts';
import { ATTACHED_TERM, filterTerm, wholeTerm, wordsOf } from './search.ts';
import { toEntry } from './store.ts';

/** A search looks through this many pages of the list before it turns to the index of terms. */
const PAGES_WALKED = 20;
const MOST_COUNTED = 500;
export const SUMS = sql`sum(managed)::int AS managed, sum(unmanaged)::int AS unmanaged, sum(expected)::int AS expected, sum(unknown)::int AS unknown`;
const COLUMNS = sql`o.id, o.account, o.region, o.type, o."objectId", o.name, o.arn, o.identity, o.status, o.owner, o.note, o."workspaceId",
  o.address, o."grantsAccess", o."severityRank", o.actionable, o.backlog, o."madeBy", o."firstSeenAt", o."absentAt",
  (SELECT name FROM "Workspace" WHERE id = o."workspaceId") AS workspace`;

/** With `among`, only the objects with those ids. */
type Query = ObjectQuery & { among?: number[] };

type NamedRow = Omit<Row, 'terms'> & { workspace: string | null };

function toObject({ workspace, ...row }: NamedRow): InventoryObject {
  const entry = toEntry(row);
  const { status, workspaceId, address } = entry;
  const related = workspaceId && address ? { workspace: workspace ?? '', workspaceId, address } : null;
  return {
    ...pick(entry, [
      'type',
      'identity',
      'name',
      'arn',
      'status',
      'owner',
      'note',
      'actionable',
      'backlog',
      'madeBy',
    ]),
    ...asJson({ id: row.objectId, account: row.account, region: row.region, firstSeenAt: row.firstSeenAt }),
    importBlock: status === 'unmanaged' ? importBlock(row) : null,
    managedBy: status === 'managed' ? related : null,
    attachedTo: status === 'managed' ? null : related,
    severity: Severity.options[row.severityRank] ?? 'info',
  };
}

/** What states hold under an id, ARN or name, in types that are not listed. */
async function fromIndex(db: Db, query: Query, found: InventoryObject[]): Promise<InventoryObject[]> {
  const { search, cursor, status = ['managed'], owner, attached, account, region, type, workspaceId } = query;
  if (!search?.trim() || cursor || query.among || owner || attached || !status.includes('managed')) return [];
  const known = new Set(found.map(({ managedBy }) => `${managedBy?.workspaceId} ${managedBy?.address}`));
  const indexed = await findObjects(db, [search.trim()], {
    account,
    region: region === GLOBAL ? null : region,
  });
  return indexed
    .filter((one) => !known.has(`${one.workspaceId} ${one.address}`))
    .filter((one) => one.type === (type ?? one.type) && one.workspaceId === (workspaceId ?? one.workspaceId))
    .map((one) => ({
      ...{
        type: one.type,
        id: one.id ?? '',
        identity: null,
        importBlock: null,
        name: search.trim(),
        arn: one.arn,
      },
      ...{
        account: one.account ?? '',
        region: one.region ?? GLOBAL,
        status: 'managed',
        owner: null,
        note: null,
      },
      managedBy: { workspace: one.workspace, workspaceId: one.workspaceId, address: one.address },
      ...{
        attachedTo: null,
        actionable: false,
        severity: 'info',
        backlog: false,
        madeBy: null,
        firstSeenAt: null,
      },
    }));
}

/** Postgres cannot tell which terms go together, and would walk the whole table for a page that they never fill. */
function byTerms<Result>(database: Database, query: Sql): Promise<Result[]> {
  return database.$transaction(async (db) => {
    await db.$executeRaw`SELECT set_config(name, 'off', true) FROM unnest('{enable_seqscan,enable_indexscan}'::text[]) name`;
    return db.$queryRaw<Result[]>(query);
  });
}

/** Exactly this id, ARN or name or, where no object has it, all the words of a name. */
async function searchTerms(db: Database, search: string): Promise<string[]> {
  const [whole, words] = [wholeTerm(search), wordsOf(search)];
  if (words.length === 0 || words[0] === whole) return whole ? [whole] : [];
  const exact = await byTerms(
    db,
    sql`SELECT 1 FROM "InventoryObject" WHERE terms @> ${[whole]}::text[] LIMIT 1`,
  );
  return exact.length > 0 ? [whole] : words;
}

/** The ids on a page, and of one object more. To be counted, any that match will do. */
async function pageIds(db: Database, query: Query, toCount = false): Promise<{ id: bigint }[]> {
  const { status, owner, account, region, type, workspaceId, attached, search = '', limit } = query;
  const after = readCursor(query, z.tuple([z.int().min(0).max(4), RowId]));
  if (owner && status?.includes('expected') === false) return [];
  const others = [
    // As one text, since Prisma is slow with an array of thousands.
    query.among && sql`id = ANY(${`{${query.among.join()}}`}::text::bigint[])`,
    workspaceId && sql`"workspaceId" = ${workspaceId}`,
    attached === false && sql`(status = 'managed' OR "workspaceId" IS NULL)`,
    after && sql`("severityRank", id) < (${after[0]}, ${after[1]}::bigint)`,
  ];
  const byColumns = allOf([
    account && sql`account = ${account}`,
    region && sql`region = ${region}`,
    type && sql`type = ${type}`,
    ...others,
  ]);
  const first = (count: number, from: Sql): Sql =>
    sql`(SELECT id, "severityRank", terms FROM ${from} ORDER BY "severityRank" DESC, id DESC LIMIT ${count})`;
  // The indexes have the list's order within each status, and within each owner.
  const groups =
    owner?.map((one) => sql`owner = ${one}`) ??
    (query.among && !status
      ? [sql`TRUE`]
      : (status ?? ObjectStatus.options).map((one) => sql`status = ${one}`));
  const walk = (count: number): Sql => {
    const parts = uniqBy(groups, ({ values }) => values[0]).map((group) =>
      first(count, sql`"InventoryObject" WHERE ${group} AND ${byColumns}`),
    );
    return first(count, sql`(${join(parts, ' UNION ALL ')}) parts`);
  };
  const ids = (rows: Sql): Sql => sql`SELECT id FROM ${rows} page`;
  const wanted = [...(await searchTerms(db, search)), ...(attached ? [ATTACHED_TERM] : [])];
  if (wanted.length === 0) return db.$queryRaw(ids(walk(limit + 1)));

  // A common term fills a page within a short walk in the list's order. A rare one has few rows in the index of terms.
  const walked = toCount
    ? []
    : await db.$queryRaw<{ id: bigint }[]>(
        ids(first(limit + 1, sql`${walk(PAGES_WALKED * limit)} start WHERE terms @> ${wanted}::text[]`)),
      );
  if (walked.length > limit) return walked;
  const anyOf = (filter: Parameters<typeof filterTerm>[0], values?: string | string[]): Sql | undefined =>
    values ? sql`terms && ${[values].flat().map((value) => filterTerm(filter, value))}::text[]` : undefined;
  const where = allOf([
    sql`terms @> ${wanted}::text[]`,
    ...[anyOf('STATUS', status), anyOf('OWNER', owner), anyOf('ACCOUNT', account)],
    ...[anyOf('REGION', region), anyOf('TYPE', type), ...others],
  ]);
  const matches = sql`"InventoryObject" WHERE ${where}`;
  return byTerms(
    db,
    toCount ? sql`SELECT id FROM ${matches} LIMIT ${limit + 1}` : ids(first(limit + 1, matches)),
  );
}

/** Each list keeps its counts. A search cannot use them, and is counted only up to a limit. */
async function totalObjects(
  db: Database,
  query: Query,
): Promise<Pick<Page<InventoryObject>, 'total' | 'totalIsMinimum'>> {
  const { status = ObjectStatus.options, account, region, type } = query;
  if (query.among)
    return { total: (await pageIds(db, { ...query, limit: query.among.length }, true)).length };
  if (query.search?.trim() || query.owner || query.workspaceId || query.attached !== undefined) {
    const { length } = await pageIds(db, { ...query, limit: Math.max(query.limit, MOST_COUNTED - 1) }, true);
    return { total: length, ...(length >= MOST_COUNTED && { totalIsMinimum: true }) };
  }
  const [counts] = await db.$queryRaw<[ObjectCounts]>`
    SELECT ${SUMS} FROM "InventoryList"
    WHERE ${allOf([account && sql`account = ${account}`, region && sql`region = ${region}`, type && sql`type = ${type}`])}`;
  return { total: sumBy(unique(status), (one) => counts[one]) };
}

export async function listObjects(db: Database, query: Query): Promise<Page<InventoryObject>> {
  const ids = (await pageIds(db, query)).map(({ id }) => id);
  const rows = await db.$queryRaw<NamedRow[]>`
    SELECT ${COLUMNS} FROM "InventoryObject" o WHERE id = ANY(${ids}::bigint[]) ORDER BY "severityRank" DESC, id DESC`;
  const page = toPage(rows, query, toObject, (row) => [row.severityRank, String(row.id)]);
  if (page.nextCursor !== null) return query.cursor ? page : { ...page, ...(await totalObjects(db, query)) };
  const items = [...page.items, ...(await fromIndex(db, query, page.items))].slice(0, query.limit);
  return { ...page, items, ...(!query.cursor && { total: items.length }) };
}

/** Every object of these scopes that no state was seen to hold, the worst first. */
export async function objectsInNoState(db: Db, scopes: Scope[]): Promise<InventoryObject[]> {
  const rows = await db.$queryRaw<NamedRow[]>`
    SELECT ${COLUMNS} FROM "InventoryObject" o
    JOIN (SELECT DISTINCT * FROM jsonb_to_recordset(${JSON.stringify(scopes)}::jsonb) AS s(account text, region text)) s USING (account, region)
    WHERE status <> 'managed' ORDER BY actionable DESC, "severityRank" DESC, o.account, o.region, type, name, "objectId"`;
  return rows.map(toObject);
}

export async function listScopes(
  db: Db,
  { account, type }: Partial<InventoryQuery> = {},
): Promise<InventoryScope[]> {
  const isUnsupported = sql`reason = 'unsupported' AND "listedAt" IS NULL`;
  const rows = await db.$queryRaw<(Omit<InventoryScope, 'listedAt'> & { listedAt: Date | null })[]>`
    SELECT account, region, ${SUMS}, min("listedAt") FILTER (WHERE reason IS NULL) AS "listedAt",
      count(*) FILTER (WHERE reason IS NULL AND type <> ALL(${OWNER_LISTS}))::int AS types,
      coalesce(jsonb_agg(jsonb_build_object('type', type, 'reason', reason, 'message', message) ORDER BY type)
               FILTER (WHERE reason IS NOT NULL AND NOT (${isUnsupported})), '[]') AS failed,
      coalesce(array_agg(type ORDER BY type) FILTER (WHERE ${isUnsupported}), '{}') AS unsupported
    FROM "InventoryList" WHERE ${allOf([account && sql`account = ${account}`, type && sql`type IN (${type}, ${EVERY_TYPE})`])}
    GROUP BY account, region ORDER BY account, region`;
  return rows.map(asJson);
}

/**
 * By the cloud's id. An account of `driftline.yaml` gives its name to the cloud account that has most of its
 * workspaces' objects, since they may reach into others too.
 */
export async function accountNames(db: Db): Promise<Record<string, string>> {
  const rows = await db.$queryRaw<{ id: string; names: string[] }[]>`
    SELECT id, array_agg(DISTINCT name ORDER BY name) AS names
    FROM (SELECT DISTINCT ON (w.account, s.provider) w.account AS name, s.account AS id
          FROM "IndexedScope" s JOIN "Workspace" w ON w.id = s."workspaceId"
          WHERE w."removedAt" IS NULL AND w.account IS NOT NULL AND s.account IS NOT NULL
          GROUP BY w.account, s.provider, s.account ORDER BY w.account, s.provider, sum(s.objects) DESC, s.account) main
    GROUP BY id`;
  return Object.fromEntries(rows.map(({ id, names }) => [id, listed(names, 3)]));
}

export function unreadStates(db: Db): Promise<UnreadState[]> {
  return db.$queryRaw`
    SELECT w.name AS workspace, u.* FROM "UnreadState" u JOIN "Workspace" w ON w.id = u."workspaceId"
    WHERE w."removedAt" IS NULL ORDER BY w.name`;
}

export function totalOf(parts: ObjectCounts[]): ObjectCounts {
  const sum = (key: keyof ObjectCounts): number => sumBy(parts, (part) => part[key]);
  return {
    managed: sum('managed'),
    unmanaged: sum('unmanaged'),
    expected: sum('expected'),
    unknown: sum('unknown'),
  };
}

function historyOf(
  db: Db,
  { account, type, days, history }: InventoryQuery,
): Promise<InventorySummary['history']> {
  const rows = sql`"InventoryDay" WHERE type = ${type ?? EVERY_TYPE}
    AND day >= ${new Date(Date.now() - days * DAY)}::date AND ${allOf([account && sql`account = ${account}`])}`;
  if (history === 'accounts')
    return db.$queryRaw`SELECT day::text, account, managed, unmanaged, expected, unknown FROM ${rows} ORDER BY day, account`;
  const each = (column: (name: string) => string): Sql =>
    raw(
      ObjectCounts.keyof()
        .options.map((name) => `${column(name)} AS ${name}`)
        .join(),
    );
  // An account's counts hold from one day with a list to the next, so the total is the running sum of their changes.
  return db.$queryRaw`
    SELECT day::text, ${account ?? '*'}::text AS account, ${each((name) => `(sum(sum(${name})) OVER (ORDER BY day))::int`)}
    FROM (SELECT day, ${each((name) => `${name} - lag(${name}, 1, 0) OVER (PARTITION BY account ORDER BY day)`)} FROM ${rows}) changes
    GROUP BY changes.day ORDER BY changes.day`;
}

/** Counts come from the lists' rows, so that no page counts objects. */
export async function summarise(
  db: Db,
  query: InventoryQuery,
): Promise<Omit<InventorySummary, 'enabled' | 'running'>> {
  const { account, type } = query;
  const inAccount = allOf([account && sql`account = ${account}`]);
  const ofType = allOf([type && sql`type = ${type}`]);
  const [scopes, accounts, types, history, unread, names] = await Promise.all([
    listScopes(db, query),
    db.$queryRaw<
      InventorySummary['accounts']
    >`SELECT account, ${SUMS} FROM "InventoryList" WHERE ${ofType} GROUP BY 1 ORDER BY 1`,
    db.$queryRaw<InventorySummary['types']>`
      SELECT type, ${SUMS} FROM "InventoryList" WHERE ${inAccount} AND managed + unmanaged + expected + unknown > 0
      GROUP BY 1 ORDER BY 3 DESC, 2 DESC, 1`,
    historyOf(db, query),
    unreadStates(db),
    accountNames(db),
  ]);
  return {
    totals: totalOf(scopes),
    accounts,
    accountNames: names,
    types,
    scopes,
    history,
    unreadStates: unread,
  };
}
