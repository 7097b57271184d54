import { z } from 'zod';
import { inAccount } from '#features/scheduling/context.job';
import { accountTasks, type TaskKind } from '#features/scheduling/kind.task';
import { unique } from '#util/collections';
import { lookUpVersions } from './look-up.job.ts';
import { dueForLookup } from './surveys.store.ts';

export const lookUpTask: TaskKind = {
  name: 'look-up',
  data: z.null(),
  async due({ db, config }) {
    const due = await dueForLookup(db, new Date(Date.now() - config.providers.canary.every));
    return accountTasks('look-up', unique(due.map(({ account }) => account)));
  },
  async run(context, { account }) {
    for (const problem of (await lookUpVersions(inAccount(context, account))).problems)
      context.log.warn(problem);
  },
};
