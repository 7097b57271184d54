import { attributionTask } from '#features/attribution/attribute.task';
import { inventoryTask } from '#features/inventory/list.task';
import { changesTask } from '#features/events/changes.task';
import { trailTask } from '#features/events/trail.task';
import { fixTask } from '#features/fixes/fix.task';
import { releaseTask } from '#features/locks/release.task';
import { lockWatchTask } from '#features/locks/watch.task';
import { canaryTask } from '#features/providers/canaries/run.task';
import { recoveryTask } from '#features/providers/shifts/recovery.task';
import { lookUpTask } from '#features/providers/versions/look-up.task';
import { scanTask } from '#features/scans/scan.task';
import type { TaskKind } from './kind.task.ts';
import { pushTask } from './push.task.ts';
import { sourceTask } from './source.task.ts';

/** Every kind of task. */
export const TASK_KINDS: TaskKind<unknown>[] = [
  attributionTask,
  canaryTask,
  inventoryTask,
  changesTask,
  fixTask,
  lockWatchTask,
  lookUpTask,
  pushTask,
  recoveryTask,
  releaseTask,
  scanTask,
  sourceTask,
  trailTask,
];
