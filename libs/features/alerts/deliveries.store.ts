import type { Report } from '#contracts/report';
import { Message } from './message.ts';
import type { Circumstances } from './plan.ts';
import type { Database, Db } from '#db/database';
import type { Prisma } from '#db/generated/client';
import { jsonColumns, storedJson } from '#db/stored-json';
import { storedReportJson } from '#features/reports/store';
import type { LaterNews } from './retry.ts';

const storedMessage = storedJson('message', Message);

export interface NewDelivery {
  channel: string;
  message: Message;
  threadId?: bigint | null;
  reportId?: bigint;
}

export async function createDelivery(
  db: Db,
  { message, ...delivery }: NewDelivery,
  now: Date,
): Promise<bigint> {
  const { kind, title } = message;
  const { id } = await db.delivery.create({
    data: {
      ...delivery,
      kind,
      title,
      message: storedMessage.write(message),
      createdAt: now,
      nextAttemptAt: now,
    },
    select: { id: true },
  });
  return id;
}

export function recentMessages(db: Db, channel: string, since: Date): Promise<Circumstances['recent']> {
  return db.$queryRaw`
    SELECT kind, message->>'news' AS news, (message->'digest')::boolean AS digest,
      message->'workspaces'->>0 AS workspace, "createdAt" AS at
    FROM "Delivery" WHERE channel = ${channel} AND "createdAt" > ${since}`;
}

export async function channelsWithPending(db: Db): Promise<string[]> {
  const rows = await db.delivery.groupBy({ by: ['channel'], where: { status: 'pending' } });
  return rows.map(({ channel }) => channel);
}

/** How long until there may be something to send; null for never. News is looked at less often as it grows older. */
export async function timeToNextDelivery(db: Db, now: Date): Promise<number | null> {
  const [{ next, newsAt }] = await db.$queryRaw<[{ next: Date | null; newsAt: Date | null }]>`
    SELECT (SELECT max("newsAt") FROM "Notice" WHERE news IS NOT NULL) AS "newsAt", least(
      (SELECT min("nextAttemptAt") FROM (SELECT DISTINCT ON (channel) "nextAttemptAt" FROM "Delivery"
                                         WHERE status = 'pending' ORDER BY channel, id) oldest),
      (SELECT min("snoozedUntil") FROM "Finding" WHERE "snoozedUntil" > ${now}),
      (SELECT min("snoozedUntil") FROM "Anomaly" WHERE "snoozedUntil" > ${now} AND "resolvedAt" IS NULL)) AS next`;
  const waits = [...(next ? [+next - +now] : []), ...(newsAt ? [(+now - +newsAt) / 10] : [])];
  return waits.length > 0 ? Math.min(...waits) : null;
}

export interface PendingDelivery {
  id: bigint;
  key: string;
  message: Message;
  report: Report | null;
  replyTo: string | null;
  attempts: number;
  createdAt: Date;
  nextAttemptAt: Date;
}

/** A channel's messages go in order, so its oldest one holds back the rest while it waits. */
export async function oldestPending(db: Db, channel: string): Promise<PendingDelivery | null> {
  const rows = await db.$queryRaw<PendingDelivery[]>`
    SELECT d.id, d.key, d.message, r.report, thread.receipt AS "replyTo", d.attempts, d."createdAt", d."nextAttemptAt"
    FROM "Delivery" d
    LEFT JOIN "Delivery" thread ON thread.id = d."threadId"
    LEFT JOIN "WeeklyReport" r ON r.id = d."reportId"
    WHERE d.status = 'pending' AND d.channel = ${channel} ORDER BY d.id LIMIT 1`;
  return rows.map(jsonColumns({ message: storedMessage, report: storedReportJson }))[0] ?? null;
}

/** The last word on each of a delivery's subjects, among the later messages of its channel. */
export function laterNews(db: Db, channel: string, { id, message }: PendingDelivery): Promise<LaterNews[]> {
  return db.$queryRaw`
    SELECT DISTINCT ON (subject) subject, message->>'news' = 'resolved' AS resolved,
      bool_or(status = 'sent') OVER (PARTITION BY subject) AS overtaken
    FROM "Delivery", jsonb_array_elements_text(message->'subjects') AS subject
    WHERE status IN ('sent', 'pending') AND channel = ${channel} AND id > ${id} AND kind = ${message.kind}
      AND subject = ANY(${message.subjects}::text[])
    ORDER BY subject, id DESC`;
}

export async function updateDelivery(
  db: Db,
  id: bigint,
  data: Prisma.DeliveryUpdateManyMutationInput,
): Promise<void> {
  await db.delivery.updateMany({ where: { id }, data });
}

export async function failPending(db: Db, channel: string, error: string): Promise<void> {
  await db.delivery.updateMany({ where: { channel, status: 'pending' }, data: { status: 'failed', error } });
}

/** Runs `work` unless another process is sending to the channel. The lock ends with a process that is killed. */
export function asOnlySender(db: Database, channel: string, work: () => Promise<boolean>): Promise<boolean> {
  return db.$transaction(async (transaction) => {
    const [lock] = await transaction.$queryRaw<{ held: boolean }[]>`
      SELECT pg_try_advisory_xact_lock(hashtextextended(${`send ${channel}`}, 0)) AS held`;
    return lock?.held === true && work();
  });
}
