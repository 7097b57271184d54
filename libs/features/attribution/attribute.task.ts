import { z } from 'zod';
import { inAccount } from '#features/scheduling/context.job';
import { accountTasks, type TaskKind } from '#features/scheduling/kind.task';
import { attributeChanges } from './jobs.ts';
import { accountsToAttribute } from './store.ts';

export const attributionTask: TaskKind = {
  name: 'attribution',
  data: z.null(),
  due: async ({ db, config }) =>
    config.attribution.enabled ? accountTasks('attribution', await accountsToAttribute(db, new Date())) : [],
  run: (context, { account }) => attributeChanges(inAccount(context, account)),
};
