import type { Channel } from '#config/sections/notifications';
import type { SlackSettings } from '#config/sections/slack';
import type { Alert } from '#contracts/alert';
import { lockUntilCommit, type Database, type Db } from '#db/database';
import type { Prisma, SlackMessage } from '#db/generated/client';
import { storedJson } from '#db/stored-json';
import { MAX_LISTED, Message } from '#features/alerts/message';
import { unique } from '#util/collections';
import type { MessageState, OpenItem } from './panel.ts';

const storedMessage = storedJson('message', Message);

/** Older messages are updated only when someone clicks them. */
const FOLLOWED_MS = 14 * 24 * 3_600_000;

export interface NewSlackMessage {
  deliveryId: bigint;
  channel: Channel;
  message: Message;
  alerts: Alert[];
}

/** Notes what a delivery to Slack is about, and whom it mentions. */
export async function saveSlackMessage(
  db: Db,
  { deliveryId, channel, message, alerts }: NewSlackMessage,
  groups: SlackSettings['teams'],
): Promise<void> {
  if (!channel.slack || message.news === 'resolved') return;
  const idsOf = (noun: string): bigint[] =>
    unique(alerts.map(({ subject, record = subject }) => record))
      .filter((record) => record.startsWith(noun))
      .map((record) => BigInt(record.slice(noun.length)));
  const workspacesOf = (some: Alert[]): string[] => unique(some.flatMap(({ workspaceIds }) => workspaceIds));
  // An update calls people only if it is what made the alert critical.
  const critical =
    message.news === 'worsened' && !message.escalated
      ? []
      : alerts.filter(({ severity }) => severity === 'critical');
  const teams = Object.keys(groups).filter((team) => channel.match.team?.includes(team) ?? true);
  const called = await db.workspace.groupBy({
    by: ['team'],
    where: { id: { in: workspacesOf(critical) }, team: { in: teams } },
    orderBy: { team: 'asc' },
  });
  await db.slackMessage.create({
    data: {
      deliveryId,
      findingIds: idsOf('finding:'),
      anomalyIds: idsOf('anomaly:'),
      workspaceIds: workspacesOf(alerts),
      mentions: unique(called.flatMap(({ team }) => groups[team ?? ''] ?? [])),
    },
  });
}

export interface Posted {
  row: SlackMessage;
  /** The name of the configured channel. */
  channel: string;
  key: string;
  /** Slack's id of the message, once it is sent. */
  ts: string | null;
  message: Message;
}

export async function readPosted(db: Db, where: Prisma.SlackMessageWhereInput): Promise<Posted | null> {
  const found = await db.slackMessage.findFirst({ where, include: { delivery: true } });
  if (!found) return null;
  const { delivery, ...row } = found;
  const { channel, key, receipt, message } = delivery;
  return { row, channel, key, ts: receipt, message: storedMessage.read(message) };
}

/** The messages whose buttons and notes may yet change, the newest first. */
export function followedMessages(db: Db, channels: string[], now: Date): Promise<SlackMessage[]> {
  const delivery = { channel: { in: channels }, createdAt: { gt: new Date(now.getTime() - FOLLOWED_MS) } };
  return db.slackMessage.findMany({
    where: { shown: { not: null }, delivery },
    orderBy: { deliveryId: 'desc' },
  });
}

export async function updateSlackMessage(
  db: Db,
  deliveryId: bigint,
  data: Prisma.SlackMessageUpdateManyMutationInput,
): Promise<void> {
  await db.slackMessage.updateMany({ where: { deliveryId }, data });
}

/** Reads what all of `rows` are about at once, and gives the state of any of them. */
export async function readStates(db: Db, rows: SlackMessage[]): Promise<(row: SlackMessage) => MessageState> {
  const items = await db.$queryRaw<OpenItem[]>`
    SELECT 'finding' AS noun, f.id::text, f."acknowledgedBy", f.assignee, f."snoozedUntil", coalesce(x.state, 'none') AS fix
    FROM "Finding" f JOIN "Workspace" w ON w.id = f."workspaceId" LEFT JOIN "Fix" x ON x."findingId" = f.id
    WHERE f.id = ANY(${rows.flatMap((row) => row.findingIds.map(String))}::bigint[])
      AND f."resolvedAt" IS NULL AND f.actionable AND w."removedAt" IS NULL
    UNION ALL
    SELECT 'anomaly', id::text, "acknowledgedBy", assignee, "snoozedUntil", NULL FROM "Anomaly"
    WHERE id = ANY(${rows.flatMap((row) => row.anomalyIds.map(String))}::bigint[]) AND "resolvedAt" IS NULL`;
  const present = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Workspace"
    WHERE id = ANY(${unique(rows.flatMap((row) => row.workspaceIds))}::text[]) AND "removedAt" IS NULL`;
  const deliveries = await db.$queryRaw<{ id: bigint; kind: string; resolved: boolean }[]>`
    -- A message lists only so many subjects, and a pin's alert has no resolution.
    SELECT id, kind, kind NOT IN ('drift', 'anomaly', 'canary') AND jsonb_array_length(message->'subjects') < ${MAX_LISTED}
      AND NOT EXISTS (
        SELECT FROM "Notice" n WHERE n.channel = d.channel AND n.alert->>'transition' <> 'resolved'
          AND n.subject IN (SELECT jsonb_array_elements_text(d.message->'subjects'))) AS resolved
    FROM "Delivery" d WHERE id = ANY(${rows.map(({ deliveryId }) => String(deliveryId))}::bigint[])`;
  const byId = new Map(deliveries.map((delivery) => [delivery.id, delivery]));
  const open = new Map(items.map((item) => [`${item.noun} ${item.id}`, item]));
  const inFleet = new Set(present.map(({ id }) => id));
  return ({ deliveryId, findingIds, anomalyIds, workspaceIds, scanAskedBy, scanAskedAt }) => {
    const keys = [...findingIds.map((id) => `finding ${id}`), ...anomalyIds.map((id) => `anomaly ${id}`)];
    return {
      kind: byId.get(deliveryId)?.kind ?? '',
      resolved: byId.get(deliveryId)?.resolved ?? false,
      told: keys.length,
      open: keys.flatMap((key) => open.get(key) ?? []),
      workspaceIds: workspaceIds.filter((id) => inFleet.has(id)),
      scanAsked: scanAskedBy && scanAskedAt ? { by: scanAskedBy, at: scanAskedAt } : null,
    };
  };
}

export async function readState(db: Db, row: SlackMessage): Promise<MessageState> {
  return (await readStates(db, [row]))(row);
}

/** Slack may hand two clicks to two workers. They take turns, so that the second sees what the first did. */
export function inTurn<Value>(db: Database, deliveryId: bigint, work: () => Promise<Value>): Promise<Value> {
  return db.$transaction(async (transaction) => {
    await lockUntilCommit(transaction, `slack ${deliveryId}`);
    return work();
  });
}
