import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from '#config/sections/notifications';
import { broughtUpToDate, hasEnded, LONGEST_PAUSE_MS, nextAttempt } from './retry.ts';
import { sendWithPanel } from '#features/slack/messages.job';
import { senderFor } from '#notify/registry';
import { SendError } from '#notify/sender';
import {
  asOnlySender,
  laterNews,
  oldestPending,
  updateDelivery,
  type PendingDelivery,
} from './deliveries.store.ts';
import { announce } from '#db/live';
import { UserError } from '#util/errors';
import type { JobContext } from '#features/scheduling/context.job';

export type Clock = () => Date;

/** Another error's message could quote the channel's address. */
function toSendError(error: unknown): SendError {
  if (error instanceof SendError) return error;
  if (error instanceof UserError) return new SendError(error.message);
  const { name, code } = error as NodeJS.ErrnoException;
  return new SendError(`The message could not be sent (${code ?? name}). Check the channel's settings.`);
}

/** Returns how long to pause before the channel's next message. */
async function attempt(
  { db, log, dashboardUrl }: JobContext,
  channel: Channel,
  { id, attempts: earlier, ended, ...pending }: PendingDelivery & { ended: boolean },
  clock: Clock,
): Promise<number> {
  const attempts = earlier + 1;
  // Counted first, so that after a kill the next attempt knows that this one may have arrived.
  await updateDelivery(db, id, { attempts });
  let outcome: Parameters<typeof updateDelivery>[2];
  let pauseMs = 0;
  try {
    const sender = senderFor(channel);
    const { receipt, warning = null } = await sendWithPanel(db, channel, id, (extras) =>
      // Nobody is called for what is over.
      sender.send({
        ...pending,
        ...extras,
        ...(ended && { mentions: [] }),
        dashboardUrl,
        isRetry: earlier > 0,
      }),
    );
    outcome = { status: 'sent', sentAt: clock(), receipt, error: warning };
    pauseMs = sender.spacingMs;
  } catch (fault) {
    const error = toSendError(fault);
    const nextAttemptAt = nextAttempt({ attempts, createdAt: pending.createdAt }, error, clock());
    outcome = {
      error: error.message,
      ...(nextAttemptAt ? { nextAttemptAt } : { status: 'failed', nextAttemptAt: clock() }),
    };
    log.warn({ channel: channel.name, attempts, error: error.message }, 'A message was not delivered');
  }
  await updateDelivery(db, id, outcome);
  await announce(db, 'deliveries');
  return pauseMs;
}

async function drop({ db }: JobContext, { id }: PendingDelivery): Promise<void> {
  await updateDelivery(db, id, { status: 'dropped', error: 'Not sent: later messages have replaced it.' });
  await announce(db, 'deliveries');
}

/** Sends the channel's oldest message if it is due. Returns whether it tried. */
export function sendNext(context: JobContext, channel: Channel, clock: Clock): Promise<boolean> {
  return asOnlySender(context.db, channel.name, async () => {
    const pending = await oldestPending(context.db, channel.name);
    if (!pending) return false;
    const waitMs = pending.nextAttemptAt.getTime() - clock().getTime();
    // A longer wait than we ever ask for means that the clock was set back.
    if (waitMs > 0 && waitMs <= LONGEST_PAUSE_MS) return false;
    const later = pending.report ? [] : await laterNews(context.db, channel.name, pending);
    const message = broughtUpToDate(pending.message, later);
    const ended = hasEnded(pending.message, later);
    if (message) await sleep(await attempt(context, channel, { ...pending, message, ended }, clock));
    else await drop(context, pending);
    return true;
  });
}
