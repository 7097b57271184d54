import { unique } from '#util/collections';
import { deliver } from '#features/alerts/jobs';
import { LockReader } from '#features/locks/read.job';
import { recordReadings } from '#features/locks/record.job';
import { runScan } from '#features/scans/scan.job';
import type { JobContext } from '#features/scheduling/context.job';
import type { Lease, TaskKind } from '#features/scheduling/kind.task';
import { requestTasks } from '#features/scheduling/tasks.store';
import {
  CHANGES_TASK,
  ChangesRequest,
  dropChanges,
  readChanges,
  waitingChanges,
  type Change,
} from './changes.store.ts';
import { circumstancesOf } from './queries.ts';
import { settleChanges } from './settle.job.ts';
import { LOOK_AGAIN_MS, waitFor } from './timing.ts';

/** Scans a workspace for the changes that are due, and asks for itself again for those that are not. */
export const changesTask: TaskKind<ChangesRequest> = {
  name: CHANGES_TASK,
  data: ChangesRequest,
  // What was applied may have been merged a moment before.
  freshSource: ({ requests }, source) => (requests.some(({ afterApply }) => afterApply) ? source : null),
  run: scanWhenDue,
  giveUp: (db, _context, { key }) => dropChanges(db, key),
};

async function scanWhenDue(context: JobContext, lease: Lease<ChangesRequest>): Promise<void> {
  const { db } = context;
  const workspaceId = lease.key;
  const comeBack = (delayMs: number): Promise<void> =>
    requestTasks(db, [{ ...lease, requests: [{ afterApply: false }], attempt: 0, losses: 0, delayMs }]);

  const waiting = await waitingChanges(db, workspaceId);
  if (waiting.length === 0) return;
  let circumstances = await circumstancesOf(db, workspaceId);
  if (!circumstances.stormAt && (circumstances.locked || waiting.some(({ kind }) => kind === 'apply'))) {
    await lookAtLock(context, workspaceId);
    circumstances = await circumstancesOf(db, workspaceId);
  }
  if (circumstances.locked) return comeBack(LOOK_AGAIN_MS);

  const timed = waiting.map((one) => ({ kind: one.kind, waitMs: waitFor(one, circumstances) }));
  const due = timed.filter(({ waitMs }) => waitMs === 0).map(({ kind }) => kind);
  const waits = timed.map(({ waitMs }) => waitMs).filter((waitMs) => waitMs > 0);
  if (waits.length > 0) await comeBack(Math.min(...waits));
  const changes = await readChanges(db, workspaceId, due);
  if (changes.length > 0) await scan(context, lease, changes, circumstances.unknown);
}

/** Where it finds that an apply has ended, that is one more change. */
async function lookAtLock(context: JobContext, workspaceId: string): Promise<void> {
  const workspace = context.workspaces.get(workspaceId);
  if (workspace) await recordReadings(context, [await new LockReader(context).look(workspace)]);
}

async function scan(context: JobContext, lease: Lease, changes: Change[], unknown: boolean): Promise<void> {
  const whole = unknown || changes.some(({ ids }) => ids.length === 0);
  const { result } = await runScan(context, {
    ...lease,
    workspaceId: lease.key,
    trigger: changes.some(({ kind }) => kind === 'state') ? 'apply' : 'event',
    full: false,
    only: whole ? undefined : unique(changes.flatMap(({ ids }) => ids)),
    onRecorded: (db, outcome, willRetry) => settleChanges(db, context, { changes, outcome, willRetry }),
  });
  if (!result) return;
  const { name, status, reason, via } = result;
  context.log.info({ workspace: name, status, reason, via }, 'Scanned after a change');
  await deliver(context);
}
