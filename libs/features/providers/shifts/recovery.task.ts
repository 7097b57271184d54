import { uniqBy } from 'es-toolkit';
import { z } from 'zod';
import type { Workspace } from '#config/workspace';
import type { RecoveryCheck } from '#contracts/shift';
import { checkRecovery } from './recovery.ts';
import { versionsOf } from '../versions/spans.ts';
import { planExperiment } from '#scanning/experiments/experiment';
import type { PreviousScan } from '#scanning/outcome';
import { runsRemotely } from '#scanning/experiments/remote';
import { lockFileChange } from '#scanning/experiments/lock-file-trial';
import { sumUpCanaries } from '../canaries/store.ts';
import { storable } from '#db/storable';
import { dueRecoveries, saveRecovery, type DueRecovery } from './recoveries.store.ts';
import { previousScan } from '#features/scans/store';
import { sumUpShifts } from './store.ts';
import { readSurvey } from '../versions/surveys.store.ts';
import type { JobContext } from '#features/scheduling/context.job';
import { PRIORITY, type TaskKind } from '#features/scheduling/kind.task';
import { GIVEN_UP } from '#features/scheduling/retry';
import { UserError } from '#util/errors';
import { historySince } from '#scanning/history';

async function runChecks(
  context: JobContext,
  workspace: Workspace,
  { snapshot, openFindings }: PreviousScan,
  { before }: DueRecovery,
): Promise<RecoveryCheck[]> {
  // HCP runs init itself, so its last plan is all there is to check.
  if (runsRemotely(workspace)) {
    const checks = checkRecovery(before, { ...snapshot, findings: openFindings, lockFileChange: null });
    return checks.filter(({ check }) => check !== 'lock-file-untouched');
  }
  const versions = versionsOf(snapshot.providers);
  const history = historySince({ snapshot, openFindings });
  const experiment = { versions, refresh: true, history, remembered: snapshot.providers };
  const { result, snapshot: now } = await planExperiment(workspace, experiment, context);
  if (!now) return [{ check: 'plan-empty', passed: false, detail: `The plan failed: ${result.message}` }];
  const change = await lockFileChange(workspace, context, now, await readSurvey(context.db, workspace.id));
  return checkRecovery(before, { ...now, findings: result.findings, lockFileChange: change });
}

/** Checks a workspace that has left or shut out a harmful version, with a plan and an init of its own. */
export const recoveryTask: TaskKind = {
  name: 'recovery',
  data: z.null(),
  due: async ({ db }) =>
    uniqBy(await dueRecoveries(db), (due) => due.workspaceId).map(({ workspaceId, account }) => ({
      ...{ kind: 'recovery', key: `recovery:${workspaceId}`, workspaceId, account },
      lane: 'background',
      priority: PRIORITY.routine,
    })),
  async run(context, { workspaceId }) {
    const { db } = context;
    const workspace = context.workspaces.get(workspaceId ?? '');
    const previous = workspace && (await previousScan(db, workspace.id));
    if (!workspace || !previous)
      throw new UserError('A recovery cannot be checked, because its workspace cannot be read.');
    for (const due of await dueRecoveries(db, workspace.id)) {
      const checks = await runChecks(context, workspace, previous, due);
      context.signal.throwIfAborted();
      await saveRecovery(db, due, storable(checks));
      const sumUp = due.of === 'move' ? sumUpShifts : sumUpCanaries;
      await db.$transaction((transaction) => sumUp(transaction, new Date()));
    }
  },
  async giveUp(db, _, { workspaceId }) {
    for (const due of await dueRecoveries(db, workspaceId ?? ''))
      await saveRecovery(db, due, [{ check: 'plan-empty', passed: false, detail: GIVEN_UP }]);
  },
};
