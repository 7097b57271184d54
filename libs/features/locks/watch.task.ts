import { z } from 'zod';
import { inAccount, type JobContext } from '#features/scheduling/context.job';
import { accountTasks, type TaskKind } from '#features/scheduling/kind.task';
import { accountsInFleet } from '#features/workspaces/store';
import { ensureTasks } from '#features/scheduling/tasks.store';
import { watchLocks } from './watch.job.ts';

export const lockWatchTask: TaskKind = {
  name: 'lock-watch',
  data: z.null(),
  run: (context, { account }) => watchLocks(inAccount(context, account)),
};

export async function askForLockWatch({ db }: JobContext): Promise<void> {
  await ensureTasks(db, accountTasks(lockWatchTask.name, await accountsInFleet(db)));
}
