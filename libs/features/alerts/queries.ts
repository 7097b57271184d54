import type { Channel } from '#config/sections/notifications';
import { type ChannelHealth, Delivery, type DeliveryQuery, type DeliveryStatus } from '#contracts/delivery';
import type { Page } from '#contracts/page';
import { ConflictError, NotFoundError } from '#util/errors';
import { recordAudit } from '#features/audit/store';
import type { Database, Db } from '#db/database';
import type { Delivery as Row } from '#db/generated/client';
import { pageOfTable, rowId } from '#db/paging';
import { asJson } from '#db/as-json';
import { routeMistakes } from './route-check.ts';

function toDelivery(row: Omit<Row, 'message'>): Delivery {
  return Delivery.parse(
    asJson({ ...row, nextAttemptAt: row.status === 'pending' ? row.nextAttemptAt : null }),
  );
}

export function listDeliveries(db: Db, query: DeliveryQuery): Promise<Page<Delivery>> {
  const where = { channel: query.channel, status: { in: query.status } };
  return pageOfTable(db.delivery, query, { where, omit: { message: true } }, toDelivery);
}

export async function channelHealth(db: Db, channels: Channel[]): Promise<ChannelHealth[]> {
  const rows = await db.$queryRaw<
    (Omit<ChannelHealth, 'lastSentAt' | 'failing'> & { lastSentAt: Date | null; lastFailedAt: Date | null })[]
  >`
    SELECT name, type,
      (SELECT count(*)::int FROM "Delivery" WHERE channel = name AND status = 'pending') AS pending,
      (SELECT count(*)::int FROM "Delivery" WHERE channel = name AND status = 'failed') AS failed,
      (SELECT error FROM "Delivery" WHERE channel = name AND status = 'pending' ORDER BY id LIMIT 1) AS error,
      (SELECT max("nextAttemptAt") FROM "Delivery" WHERE channel = name AND status = 'failed') AS "lastFailedAt",
      (SELECT "sentAt" FROM "Delivery" WHERE channel = name AND status = 'sent' ORDER BY id DESC LIMIT 1) AS "lastSentAt"
    FROM unnest(${channels.map(({ name }) => name)}::text[], ${channels.map(({ type }) => type)}::text[]) AS c(name, type)`;
  return rows.map(({ lastFailedAt, ...row }) =>
    asJson({ ...row, failing: row.error !== null || Number(lastFailedAt) > Number(row.lastSentAt) }),
  );
}

export function retryDelivery(db: Database, id: string, actor: string, now: Date): Promise<Delivery> {
  return changeUnsent(db, id, { actor, action: 'delivery.retry' }, { status: 'pending', nextAttemptAt: now });
}

export function dismissDelivery(db: Database, id: string, actor: string): Promise<Delivery> {
  return changeUnsent(db, id, { actor, action: 'delivery.dismiss' }, { status: 'dropped' });
}

function changeUnsent(
  db: Database,
  id: string,
  entry: { actor: string; action: string },
  data: { status: DeliveryStatus; nextAttemptAt?: Date },
): Promise<Delivery> {
  return db.$transaction(async (transaction) => {
    const where = { id: rowId(id) };
    const [row] = await transaction.delivery.updateManyAndReturn({
      where: { ...where, status: { not: 'sent' } },
      data,
    });
    if (!row) {
      throw (await transaction.delivery.count({ where })) > 0
        ? new ConflictError('This message has been sent.')
        : new NotFoundError(`No delivery has the id "${id}".`);
    }
    await recordAudit(transaction, { ...entry, subject: `delivery:${id}` }, 'deliveries');
    return toDelivery(row);
  });
}

/** For the daemon's list of configuration problems. */
export async function routeProblems(db: Db, channels: Channel[]): Promise<string[]> {
  if (channels.length === 0) return [];
  const fleet = await db.workspace.groupBy({
    by: ['team', 'environment', 'account'],
    where: { removedAt: null },
  });
  return routeMistakes(channels, fleet).map(({ channel, message }) => `Alert channel ${channel}: ${message}`);
}
