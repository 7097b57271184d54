import { z } from 'zod';
import { Trigger } from '#contracts/scan';
import type { Db } from '#db/database';
import { SUSPECT_LOSSES } from './assign.ts';
import { PRIORITY } from './kind.task.ts';
import { requestTasks } from './tasks.store.ts';

export const ScanRequest = z.object({
  trigger: Trigger,
  full: z.boolean().default(false),
  slot: z.object({ at: z.number(), from: z.number() }).optional(),
});
export type ScanRequest = z.infer<typeof ScanRequest>;

export type ScanRequestOptions = z.input<typeof ScanRequest>;

export function priorityOf(trigger: Trigger): number {
  if (trigger === 'manual') return PRIORITY.asked;
  return trigger === 'schedule' ? PRIORITY.routine : PRIORITY.changed;
}

/** A paused workspace is scanned only by hand. A scan's key is its workspace's id. */
export async function requestScans(db: Db, ids: string[], request: ScanRequestOptions): Promise<void> {
  const data = ScanRequest.parse(request);
  const delayMs = data.slot && Math.max(0, data.slot.at - Date.now());
  const byHand = data.trigger === 'manual';
  const workspaces = await db.$queryRaw<
    { id: string; account: string | null; failing: boolean; lost: boolean }[]
  >`
    SELECT id, account, status = 'unknown' AND "lastScanAt" IS NOT NULL AS failing, reason = 'scan-lost' AS lost
    FROM "Workspace" WHERE id = ANY(${ids}) AND "removedAt" IS NULL AND (${byHand} OR NOT paused)
      -- Turns that no worker takes must not pile up in one task.
      AND NOT (${data.slot !== undefined} AND EXISTS (
        SELECT FROM "Task" WHERE kind = 'scan' AND key = id AND "notBefore" <= now() AND requests @> '[{"slot": {}}]'))`;
  await requestTasks(
    db,
    workspaces.map(({ id, account, failing, lost }) => ({
      ...{ kind: 'scan', key: id, workspaceId: id, account, data, delayMs },
      lane: failing && !byHand ? 'background' : 'engine',
      priority: priorityOf(data.trigger),
      // A scan that has killed workers before gets one try at each turn, not three.
      losses: lost ? SUSPECT_LOSSES : 0,
    })),
  );
}
