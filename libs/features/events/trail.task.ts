import { z } from 'zod';
import type { Config } from '#config/schema';
import type { Db } from '#db/database';
import type { JobContext } from '#features/scheduling/context.job';
import { accountTasks, type Lease, type TaskKind } from '#features/scheduling/kind.task';
import { requestTasks } from '#features/scheduling/tasks.store';
import { groupBy, unique } from '#util/collections';
import { problemOf, sessionOf } from './account.job.ts';
import { takeMessages } from './intake.job.ts';
import { awsRegionsInUse } from './queries.ts';
import { trailSource } from './source.ts';
import { saveAnswer, saveProblem } from './sources.store.ts';

/** CloudTrail lists a call some minutes after it was made, so each poll looks this far back. */
const LOOK_BACK_MS = 20 * 60_000;

export interface PolledAccount {
  account: string | null;
  regions: string[];
  everyMs: number;
}

/** Asks one account's CloudTrail for its recent writes, in each region where the fleet has objects. */
export const trailTask: TaskKind = {
  name: 'cloudtrail',
  data: z.null(),
  due: async ({ db, config }) =>
    accountTasks(
      'cloudtrail',
      (await polledAccounts(db, config)).map(({ account }) => account),
    ),
  run: poll,
};

export async function polledAccounts(db: Db, config: Config): Promise<PolledAccount[]> {
  const settings = config.events.flatMap(({ cloudTrail }) => cloudTrail ?? []);
  if (settings.length === 0) return [];
  const { trailRegion } = await import('#cloud/aws/audit-trail');
  return [...groupBy(await awsRegionsInUse(db), ({ account }) => account)].flatMap(([account, places]) => {
    const own = settings.find((one) => one.account === account) ?? settings.find((one) => !one.account);
    const anyRegion = places.find(({ region }) => region)?.region ?? '';
    const globalRegion = trailRegion('aws_iam_role', anyRegion);
    const regions = unique(
      places.map(({ region, service }) => trailRegion(`aws_${service}_`, region ?? globalRegion)),
    );
    return own ? { account, regions, everyMs: own.every } : [];
  });
}

async function poll(context: JobContext, lease: Lease): Promise<void> {
  const all = await polledAccounts(context.db, context.config);
  const polled = all.find(({ account }) => (account ?? '') === lease.account);
  if (!polled) return;
  await Promise.all(polled.regions.map((region) => pollRegion(context, polled, region)));
  await requestTasks(context.db, [{ ...lease, losses: 0, delayMs: polled.everyMs }]);
}

async function pollRegion(
  context: JobContext,
  { account, everyMs }: PolledAccount,
  region: string,
): Promise<void> {
  const { db, config, signal } = context;
  const { AuditTrail } = await import('#cloud/aws/audit-trail');
  const source = trailSource(account, region);
  try {
    const trail = new AuditTrail(await sessionOf(config, account), region, signal);
    const { calls } = await trail.allWrites({
      from: new Date(Date.now() - everyMs - LOOK_BACK_MS),
      to: new Date(),
    });
    await takeMessages(
      context,
      source,
      calls.map((call) => ({ ...call, region })),
    );
    await saveAnswer(db, source);
  } catch (error) {
    signal.throwIfAborted();
    await saveProblem(db, source, problemOf(error, 'cloudtrail:LookupEvents'));
  }
}
