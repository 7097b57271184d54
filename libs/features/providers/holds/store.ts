import type { Hold, HoldChange, HoldQuery, NewHold } from '#contracts/hold';
import type { Page } from '#contracts/page';
import { holdAlert } from './holds.ts';
import { ConflictError, NotFoundError, UserError } from '#util/errors';
import { recordAudit } from '#features/audit/store';
import type { Database, Db } from '#db/database';
import type { Hold as Row } from '#db/generated/client';
import { announce } from '#db/live';
import { queueAlerts } from '#features/alerts/outbox.store';
import { pageOfTable, rowId } from '#db/paging';
import { asJson } from '#db/as-json';
import { checkedScope, futureTime, workspacesInScope } from '../scope.queries.ts';

function toHold({ reminded: _, ...row }: Row): Hold {
  return { ...asJson(row), overdue: row.releasedAt === null && row.reconveneAt <= new Date() };
}

export function listHolds(db: Db, query: HoldQuery): Promise<Page<Hold>> {
  const releasedAt = query.status && { active: null, released: { not: null } }[query.status];
  return pageOfTable(db.hold, query, { where: { releasedAt } }, toHold);
}

export async function activeHolds(db: Db): Promise<Hold[]> {
  return (await db.hold.findMany({ where: { releasedAt: null }, orderBy: { id: 'asc' } })).map(toHold);
}

async function tell(db: Db, hold: Hold, transition: 'opened' | 'worsened' | 'resolved'): Promise<void> {
  const workspaceIds = (await workspacesInScope(db, hold)).map(({ id }) => id);
  await queueAlerts(db, [holdAlert(hold, transition, workspaceIds)]);
  await announce(db, 'providers');
}

export function placeHold(database: Database, wanted: NewHold, actor: string): Promise<Hold> {
  return database.$transaction(async (db) => {
    if (wanted.version && !wanted.provider)
      throw new UserError('A hold on a version must name its provider.');
    const { provider } = await checkedScope(db, {
      provider: wanted.provider ?? null,
      workspaces: wanted.workspaces,
    });
    const reconveneAt = futureTime(wanted.reconveneAt, 'The time of the review');
    const hold = toHold(
      await db.hold.create({ data: { ...wanted, provider, reconveneAt, createdBy: actor } }),
    );
    await recordAudit(db, {
      actor,
      action: 'hold.place',
      subject: `hold:${hold.id}`,
      note: hold.reason,
      detail: wanted,
    });
    await tell(db, hold, 'opened');
    return hold;
  });
}

async function updateActive(db: Db, id: string, data: Partial<Row>): Promise<Hold> {
  const [row] = await db.hold.updateManyAndReturn({ where: { id: rowId(id), releasedAt: null }, data });
  if (row) return toHold(row);
  if (await db.hold.count({ where: { id: rowId(id) } }))
    throw new ConflictError('This hold is already released.');
  throw new NotFoundError(`No hold has the id "${id}".`);
}

export function changeHold(database: Database, id: string, change: HoldChange, actor: string): Promise<Hold> {
  return database.$transaction(async (db) => {
    const later = change.reconveneAt && {
      reconveneAt: futureTime(change.reconveneAt, 'The time of the review'),
      reminded: false,
    };
    const hold = await updateActive(db, id, { owner: change.owner, ...later });
    await recordAudit(
      db,
      { actor, action: 'hold.change', subject: `hold:${id}`, detail: change },
      'providers',
    );
    return hold;
  });
}

export function releaseHold(database: Database, id: string, note: string, actor: string): Promise<Hold> {
  return database.$transaction(async (db) => {
    const hold = await updateActive(db, id, { releasedAt: new Date(), releasedBy: actor });
    await recordAudit(db, { actor, action: 'hold.release', subject: `hold:${id}`, note });
    await tell(db, hold, 'resolved');
    return hold;
  });
}

/** Tells each hold's owner, once, that it is due for review. */
export async function remindOfHolds(db: Db, now: Date): Promise<void> {
  const where = { releasedAt: null, reminded: false, reconveneAt: { lte: now } };
  const due = await db.hold.updateManyAndReturn({ where, data: { reminded: true } });
  for (const row of due) await tell(db, toHold(row), 'worsened');
}
