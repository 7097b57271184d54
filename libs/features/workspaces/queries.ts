import { z } from 'zod';
import { Severity } from '#contracts/finding';
import { IN_RANGE, Timestamp, type Page, type PageQuery } from '#contracts/page';
import type {
  OwnerFilters,
  TimelineEntry,
  WorkspaceDetail,
  WorkspaceFacets,
  WorkspaceQuery,
  WorkspaceSummary,
} from '#contracts/workspace';
import { NotFoundError } from '#util/errors';
import type { Db } from '#db/database';
import { BY_NAME, onePage, orderBy, readCursor, readPage, type Order } from '#db/paging';
import { join, allOf, containing, countRows, sql, type Sql } from '#db/sql';
import { storedAdvice } from '#features/scans/store';
import { StateHeader } from '#contracts/state';
import { joinToActOn, needsPerson } from '#features/findings/to-act-on.queries';
import { sum } from 'es-toolkit';
import { asJson } from '#db/as-json';

const SUMMARY_COLUMNS = sql`
  w.id, w.name, w."sourceName" AS source, w.path, w.backend, w.engine, w."engineVersion", w.account, w.team,
  w.environment, w.status, w.reason, w.message, w.via, w."probeBlocker", w.providers, w.commit,
  w."openFindings", due.findings AS "toActOn", due.rank AS "severityRank", w.schedule, w.timezone, w.paused, w."lastScanAt", w."lastValidScanAt", w."lastPlanAt",
  CASE WHEN EXISTS (SELECT FROM "Lease" WHERE key = w.id) THEN 'scanning'
       WHEN EXISTS (SELECT FROM "Task" WHERE "workspaceId" = w.id AND key = w.id AND "notBefore" <= now()) THEN 'queued'
       ELSE 'idle' END AS activity`;

/** For `SUMMARY_COLUMNS`. It counts for one workspace at a time, which suits a page of them. */
const WITH_DUE = sql`CROSS JOIN LATERAL (
  SELECT count(*)::int AS findings, coalesce(max(f."severityRank"), -1) AS rank
  FROM "Finding" f WHERE f."workspaceId" = w.id AND ${needsPerson()}) due`;

type Times = 'lastScanAt' | 'lastValidScanAt' | 'lastPlanAt';
type SummaryRow = Omit<WorkspaceSummary, Times | 'severity'> &
  Record<Times, Date | null> & { severityRank: number };

function toSummary({ severityRank, ...row }: SummaryRow): WorkspaceSummary {
  return { ...asJson(row), severity: Severity.options[severityRank] ?? null };
}

/** Of the workspace `w`. In a subquery, each limit is worked out once and not for every row. */
export const FRESHNESS = sql`CASE WHEN w."lastValidScanAt" IS NULL THEN 'never'
  WHEN w."lastValidScanAt" >= (SELECT now() - interval '1 hour') THEN 'lastHour'
  WHEN w."lastValidScanAt" >= (SELECT now() - interval '1 day') THEN 'lastDay' ELSE 'older' END`;

/** The keys of those scans, which are their workspaces' ids. */
const SCANS_IN_QUEUE = {
  running: sql`SELECT key FROM "Lease" WHERE kind = 'scan'`,
  due: sql`SELECT key FROM "Task" WHERE kind = 'scan' AND "notBefore" <= now()`,
  later: sql`SELECT key FROM "Task" WHERE kind = 'scan' AND "notBefore" > now()`,
};

/** Conditions on the workspace aliased `w`. */
export function ownerConditions(query: OwnerFilters): (Sql | undefined)[] {
  const { account, hasAccount, team, environment } = query;
  return [
    hasAccount === undefined ? undefined : sql`(w.account IS NOT NULL) = ${hasAccount}`,
    account && sql`w.account = ANY(${account})`,
    team && sql`w.team = ANY(${team})`,
    environment && sql`w.environment = ANY(${environment})`,
  ];
}

/** Every sort is on a text that orders rightly, so that one kind of cursor serves them all. */
function sortKey(sort: WorkspaceQuery['sort'], providerSource: string): Sql {
  const version = sql`coalesce(w.providers->>${providerSource}, '')`;
  return {
    name: sql`''`,
    status: sql`array_position(ARRAY['drifted', 'unknown', 'pending', 'clean'], w.status)::text`,
    severity: sql`coalesce(todo.rank + 1, 0)::text`,
    findings: sql`lpad(coalesce(todo.findings, 0)::text, 10, '0')`,
    account: sql`coalesce(w.account, '')`,
    team: sql`coalesce(w.team, '')`,
    environment: sql`coalesce(w.environment, '')`,
    lastScan: sql`coalesce(to_char(w."lastScanAt", 'YYYYMMDDHH24MISSMS'), '')`,
    providerVersion: join(
      [1, 2, 3].map((part) => sql`lpad(split_part(${version}, '.', ${part}), 12, '0')`),
      ' || ',
      '(',
      ')',
    ),
  }[sort];
}

