import { z } from 'zod';
import { sumBy } from 'es-toolkit';
import { groupBy } from '#util/collections';
import type { Page, PageQuery } from '#contracts/page';
import {
  type HistoryQuery,
  type MatrixQuery,
  type MatrixRow,
  type Provider,
  VersionSpan,
  type WorkspaceRef,
} from '#contracts/provider';
import { compareVersions } from './order.ts';
import type { Db } from '#db/database';
import { BY_NAME, pageOfQuery, pageOfTable, readCursor, toPage } from '#db/paging';
import { allOf, containing, sql } from '#db/sql';
import { isOfFleet } from '#features/findings/to-act-on.queries';
import { asJson } from '#db/as-json';

/** The page size of a command that prints a whole list. */
export const EVERY_ROW = 1_000_000;
const newerFirst = (a: string, b: string): number => compareVersions(b, a);

export async function listProviders(db: Db, query: PageQuery): Promise<Page<Provider>> {
  const rows = await db.$queryRaw<{ name: string; version: string; newest: string | null; count: number }[]>`
    SELECT s.name, s.version, s.newest, count(*)::int
    FROM "VersionSpan" s 
    WHERE ${isOfFleet('s')} AND s.until IS NULL AND s.kind = 'provider' AND s.name > ${readCursor(query, z.string()) ?? ''}
    GROUP BY 1, 2, 3 ORDER BY 1`;
  const total = (group: typeof rows): number => sumBy(group, ({ count }) => count);
  const providers = [...groupBy(rows, ({ name }) => name)];
  return toPage(
    providers,
    query,
    ([provider, group]) => ({
      provider,
      workspaces: total(group),
      versions: [...groupBy(group, ({ version }) => version)]
        .map(([version, same]) => ({ version, workspaces: total(same) }))
        .toSorted((a, b) => newerFirst(a.version, b.version)),
      newest: group.flatMap(({ newest }) => newest ?? []).toSorted(newerFirst)[0] ?? null,
    }),
    ([provider]) => provider,
  );
}

export function listMatrix(db: Db, query: MatrixQuery): Promise<Page<MatrixRow>> {
  const uses = allOf([
    sql`s."workspaceId" = w.id AND s.until IS NULL`,
    query.provider && sql`s.kind = 'provider' AND s.name = ${query.provider}`,
    query.version && sql`s.version = ${query.version}`,
  ]);
  const filter = allOf([
    sql`w."removedAt" IS NULL AND EXISTS (SELECT FROM "VersionSpan" s WHERE ${uses})`,
    query.search && sql`w.name ILIKE ${containing(query.search)}`,
  ]);
  const select = sql`id, name, environment, (
    SELECT json_agg(used ORDER BY kind DESC, name)
    FROM (SELECT kind, name, version, "constraint", locked, newest FROM "VersionSpan"
          WHERE "workspaceId" = w.id AND until IS NULL AND kind <> 'module') used) AS versions`;
  return pageOfQuery(
    db,
    query,
    { select, from: sql`"Workspace" w WHERE ${filter}`, order: BY_NAME },
    ({ id, name, ...row }: WorkspaceRef & Omit<MatrixRow, 'workspace'>) => ({
      workspace: { id, name },
      ...row,
    }),
  );
}

export function listVersionHistory(db: Db, query: HistoryQuery): Promise<Page<VersionSpan>> {
  const where = { workspaceId: query.workspaceId };
  return pageOfTable(db.versionSpan, query, { where }, (row) => VersionSpan.parse(asJson(row)));
}
