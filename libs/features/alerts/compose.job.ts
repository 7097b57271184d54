import type { Channel } from '#config/sections/notifications';
import { writeMessage } from './message.ts';
import { afterTelling, type Notice } from './notice.ts';
import { RECENT_MS, planMessages } from './plan.ts';
import { lowestAudible } from './quiet-hours.ts';
import { decisionOn, withAttribution, type Relevance } from './relevance.ts';
import { groupBy } from '#util/collections';
import { saveSlackMessage } from '#features/slack/store';
import { hasThreads } from '#notify/registry';
import { relevanceOf, sweepReachedAt, workspacesOf } from './facts.queries.ts';
import type { Db } from '#db/database';
import { createDelivery, recentMessages } from './deliveries.store.ts';
import { announce } from '#db/live';
import { noticesBeside, noticesWithNews, queueReminders, replaceNotices } from './notices.store.ts';

export interface Occasion {
  now: Date;
  /** For quiet hours that name none. */
  timezone: string;
  hurry: boolean;
  /** Whether the cloud's audit trail is asked who made a change. */
  tracing: boolean;
  /** The Slack user group of each team that has one. */
  slackGroups: Record<string, string>;
}

/** Leaves out what has ended with no alert, as an old anomaly does. */
async function remainderOf(transaction: Db, ended: Notice[], now: Date): Promise<Notice[]> {
  const beside = await noticesBeside(transaction, ended);
  const relevances = await relevanceOf(
    transaction,
    beside.map(({ alert }) => alert),
    now,
  );
  return beside.filter(({ alert }) => !relevances.get(alert.record ?? alert.subject)?.moot);
}

/** Turns the news that is ready for one channel into deliveries. */
export async function composeMessages(transaction: Db, channel: Channel, occasion: Occasion): Promise<void> {
  const { now, timezone, hurry, tracing } = occasion;
  if (channel.remindAfter) await queueReminders(transaction, channel.name, channel.remindAfter, now);
  const lowestRank = lowestAudible(channel.quietHours, timezone, now);
  const notices = await noticesWithNews(transaction, channel.name, lowestRank);
  if (notices.length === 0) return;

  const alerts = notices.map(({ alert }) => alert);
  const workspaces = await workspacesOf(transaction, alerts);
  const relevances = await relevanceOf(transaction, alerts, now);
  const standingOf = ({ alert }: Notice): Relevance | undefined =>
    relevances.get(alert.record ?? alert.subject);
  const verdicts = groupBy(notices, (notice) => {
    const ids = notice.alert.workspaceIds;
    const inFleet = ids.length === 0 || ids.some((id) => !workspaces.get(id)?.removed);
    return decisionOn(notice, standingOf(notice), inFleet, now);
  });
  const skipped = verdicts.get('skip') ?? [];
  const done = [...skipped, ...(verdicts.get('forget') ?? [])];
  const kept: Notice[] = skipped.map((notice) => ({ ...notice, news: null, newsAt: null, toldAt: now }));

  const planned = planMessages(verdicts.get('tell') ?? [], {
    now,
    hurry,
    threaded: hasThreads(channel),
    untraced: new Set(
      notices.flatMap((notice) => (tracing && standingOf(notice)?.untraced ? notice.subject : [])),
    ),
    prompt: new Set(notices.flatMap((notice) => (standingOf(notice)?.prompt ? notice.subject : []))),
    sweepReachedAt: await sweepReachedAt(transaction, now),
    recent: await recentMessages(transaction, channel.name, new Date(now.getTime() - RECENT_MS)),
  });
  for (const plan of planned) {
    const attributed = plan.notices.map((notice) => withAttribution(notice, standingOf(notice)));
    const stillOpen = plan.news === 'resolved' ? await remainderOf(transaction, plan.notices, now) : [];
    const places = await workspacesOf(
      transaction,
      [...plan.notices, ...stillOpen].map(({ alert }) => alert),
    );
    const message = writeMessage({ ...plan, notices: attributed }, { workspaces: places, stillOpen });
    const id = await createDelivery(
      transaction,
      { channel: channel.name, message, threadId: plan.threadId },
      now,
    );
    const about = { deliveryId: id, channel, message, alerts: plan.notices.map(({ alert }) => alert) };
    await saveSlackMessage(transaction, about, occasion.slackGroups);
    const told = plan.notices.flatMap((notice) => afterTelling(notice, id, now) ?? []);
    await replaceNotices(transaction, plan.notices, told);
  }
  await replaceNotices(transaction, done, kept);
  if (planned.length > 0) await announce(transaction, 'deliveries');
}
