import pLimit from 'p-limit';
import { lockUntilCommit, type Db } from '#db/database';
import { channelsWithPending, failPending, timeToNextDelivery } from './deliveries.store.ts';
import type { JobContext } from '#features/scheduling/context.job';
import { composeMessages } from './compose.job.ts';
import { followRenames, rerouteOrphans, routeAlerts } from './route.job.ts';
import { sendNext, type Clock } from './send.job.ts';
import { endSnoozes } from './notices.store.ts';

/** Each holds two of the database's connections while it sends. */
const CHANNELS_AT_ONCE = 3;
/** A backlog on one channel keeps new alerts for the others waiting no longer than this. */
const TURN_MS = 10_000;

interface Round {
  clock: Clock;
  /** This process will not come back, so it gathers nothing more and sends all that it can. */
  hurry: boolean;
}

async function prepare({ db, config, signal }: JobContext, { clock, hurry }: Round): Promise<void> {
  const channels = config.notifications;
  const alone = <Result>(work: (transaction: Db) => Promise<Result>): Promise<Result> =>
    db.$transaction(async (transaction) => {
      await lockUntilCommit(transaction, 'notices');
      return work(transaction);
    });

  const route = async (transaction: Db): Promise<boolean> => {
    await followRenames(transaction, channels);
    return routeAlerts(transaction, channels, clock());
  };
  while (await alone(route)) signal.throwIfAborted();
  await alone(async (transaction) => {
    const occasion = {
      now: clock(),
      timezone: config.defaults.timezone ?? 'UTC',
      hurry,
      tracing: config.attribution.enabled,
      slackGroups: config.slack.teams,
    };
    await endSnoozes(transaction, occasion.now);
    for (const channel of channels) await composeMessages(transaction, channel, occasion);
    if (!hurry) await rerouteOrphans(transaction, channels);
  });
}

async function send(context: JobContext, { clock, hurry }: Round): Promise<void> {
  const { db, config, signal } = context;
  await pLimit(CHANNELS_AT_ONCE).map(await channelsWithPending(db), async (name) => {
    const channel = config.notifications.find((configured) => configured.name === name);
    if (!channel) {
      if (!hurry) await failPending(db, name, 'The configuration no longer has a channel of this name.');
      return;
    }
    const end = hurry ? Infinity : performance.now() + TURN_MS;
    let more = true;
    while (more && !signal.aborted && performance.now() < end) more = await sendNext(context, channel, clock);
  });
}

export async function deliverRound(context: JobContext, round: Round): Promise<void> {
  if (context.config.notifications.length > 0) await prepare(context, round);
  await send(context, round);
}

/** The daemon's job: routes the outbox, makes messages of what is ready, and sends what is due. */
export function deliver(context: JobContext): Promise<void> {
  return deliverRound(context, { clock: () => new Date(), hurry: false });
}

/** The same, with how soon it should run again. */
export async function deliverAndWait(context: JobContext): Promise<number | null> {
  await deliver(context);
  return timeToNextDelivery(context.db, new Date());
}

/** For the end of a command. What fails stays in the outbox, for the next command or the daemon. */
export function deliverNow(context: JobContext): Promise<void> {
  return deliverRound(context, { clock: () => new Date(), hurry: true });
}
