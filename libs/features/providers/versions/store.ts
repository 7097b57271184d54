import type { WorkspaceRef } from '#contracts/provider';
import type { Use } from './spans.ts';
import type { Db } from '#db/database';
import { isOfFleet } from '#features/findings/to-act-on.queries';

export interface Span extends Use {
  id: bigint;
  newest: string | null;
  lockEntry: string | null;
}

export async function currentSpans(db: Db, workspaceId: string): Promise<Span[]> {
  return (await db.versionSpan.findMany({ where: { workspaceId, until: null } })) as Span[];
}

export async function replaceSpans(
  db: Db,
  { workspaceId, at, commit }: { workspaceId: string; at: Date; commit: string | null },
  ended: Span[],
  begun: Omit<Span, 'id'>[],
): Promise<void> {
  await db.versionSpan.updateMany({ where: { id: { in: ended.map(({ id }) => id) } }, data: { until: at } });
  await db.versionSpan.createMany({
    data: begun.map((span) => ({ ...span, workspaceId, commit, since: at })),
  });
}

export async function updateSpan(
  db: Db,
  id: bigint,
  data: Partial<Pick<Span, 'newest' | 'lockEntry'>>,
): Promise<void> {
  await db.versionSpan.updateMany({ where: { id }, data });
}

export interface ProviderUser extends WorkspaceRef {
  version: string;
}

/** The workspaces that use a provider now, by name. */
export function usersOf(db: Db, provider: string): Promise<ProviderUser[]> {
  return db.$queryRaw`
    SELECT w.id, w.name, s.version
    FROM "VersionSpan" s JOIN "Workspace" w ON w.id = s."workspaceId" AND w."removedAt" IS NULL
    WHERE s.until IS NULL AND s.kind = 'provider' AND s.name = ${provider}
    ORDER BY w.name, w.id`;
}

/** The names and versions of the providers or engines that the fleet uses now. */
export function versionsInFleet(
  db: Db,
  kind: 'provider' | 'engine',
): Promise<{ name: string; version: string }[]> {
  return db.$queryRaw`
    SELECT DISTINCT s.name, s.version FROM "VersionSpan" s WHERE ${isOfFleet('s')} AND s.until IS NULL AND s.kind = ${kind}`;
}
