import { z } from 'zod';
import { Severity, severityRank, type Cause, type Finding } from '#contracts/finding';
import type { Page } from '#contracts/page';
import {
  TO_ACT_ON_FILTERS,
  type FindingDetail,
  type FindingQuery,
  type FindingSummary,
} from '#contracts/stored-finding';
import { NotFoundError } from '#util/errors';
import type { Db } from '#db/database';
import { newestFirst, onePage, pageOfQuery, RowId, rowId, type Order } from '#db/paging';
import { allOf, containing, join, sql, type Sql } from '#db/sql';
import { scopeConditions, type FleetPart } from '#features/workspaces/names.queries';
import { ownerConditions } from '#features/workspaces/queries';
import { storedAttribution } from '#features/attribution/store';
import { asJson } from '#db/as-json';
import { storedFinding } from './store.ts';
import {
  isReported,
  resolvedBetween,
  FINDINGS,
  hasOwnRow,
  isOfFleet,
  isAwake,
  isOpen,
  isSnoozed,
} from './to-act-on.queries.ts';

/** With so many, reading the table in the list's order soon fills a page. */
const MANY_MATCHES = 5000;

const SUMMARY_COLUMNS = sql`
  f.id, f."workspaceId", w.name AS workspace, w.account, w.team, w.environment, f.address, f.type, f.provider,
  f.cause, f.confidence, f.attributes, f.actionable, f."severityRank", f."nextApply", f.root, f.harm, f.summary,
  f."firstSeenAt", coalesce(f."lastSeenAt", greatest(w."lastValidScanAt", f."firstSeenAt")) AS "lastSeenAt", f."resolvedAt",
  f."ignoredBy", f."acknowledgedBy", f.assignee, CASE WHEN f."snoozedUntil" > now() THEN f."snoozedUntil" END AS "snoozedUntil",
  (SELECT count(*)::int FROM "Finding" o
   WHERE o."workspaceId" = f."workspaceId" AND o.root = f.address AND o."resolvedAt" IS NULL) AS followers`;

interface StoredValues {
  id: bigint;
  firstSeenAt: Date;
  lastSeenAt: Date;
  resolvedAt: Date | null;
  snoozedUntil: Date | null;
}
type SummaryRow = Omit<FindingSummary, keyof StoredValues | 'severity'> &
  StoredValues & { severityRank: number };

function toSummary({ severityRank: rank, ...row }: SummaryRow): FindingSummary {
  return { ...asJson(row), severity: Severity.parse(Severity.options[rank]) };
}

function holds(wanted: boolean | undefined, condition: Sql): Sql | undefined {
  if (wanted === undefined) return undefined;
  return wanted ? condition : sql`NOT (${condition})`;
}

/** `= ANY` of one value would keep Postgres from reading an index in order. */
function oneOf(column: Sql, values: (string | number)[]): Sql {
  return sql`${column} IN (${join(values)})`;
}

/** Which findings a list is drawn from, before its filters. */
function scopeOf(query: FindingQuery): Sql {
  const at = query.at ? new Date(query.at) : undefined;
  const { openedSince, resolvedSince } = query;
  return allOf([
    // A week's flow includes the workspaces that have left since.
    !query.workspaceId && ((openedSince ?? resolvedSince) ? isReported(at) : isOfFleet('f', at)),
    openedSince &&
      sql`f."firstSeenAt" >= ${new Date(openedSince)} AND f."firstSeenAt" < ${at ?? sql`'infinity'`}`,
    resolvedSince && resolvedBetween(new Date(resolvedSince), at),
    query.state === 'open' && isOpen(at),
    query.state === 'resolved' && sql`f."resolvedAt" IS NOT NULL`,
  ]);
}

function conditions(query: FindingQuery): Sql {
  const at = query.at ? new Date(query.at) : undefined;
  return allOf([
    query.workspaceId && sql`f."workspaceId" = ${query.workspaceId}`,
    ...ownerConditions(query),
    holds(query.actionable, sql`f.actionable`),
    holds(query.ignored, sql`f."ignoredBy" IS NOT NULL`),
    holds(query.acknowledged, sql`f."acknowledgedBy" IS NOT NULL`),
    query.snoozed !== undefined && (query.snoozed ? isSnoozed(at) : isAwake(at)),
    query.followers === false && hasOwnRow(at),
    query.ignoredBy && sql`f."ignoredBy" = ${query.ignoredBy}`,
    query.root && sql`f.root = ${query.root}`,
    query.cause && oneOf(sql`f.cause`, query.cause),
    query.severity && oneOf(sql`f."severityRank"`, query.severity.map(severityRank)),
    query.harm && oneOf(sql`f.harm`, query.harm),
    query.since && sql`f."firstSeenAt" >= ${new Date(query.since)}`,
    query.until && sql`f."firstSeenAt" < ${new Date(query.until)}`,
    query.assignee && sql`f.assignee = ${query.assignee}`,
  ]);
}

