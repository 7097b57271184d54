import type { Config } from '#config/schema';
import type { Channel } from '#config/sections/notifications';
import type { Db } from '#db/database';
import type { JobContext } from '#features/scheduling/context.job';
import { SendError, type Envelope, type Sent } from '#notify/sender';
import { slackBot, type SlackBot } from '#notify/slack-bot';
import { sha256 } from '#util/digest';
import { isOver, panelOf, type Panel } from './panel.ts';
import { followedMessages, inTurn, readPosted, readState, readStates, updateSlackMessage } from './store.ts';

/** Slack allows about 50 updates a minute, and clicks need some of them. */
const UPDATES_A_ROUND = 3;
export const ROUND_MS = 5000;

const digestOf = (panel: Panel): string => sha256(JSON.stringify(panel));

export function hasButtons({ slack }: Channel): boolean {
  return slack !== undefined && 'token' in slack && slack.appToken !== undefined;
}

function botOf(config: Config, channel: string): SlackBot | undefined {
  const { slack } = config.notifications.find(({ name }) => name === channel) ?? {};
  return slack && 'token' in slack ? slackBot(slack) : undefined;
}

/** Sends a delivery with the mentions and buttons that it has in Slack, and notes what was shown. */
export async function sendWithPanel(
  db: Db,
  channel: Channel,
  deliveryId: bigint,
  send: (extras: Pick<Envelope, 'mentions' | 'panel'>) => Promise<Sent>,
): Promise<Sent> {
  const posted = channel.slack && (await readPosted(db, { deliveryId }));
  if (!posted) return send({});
  const { row } = posted;
  const actsOnNothing = row.workspaceIds.length + row.anomalyIds.length === 0;
  if (!hasButtons(channel) || actsOnNothing) return send({ mentions: row.mentions });
  const panel = panelOf(await readState(db, row), new Date());
  const sent = await send({ mentions: row.mentions, panel });
  await updateSlackMessage(db, deliveryId, { conversation: sent.conversation, shown: digestOf(panel) });
  return sent;
}

/** Makes one message show how things stand. Call it in the message's turn. */
export async function redraw(
  { db, config, dashboardUrl }: Pick<JobContext, 'db' | 'config' | 'dashboardUrl'>,
  deliveryId: bigint,
): Promise<void> {
  const posted = await readPosted(db, { deliveryId });
  if (!posted?.ts || !posted.row.conversation) return;
  const { conversation, mentions, shown } = posted.row;
  const state = await readState(db, posted.row);
  const panel = panelOf(state, new Date());
  let next = isOver(state) ? null : digestOf(panel);
  try {
    const content = { key: posted.key, message: posted.message, dashboardUrl, mentions, panel };
    if (digestOf(panel) !== shown)
      await botOf(config, posted.channel)?.update(conversation, posted.ts, content);
  } catch (error) {
    // Someone has deleted the message, or it is too old to edit.
    if (!(error instanceof SendError && error.rejected)) throw error;
    next = null;
  }
  await updateSlackMessage(db, deliveryId, { shown: next });
}

/** The daemon's job: brings messages into line with what was triaged elsewhere, or has ended. Returns when to go on. */
export async function followSlackMessages(context: JobContext): Promise<number | null> {
  const { db, config, log } = context;
  const channels = config.notifications.filter(hasButtons).map(({ name }) => name);
  if (channels.length === 0) return null;
  const now = new Date();
  const rows = await followedMessages(db, channels, now);
  const stateOf = await readStates(db, rows);
  const stale = rows.filter(
    (row) => isOver(stateOf(row)) || digestOf(panelOf(stateOf(row), now)) !== row.shown,
  );
  for (const { deliveryId } of stale.slice(0, UPDATES_A_ROUND)) {
    try {
      await inTurn(db, deliveryId, () => redraw(context, deliveryId));
    } catch (error) {
      if (!(error instanceof SendError)) throw error;
      log.warn({ error: error.message }, 'A Slack message was not updated');
      if (error.retryAfterMs !== null) return error.retryAfterMs;
    }
  }
  return stale.length > UPDATES_A_ROUND ? ROUND_MS : null;
}
