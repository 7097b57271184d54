import { LRUCache } from 'lru-cache';
import { triageAnomaly } from '#features/anomalies/queries';
import { recordAudit } from '#features/audit/store';
import { triageFindings } from '#features/findings/triage.store';
import { requestFix } from '#features/fixes/store';
import type { JobContext } from '#features/scheduling/context.job';
import { requestScans } from '#features/scheduling/requests.store';
import type { SlackBot } from '#notify/slack-bot';
import type { Click } from '#notify/slack-socket';
import { UserError } from '#util/errors';
import { redraw } from './messages.job.ts';
import {
  Action,
  isOver,
  isSnoozed,
  mayAskForFix,
  peopleOf,
  type MessageState,
  type OpenItem,
} from './panel.ts';
import { inTurn, readPosted, readState, updateSlackMessage, type Posted } from './store.ts';

export type ClickContext = Pick<JobContext, 'db' | 'config' | 'dashboardUrl' | 'log'>;

/** Within this, a second request for a scan is the same request. */
const SCAN_PAUSE_MS = 60_000;
const GONE = 'This is no longer open, so nothing was changed.';

const groupMembers = new LRUCache<string, string[]>({ max: 1000, ttl: 60_000 });

interface Clicked extends ClickContext {
  posted: Posted;
  state: MessageState;
  /** The person, as findings show them and as the audit log names them. */
  name: string;
  actor: string;
  now: Date;
}

/** Each acts, or says why there is nothing to do. */
const ACTIONS: Record<Action, (clicked: Clicked) => Promise<string | null>> = {
  async acknowledge(clicked) {
    const { open } = clicked.state;
    const acted = await triage(clicked, (item) => item.acknowledgedBy === null, { acknowledged: true });
    return acted
      ? null
      : `Already acknowledged by ${peopleOf(open.flatMap((item) => item.acknowledgedBy ?? []))}.`;
  },
  async snooze(clicked) {
    const snoozedUntil = new Date(clicked.now.getTime() + clicked.config.slack.snoozeFor).toISOString();
    const acted = await triage(clicked, (item) => !isSnoozed(item, clicked.now), { snoozedUntil });
    return acted ? null : 'Already snoozed.';
  },
  async assign(clicked) {
    const acted = await triage(clicked, (item) => item.assignee !== clicked.name, { assignee: clicked.name });
    return acted ? null : 'Already assigned to you.';
  },
  async scan({ db, posted, state: { scanAsked, workspaceIds }, name, actor, now }) {
    if (scanAsked && Math.abs(now.getTime() - scanAsked.at.getTime()) < SCAN_PAUSE_MS)
      return `${scanAsked.by} has just asked for a scan.`;
    await db.$transaction(async (transaction) => {
      await requestScans(transaction, workspaceIds, { trigger: 'manual' });
      await updateSlackMessage(transaction, posted.row.deliveryId, { scanAskedBy: name, scanAskedAt: now });
      for (const subject of posted.message.workspaces)
        await recordAudit(transaction, { actor, action: 'workspace.scan', subject });
    });
    return null;
  },
  async fix({ db, state, actor }) {
    const findings = state.open.filter(mayAskForFix);
    for (const { id } of findings) await requestFix(db, id, actor);
    return findings.length > 0 ? null : 'A fix has already been asked for.';
  },
};

/** Whether any open item needed the change. */
async function triage(
  { db, state, actor, now }: Clicked,
  needsIt: (item: OpenItem) => boolean,
  change: { acknowledged?: true; snoozedUntil?: string; assignee?: string },
): Promise<boolean> {
  const items = state.open.filter(needsIt);
  const idsOf = (noun: OpenItem['noun']): string[] =>
    items.filter((item) => item.noun === noun).map(({ id }) => id);
  if (idsOf('finding').length > 0) await triageFindings(db, { ids: idsOf('finding'), ...change }, actor, now);
  for (const id of idsOf('anomaly')) await triageAnomaly(db, id, change, actor);
  return items.length > 0;
}

/** Throws where a group cannot be read, unless something else admits the user. */
async function isOperator(userId: string, operators: string[], bot: SlackBot): Promise<boolean> {
  if (operators.includes(userId)) return true;
  let fault: unknown;
  for (const group of operators.filter((id) => id.startsWith('S'))) {
    try {
      if (!groupMembers.has(group)) groupMembers.set(group, await bot.membersOf(group));
      if (groupMembers.get(group)?.includes(userId)) return true;
    } catch (error) {
      fault = error;
    }
  }
  if (fault instanceof Error) throw fault;
  return false;
}

/** Returns what to tell the one who clicked, or null where the message itself shows the result. */
async function act(context: ClickContext, bot: SlackBot, click: Click): Promise<string | null> {
  const { db, config, log } = context;
  const { user } = click;
  if (!(await isOperator(user.id, config.slack.roles.operator, bot))) {
    log.info({ user: user.id, action: click.action }, 'A Slack user who is no operator clicked a button');
    return `Only operators can do this, so nothing was changed. To become one, ask whoever runs Driftline to add your Slack id, ${user.id}, to slack.roles.operator in driftline.yaml.`;
  }
  const action = Action.safeParse(click.action).data;
  const deliveryId = (await readPosted(db, { delivery: { key: click.key } }))?.row.deliveryId;
  if (!action || deliveryId === undefined)
    return 'Driftline no longer knows this message, so nothing was changed.';
  return inTurn(db, deliveryId, async () => {
    const posted = await readPosted(db, { deliveryId });
    if (!posted) return GONE;
    const state = await readState(db, posted.row);
    const person = { name: user.name, actor: `${user.name} (Slack ${user.id})` };
    const answer = isOver(state)
      ? GONE
      : await ACTIONS[action]({ ...context, ...person, posted, state, now: new Date() });
    await redraw(context, deliveryId).catch((error: unknown) =>
      // What was asked is done, and the next round updates the message.
      log.warn(
        { error: error instanceof UserError ? error.message : error },
        'A Slack message was not updated',
      ),
    );
    return answer;
  });
}

export async function answerClick(context: ClickContext, bot: SlackBot, click: Click): Promise<void> {
  const answer = await act(context, bot, click).catch((error: unknown) => {
    context.log.warn({ err: error }, 'A click in Slack failed');
    return `That did not work. ${error instanceof UserError ? error.message : "Driftline's log says why."}`;
  });
  if (answer) await bot.whisper(click, answer);
}
