import { z } from 'zod';
import type { Db } from '#db/database';
import { jsonColumns, storedJson } from '#db/stored-json';
import { PRIORITY } from '#features/scheduling/kind.task';
import { requestTasks } from '#features/scheduling/tasks.store';
import { unique } from '#util/collections';
import { CallOutline } from './outline.ts';
import { GATHER_MS, STORM_WINDOW_MS, type ChangeKind, type Waiting } from './timing.ts';

const storedOutline = storedJson('outline of a call', CallOutline);

export const CHANGES_TASK = 'changes';
export const ChangesRequest = z.object({ afterApply: z.boolean() });
export type ChangesRequest = z.infer<typeof ChangesRequest>;

export interface NewChange {
  workspaceId: string;
  kind: ChangeKind;
  /** Of the objects to read. None for the whole workspace. */
  ids: string[];
  call: CallOutline | null;
  /** When it happened. */
  at: Date;
}

export interface Change extends NewChange {
  id: bigint;
}

/** Stores the changes with the tasks that will read them. Those of a paused workspace are left out. */
export async function saveChanges(db: Db, changes: NewChange[]): Promise<void> {
  if (changes.length === 0) return;
  const rows = changes.map((change) => ({
    ...change,
    call: change.call && storedOutline.write(change.call),
  }));
  const saved = await db.$queryRaw<
    { id: string; account: string | null; afterApply: boolean; expected: boolean }[]
  >`
    WITH saved AS (
      INSERT INTO "CloudChange" ("workspaceId", kind, ids, call, at)
      SELECT c."workspaceId", c.kind, c.ids, c.call, c.at
      FROM jsonb_populate_recordset(NULL::"CloudChange", ${JSON.stringify(rows)}::jsonb) c
      JOIN "Workspace" w ON w.id = c."workspaceId" AND w."removedAt" IS NULL AND NOT w.paused
      -- One reason to read a whole workspace is as good as many.
      WHERE c.kind <> 'service'
        OR NOT EXISTS (SELECT FROM "CloudChange" old WHERE old."workspaceId" = w.id AND old.kind = 'service')
      RETURNING "workspaceId", kind)
    SELECT w.id, w.account, bool_or(s.kind = 'state') AS "afterApply",
      EXISTS (SELECT FROM "Task" t WHERE t.kind = ${CHANGES_TASK} AND t.key = w.id)
        AND bool_and(EXISTS (SELECT FROM "CloudChange" old WHERE old."workspaceId" = w.id AND old.kind = s.kind))
        AS expected
    FROM saved s JOIN "Workspace" w ON w.id = s."workspaceId" GROUP BY w.id`;
  await requestTasks(
    db,
    saved.map(({ id, account, afterApply, expected }) => ({
      ...{
        kind: CHANGES_TASK,
        key: id,
        workspaceId: id,
        account,
        lane: 'engine',
        priority: PRIORITY.changed,
      },
      data: { afterApply } satisfies ChangesRequest,
      // A task that has put such changes off is not woken for each new one.
      delayMs: expected ? STORM_WINDOW_MS : GATHER_MS,
    })),
  );
}

/** Those that a whole scan has covered since, or that no scan will read, are deleted first. */
export async function waitingChanges(db: Db, workspaceId: string): Promise<Waiting[]> {
  await db.$executeRaw`
    DELETE FROM "CloudChange" c USING "Workspace" w
    WHERE w.id = ${workspaceId} AND c."workspaceId" = w.id
      AND (w.paused OR (c."receivedAt" < w."lastValidScanAt" AND w."lastValidScanAt" <= now()))`;
  return db.$queryRaw`
    SELECT kind, min("receivedAt") AS oldest, max("receivedAt") AS newest
    FROM "CloudChange" WHERE "workspaceId" = ${workspaceId} GROUP BY kind`;
}

export async function readChanges(db: Db, workspaceId: string, kinds: ChangeKind[]): Promise<Change[]> {
  const rows = await db.$queryRaw<Change[]>`
    SELECT id, "workspaceId", kind, ids, call, at FROM "CloudChange"
    WHERE "workspaceId" = ${workspaceId} AND kind = ANY(${kinds}::text[]) ORDER BY id`;
  return rows.map(jsonColumns({ call: storedOutline }));
}

export async function dropChanges(db: Db, workspaceId: string): Promise<void> {
  await db.cloudChange.deleteMany({ where: { workspaceId } });
}

export async function deleteChanges(db: Db, changes: Change[]): Promise<void> {
  await db.$executeRaw`DELETE FROM "CloudChange" WHERE id = ANY(${changes.map(({ id }) => id)}::bigint[])`;
}

/** Returns those of `ids` that were not seen before. */
export async function markSeen(db: Db, ids: string[]): Promise<Set<string>> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    INSERT INTO "SeenEvent" SELECT id, now() FROM unnest(${unique(ids)}::text[]) id ORDER BY id
    ON CONFLICT DO NOTHING RETURNING id`;
  return new Set(rows.map(({ id }) => id));
}

/** Adds to a stored scan what it followed. The lag is null where it opened and changed nothing. */
export async function saveScanCause(
  db: Db,
  scan: { workspaceId: string; startedAt: Date },
  data: { startedBy: string; findingLagMs: number | null },
): Promise<void> {
  await db.scan.updateMany({ where: scan, data });
}