/** The fleet, or else the workspaces with these `ids`, whether or not they have left it. */
export function listWorkspaces(
  db: Db,
  query: WorkspaceQuery,
  ids?: string[],
): Promise<Page<WorkspaceSummary>> {
  const [source = '', version] = query.provider?.split('@') ?? [];
  const key = sql`${sortKey(query.sort, source)}::text`;
  const order: Order<SummaryRow & { key: string }> = {
    columns: [key, ...BY_NAME.columns],
    falling: query.order === 'desc',
    key: z.tuple([z.string(), z.string(), z.string()]),
    keyOf: (row) => [row.key, row.name, row.id],
  };
  const filters = allOf([
    ids ? sql`w.id = ANY(${ids}::text[])` : sql`w."removedAt" IS NULL`,
    ...ownerConditions(query),
    query.search && sql`w.name ILIKE ${containing(query.search)}`,
    query.status && sql`w.status = ANY(${query.status})`,
    query.reason && sql`w.reason = ${query.reason}`,
    query.freshness && sql`${FRESHNESS} = ${query.freshness}`,
    query.paused !== undefined && sql`w.paused = ${query.paused}`,
    query.probed !== undefined && sql`(w.via IS NOT DISTINCT FROM 'probe') = ${query.probed}`,
    query.scan && sql`w.id IN (${SCANS_IN_QUEUE[query.scan]})`,
    source && sql`w.providers->>${source} IS NOT NULL`,
    version && sql`w.providers->>${source} = ${version}`,
  ]);
  const rows = db.$queryRaw<(SummaryRow & { key: string })[]>`
    SELECT page.key, ${SUMMARY_COLUMNS}
    FROM (SELECT w.id, ${key} AS key FROM "Workspace" w ${joinToActOn()} WHERE ${filters} ${onePage(query, order)}) page
    JOIN "Workspace" w USING (id) ${WITH_DUE} ${orderBy({ ...order, columns: [sql`page.key`, ...BY_NAME.columns] })}`;
  return readPage(query, {
    rows,
    count: () => countRows(db, sql`"Workspace" w WHERE ${filters}`),
    toItem: ({ key: _, ...row }) => toSummary(row),
    keyOf: order.keyOf,
  });
}

export async function readWorkspace(db: Db, id: string): Promise<WorkspaceDetail> {
  type Extra = { advice: unknown; state: unknown; nextScanAt: Date | null; removedAt: Date | null };
  const [row] = await db.$queryRaw<(SummaryRow & Extra)[]>`
    SELECT ${SUMMARY_COLUMNS}, w.advice, w."removedAt",
      (SELECT snapshot->'state' FROM "WorkspaceSnapshot" WHERE "workspaceId" = w.id) AS state,
      (SELECT "notBefore" FROM "Task" WHERE kind = 'scan' AND key = w.id) AS "nextScanAt"
    FROM "Workspace" w ${WITH_DUE} WHERE w.id = ${id}`;
  if (!row) throw new NotFoundError(`No workspace has the id "${id}".`);
  const { advice, state, nextScanAt, removedAt, ...summary } = row;
  return {
    ...toSummary(summary),
    moves: [],
    failedChecks: [],
    notes: [],
    ...storedAdvice.read(advice),
    state: StateHeader.nullable().parse(state),
    ...asJson({ nextScanAt, removedAt }),
  };
}

export async function readFacets(db: Db): Promise<WorkspaceFacets> {
  const [facets] = await db.$queryRaw<[WorkspaceFacets]>`
    WITH fleet AS (SELECT DISTINCT account, team, environment, providers FROM "Workspace" WHERE "removedAt" IS NULL)
    SELECT ARRAY(SELECT DISTINCT account FROM fleet WHERE account IS NOT NULL ORDER BY 1) AS accounts,
           ARRAY(SELECT DISTINCT team FROM fleet WHERE team IS NOT NULL ORDER BY 1) AS teams,
           ARRAY(SELECT DISTINCT environment FROM fleet WHERE environment IS NOT NULL ORDER BY 1) AS environments,
           ARRAY(SELECT DISTINCT key || '@' || value FROM fleet, jsonb_each_text(providers) ORDER BY 1) AS providers`;
  return facets;
}

/** Scans and events of one workspace, newest first. A scan counts followers too, so it does not say "findings". */
export function readTimeline(db: Db, id: string, query: PageQuery): Promise<Page<TimelineEntry>> {
  const after = readCursor(query, z.tuple([Timestamp.check(IN_RANGE), z.string()]));
  const before = after ? new Date(after[0]) : new Date('9999');
  const rows = db.$queryRaw<(Omit<TimelineEntry, 'at'> & { at: Date; key: string })[]>`
    SELECT * FROM (
      (SELECT "startedAt" AS at, 's' || id AS key, 'scan' AS kind, id::text AS "scanId", status, via,
              CASE WHEN status = 'unknown' THEN coalesce(message, reason, '')
                   WHEN "findingCount" = 0 THEN 'Nothing to act on'
                   WHEN "findingCount" = 1 THEN '1 difference'
                   ELSE "findingCount" || ' differences' END || coalesce(', after ' || "startedBy", '') AS summary
       FROM "Scan" WHERE "workspaceId" = ${id} AND "startedAt" <= ${before}
       ORDER BY "startedAt" DESC LIMIT ${query.limit + 2})
      UNION ALL
      SELECT at, 'e' || id, kind, NULL, NULL, NULL, summary FROM "WorkspaceEvent" WHERE "workspaceId" = ${id}
    ) entries
    WHERE (at, key) < (${before}, ${after?.[1] ?? ''})
    ORDER BY at DESC, key DESC LIMIT ${query.limit + 1}`;
  const own = { where: { workspaceId: id } };
  return readPage(query, {
    rows,
    count: async () => sum(await Promise.all([db.scan.count(own), db.workspaceEvent.count(own)])),
    toItem: ({ key: _, ...row }) => asJson(row),
    keyOf: (row) => [row.at, row.key],
  });
}
