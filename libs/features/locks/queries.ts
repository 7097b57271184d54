import { z } from 'zod';
import { Severity } from '#contracts/finding';
import { LockEpisode, type LockEpisodeQuery, type LockQuery, type WorkspaceLock } from '#contracts/lock';
import type { Page } from '#contracts/page';
import { orNotFound } from '#util/errors';
import type { Db } from '#db/database';
import type { Prisma } from '#db/generated/client';
import { rankOfState, stateOfRank } from './store.ts';
import { pageOfTable, readCursor, readPage, rowId } from '#db/paging';
import { asJson } from '#db/as-json';

const withOpenEpisode = {
  workspace: { select: { name: true, backend: true, locks: { where: { endedAt: null } } } },
} as const;
const UNWATCHED = 'Its workspace left the fleet, so the lock is no longer watched. It may still be held.';

const withName = { workspace: { select: { name: true, removedAt: true } } } as const;

type WatchRow = Prisma.LockWatchGetPayload<{ include: typeof withOpenEpisode }>;
type EpisodeRow = Prisma.LockEpisodeGetPayload<{ include: typeof withName }>;

/** Where the lock cannot be read now, this still gives the one that was last seen. */
function toLock({ workspace, workspaceId, stateRank, message, checkedAt }: WatchRow): WorkspaceLock {
  const [open] = workspace.locks;
  return {
    workspace: workspace.name,
    state: stateOfRank(stateRank),
    id: open?.lockId ?? null,
    who: open?.who ?? null,
    operation: open?.operation ?? null,
    since: open?.since.toISOString() ?? null,
    evidence: open?.evidence ?? [],
    releasable: open?.releasable ?? false,
    message,
    workspaceId,
    backend: workspace.backend,
    severity: (open?.staleAt && Severity.options[open.severityRank]) ?? null,
    episodeId: open ? String(open.id) : null,
    checkedAt: checkedAt.toISOString(),
  };
}

function episodeState({ releasedBy, endedAt, staleAt }: EpisodeRow): LockEpisode['state'] {
  if (releasedBy) return 'released';
  if (endedAt) return 'ended';
  return staleAt ? 'stale' : 'held';
}

function toEpisode(stored: EpisodeRow): LockEpisode {
  // Not stored as ended, so that it continues if the workspace returns.
  const leftAt = stored.endedAt ? null : stored.workspace.removedAt;
  const row = leftAt ? { ...stored, endedAt: leftAt, evidence: [UNWATCHED, ...stored.evidence] } : stored;
  return LockEpisode.parse({
    ...asJson(row),
    workspace: row.workspace.name,
    state: episodeState(row),
    releasable: row.releasable && !row.endedAt,
  });
}

export function listLocks(db: Db, query: LockQuery): Promise<Page<WorkspaceLock>> {
  const after = readCursor(query, z.tuple([z.int32(), z.string(), z.string()]));
  const among = (values?: string[]): { in: string[] } | undefined => values && { in: values };
  const filters = {
    workspaceId: query.workspaceId,
    stateRank: query.state && { in: query.state.map(rankOfState) },
    workspace: {
      removedAt: null,
      account: among(query.account),
      ...(query.hasAccount !== undefined && { NOT: { account: query.hasAccount ? null : { not: null } } }),
      team: among(query.team),
      environment: among(query.environment),
    },
  };
  const rows = db.lockWatch.findMany({
    where: {
      ...filters,
      ...(after && {
        OR: [
          { stateRank: { gt: after[0] } },
          { stateRank: after[0], workspace: { name: { gt: after[1] } } },
          { stateRank: after[0], workspace: { name: after[1] }, workspaceId: { gt: after[2] } },
        ],
      }),
    },
    include: withOpenEpisode,
    orderBy: [{ stateRank: 'asc' }, { workspace: { name: 'asc' } }, { workspaceId: 'asc' }],
    take: query.limit + 1,
  });
  return readPage(query, {
    rows,
    count: () => db.lockWatch.count({ where: filters }),
    toItem: toLock,
    keyOf: (row) => [row.stateRank, row.workspace.name, row.workspaceId],
  });
}

/** By name. */
export async function locksOf(db: Db, workspaceIds: string[]): Promise<WorkspaceLock[]> {
  const where = { workspaceId: { in: workspaceIds } };
  const rows = await db.lockWatch.findMany({ where, include: withOpenEpisode });
  return rows.map(toLock).toSorted((a, b) => a.workspace.localeCompare(b.workspace));
}

export function listEpisodes(db: Db, query: LockEpisodeQuery): Promise<Page<LockEpisode>> {
  const { workspaceId } = query;
  return pageOfTable(db.lockEpisode, query, { where: { workspaceId }, include: withName }, toEpisode);
}

export async function readEpisode(db: Db, id: string): Promise<LockEpisode> {
  return toEpisode(
    orNotFound(await db.lockEpisode.findUnique({ where: { id: rowId(id) }, include: withName }), 'lock', id),
  );
}
