import type { Alert } from '#contracts/alert';
import { LockState } from '#contracts/lock';
import type { Episode, Known } from './episodes.ts';
import { staleAlert, type StoredEpisode } from './news.ts';
import type { Db } from '#db/database';
import { storable } from '#db/storable';

const USUAL_SAMPLE = 20;

export interface Watch {
  workspaceId: string;
  state: LockState;
  message: string | null;
  checkedAt: Date;
  stateMark: string | null;
}

export interface KnownLock extends Known {
  open: StoredEpisode | null;
  watch: Watch | null;
}

export function stateOfRank(rank: number): LockState {
  return LockState.options[rank] ?? 'error';
}

export function rankOfState(state: LockState): number {
  return LockState.options.indexOf(state);
}

/** What is stored on each of these workspaces. Earlier locks are looked up only for those in `held`. */
export async function readKnownLocks(
  db: Db,
  ids: string[],
  held: string[],
): Promise<(id: string) => KnownLock> {
  const watches = await db.lockWatch.findMany({ where: { workspaceId: { in: ids } } });
  const open = await db.lockEpisode.findMany({ where: { workspaceId: { in: ids }, endedAt: null } });
  const usual = await db.$queryRaw<{ id: string; durations: number[] }[]>`
    SELECT held.id, ARRAY(
      SELECT extract(epoch FROM "lastSeenAt" - since)::float8 * 1000 FROM "LockEpisode"
      WHERE "workspaceId" = held.id AND "endedAt" IS NOT NULL AND "staleAt" IS NULL AND "releasedBy" IS NULL
      ORDER BY id DESC LIMIT ${USUAL_SAMPLE}
    ) AS durations FROM unnest(${held}::text[]) AS held(id)`;
  const watchOf = new Map(
    watches.map((row) => [row.workspaceId, { ...row, state: stateOfRank(row.stateRank) }]),
  );
  const openOf = new Map(open.map((row) => [row.workspaceId, { ...row, id: String(row.id) }]));
  const usualOf = new Map(usual.map(({ id, durations }) => [id, durations]));
  return (id) => ({
    watch: watchOf.get(id) ?? null,
    open: openOf.get(id) ?? null,
    stateMark: watchOf.get(id)?.stateMark ?? null,
    usualDurationsMs: usualOf.get(id) ?? [],
  });
}

export async function saveWatches(db: Db, watches: Watch[]): Promise<void> {
  const rows = watches.map(({ state, ...watch }) => ({
    ...watch,
    message: storable(watch.message),
    stateRank: rankOfState(state),
  }));
  await db.$executeRaw`
    INSERT INTO "LockWatch" SELECT * FROM jsonb_populate_recordset(null::"LockWatch", ${JSON.stringify(rows)}::jsonb)
    ON CONFLICT ("workspaceId") DO UPDATE SET "stateRank" = excluded."stateRank", message = excluded.message,
      "checkedAt" = excluded."checkedAt", "stateMark" = excluded."stateMark"`;
}

/** Continues the episode `id`, or with null begins one. */
export async function saveEpisode(
  db: Db,
  workspaceId: string,
  id: string | null,
  data: Episode,
): Promise<StoredEpisode> {
  const row = await (id === null
    ? db.lockEpisode.create({ data: { ...data, workspaceId } })
    : db.lockEpisode.update({ where: { id: BigInt(id) }, data }));
  return { ...row, id: String(row.id) };
}

export async function endEpisode(db: Db, id: string, endedAt: Date): Promise<void> {
  await db.lockEpisode.update({ where: { id: BigInt(id) }, data: { endedAt } });
}

/** The alerts of these workspaces' stale locks that no channel knows of. */
export async function unheardStaleLocks(db: Db, workspaceIds: string[]): Promise<Alert[]> {
  const rows = await db.lockEpisode.findMany({
    where: { workspaceId: { in: workspaceIds }, endedAt: null, staleAt: { not: null } },
    include: { workspace: { select: { id: true, name: true } } },
  });
  const alerts = rows.map((row) => staleAlert(row.workspace, { ...row, id: String(row.id) }));
  const known = await db.notice.findMany({
    where: { subject: { in: alerts.map(({ subject }) => subject) } },
    select: { subject: true },
  });
  return alerts.filter((alert) => !known.some(({ subject }) => subject === alert.subject));
}

export async function markReleased(
  db: Db,
  id: string,
  releasedBy: string,
  releaseNote: string,
): Promise<void> {
  await db.lockEpisode.update({ where: { id: BigInt(id) }, data: { releasedBy, releaseNote } });
}