/**
 * Matches are looked up first, in indexes that are far smaller than the table. Each half of the union has its own,
 * because an index cannot hold a very long address.
 */
async function matching(db: Db, search: string): Promise<Sql> {
  const pattern = containing(search);
  // ILIKE is several times slower in a database with a locale.
  const inAddress = sql`lower(f.address COLLATE "C") LIKE lower(${pattern} COLLATE "C")`;
  const [{ ids, named }] = await db.$queryRaw<[{ ids: bigint[]; named: string[] }]>`
    SELECT ARRAY(SELECT id FROM "Workspace" WHERE name ILIKE ${pattern}) AS named,
      ARRAY(SELECT id FROM "Finding" f WHERE octet_length(address) <= 2000 AND ${inAddress} UNION ALL
            SELECT id FROM "Finding" f WHERE octet_length(address) > 2000 AND ${inAddress} LIMIT ${MANY_MATCHES}) AS ids`;
  return sql`(${ids.length < MANY_MATCHES ? sql`f.id = ANY(${ids}::bigint[])` : inAddress} OR f."workspaceId" = ANY(${named}))`;
}

const ORDERS: Record<FindingQuery['sort'], Order<SummaryRow>> = {
  newest: newestFirst(sql`f.id`),
  severity: {
    columns: [sql`f."severityRank"`, sql`f.id`],
    falling: true,
    key: z.tuple([z.int32(), RowId]),
    keyOf: (row) => [row.severityRank, String(row.id)],
  },
};

/** `among` has conditions on the finding `f` and its workspace `w`. */
export async function listFindingsAmong(
  db: Db,
  query: FindingQuery,
  among: Sql[],
  part?: FleetPart,
): Promise<Page<FindingSummary>> {
  const named = await scopeConditions(db, query.workspace, part);
  const searched = query.search && (await matching(db, query.search));
  const from = sql`${FINDINGS} WHERE ${allOf([...among, conditions(query), ...named, searched])}`;
  return pageOfQuery(db, query, { select: SUMMARY_COLUMNS, from, order: ORDERS[query.sort] }, toSummary);
}

export function listFindings(db: Db, query: FindingQuery, part?: FleetPart): Promise<Page<FindingSummary>> {
  return listFindingsAmong(db, query, [scopeOf(query)], part);
}

/** The worst findings to act on that have this cause. */
export async function worstFindings(db: Db, cause: Cause, limit: number): Promise<FindingSummary[]> {
  const query: FindingQuery = { ...TO_ACT_ON_FILTERS, cause: [cause], sort: 'severity', limit };
  const rows = await db.$queryRaw<SummaryRow[]>`
    SELECT ${SUMMARY_COLUMNS} FROM ${FINDINGS} WHERE ${scopeOf(query)} AND ${conditions(query)} ${onePage(query, ORDERS.severity)}`;
  return rows.slice(0, limit).map(toSummary);
}

export async function readFinding(db: Db, id: string): Promise<FindingDetail> {
  type Extra = Pick<FindingDetail, 'changes' | 'rootId' | 'attribution'> & { detail: Finding };
  const [row] = await db.$queryRaw<(SummaryRow & Extra)[]>`
    SELECT ${SUMMARY_COLUMNS}, f.detail, f.changes, f.attribution,
      (SELECT o.id::text FROM "Finding" o
       WHERE o."workspaceId" = f."workspaceId" AND o.address = f.root AND o."resolvedAt" IS NULL
       ORDER BY o."severityRank" DESC LIMIT 1) AS "rootId"
    FROM ${FINDINGS} WHERE f.id = ${rowId(id)}`;
  if (!row) throw new NotFoundError(`No finding has the id "${id}".`);
  const { detail, changes, rootId, attribution, ...summary } = row;
  return {
    ...storedFinding.read(detail),
    ...toSummary(summary),
    changes,
    rootId,
    attribution: attribution && storedAttribution.read(attribution),
  };
}
