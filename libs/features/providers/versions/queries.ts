import { z } from 'zod';
import { sumBy } from 'es-toolkit';
import { groupBy } from '#util/collections';
import type { Page, PageQuery } from '#contracts/page';
import type {
  HistoryQuery,
  MatrixQuery,
  MatrixRow,
  Provider,
  VersionKind,
  VersionSpan,
} from '#contracts/provider';
import { compareVersions } from './order.ts';
import type { Db } from '#db/database';
import { Prisma } from '#db/generated/client';
import { pageNewestFirst, readCursor, toPage, withTotal } from '#db/paging';
import { allOf, containing, countRows } from '#db/sql';

const { sql } = Prisma;

/** The page size of a command that prints a whole list. */
export const EVERY_ROW = 1_000_000;
export const NameCursor = z.tuple([z.string(), z.string()]);

const newestFirst = (a: string, b: string): number => compareVersions(b, a);

export async function listProviders(db: Db, query: PageQuery): Promise<Page<Provider>> {
  const rows = await db.$queryRaw<{ name: string; version: string; newest: string | null; count: number }[]>`
    SELECT s.name, s.version, s.newest, count(*)::int
    FROM "VersionSpan" s JOIN "Workspace" w ON w.id = s."workspaceId" AND w."removedAt" IS NULL
    WHERE s.until IS NULL AND s.kind = 'provider' AND s.name > ${readCursor(query, z.string()) ?? ''}
    GROUP BY 1, 2, 3 ORDER BY 1`;
  const total = (group: typeof rows): number => sumBy(group, ({ count }) => count);
  const providers = [...groupBy(rows, ({ name }) => name)];
  const page = toPage(
    providers,
    query,
    ([provider, group]) => ({
      provider,
      workspaces: total(group),
      versions: [...groupBy(group, ({ version }) => version)]
        .map(([version, same]) => ({ version, workspaces: total(same) }))
        .toSorted((a, b) => newestFirst(a.version, b.version)),
      newest: group.flatMap(({ newest }) => newest ?? []).toSorted(newestFirst)[0] ?? null,
    }),
    ([provider]) => provider,
  );
  return withTotal(page, query, async () => providers.length);
}

export async function listMatrix(db: Db, query: MatrixQuery): Promise<Page<MatrixRow>> {
  const after = readCursor(query, NameCursor);
  const beyond = after && sql`(w.name, w.id) > (${after[0]}, ${after[1]})`;
  const uses = allOf([
    sql`s."workspaceId" = w.id AND s.until IS NULL`,
    query.provider && sql`s.kind = 'provider' AND s.name = ${query.provider}`,
    query.version && sql`s.version = ${query.version}`,
  ]);
  const filter = allOf([
    sql`w."removedAt" IS NULL AND EXISTS (SELECT FROM "VersionSpan" s WHERE ${uses})`,
    query.search && sql`w.name ILIKE ${containing(query.search)}`,
  ]);
  const rows = await db.$queryRaw<(MatrixRow['workspace'] & Omit<MatrixRow, 'workspace'>)[]>`
    SELECT w.*, (
      SELECT json_agg(used ORDER BY kind DESC, name)
      FROM (SELECT kind, name, version, "constraint", locked, newest FROM "VersionSpan"
            WHERE "workspaceId" = w.id AND until IS NULL AND kind <> 'module') used) AS versions
    FROM (SELECT id, name, environment FROM "Workspace" w WHERE ${allOf([filter, beyond])}
          ORDER BY name, id LIMIT ${query.limit + 1}) w
    ORDER BY name, id`;
  const page = toPage(
    rows,
    query,
    ({ id, name, environment, versions }) => ({ workspace: { id, name }, environment, versions }),
    ({ name, id }) => [name, id],
  );
  return withTotal(page, query, () => countRows(db, sql`"Workspace" w WHERE ${filter}`));
}

export function listVersionHistory(db: Db, query: HistoryQuery): Promise<Page<VersionSpan>> {
  return pageNewestFirst(
    query,
    (paging) =>
      db.versionSpan.findMany({
        ...paging,
        where: { ...paging.where, workspaceId: query.workspaceId },
        omit: { workspaceId: true, source: true, lockEntry: true },
      }),
    (row) => ({
      ...row,
      id: String(row.id),
      kind: row.kind as VersionKind,
      since: row.since.toISOString(),
      until: row.until?.toISOString() ?? null,
    }),
    () => db.versionSpan.count({ where: { workspaceId: query.workspaceId } }),
  );
}
