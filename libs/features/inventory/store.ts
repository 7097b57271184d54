import { z } from 'zod';
import type { Finding } from '#contracts/finding';
import { ObjectOwner, ObjectStatus, type ListFailure } from '#contracts/inventory';
import type { Db } from '#db/database';
import type { InventoryObject as Row } from '#db/generated/client';
import { storable } from '#db/storable';
import { storedJson } from '#db/stored-json';
import { chunk } from '#util/collections';
import { attachedFindings } from './attached.ts';
import { EVERY_TYPE, type Scope } from './objects.ts';
import type { Change, Entry } from './reconcile.ts';
import { termsOf } from './search.ts';

const ROWS_A_STATEMENT = 5000;

export const storedIdentity = storedJson('identity', z.record(z.string(), z.unknown()));

export interface StoredEntry extends Entry {
  rowId: bigint;
}

export function toEntry({ id, account: _, region: __, ...row }: Omit<Row, 'terms'>): StoredEntry {
  return {
    ...row,
    rowId: id,
    status: ObjectStatus.parse(row.status),
    owner: ObjectOwner.nullable().parse(row.owner),
    identity: row.identity === null ? null : storedIdentity.read(row.identity),
  };
}

export async function entriesOf(
  db: Db,
  scope: Scope,
  types: string[],
  status?: ObjectStatus,
): Promise<StoredEntry[]> {
  const rows = await db.inventoryObject.findMany({
    where: { ...scope, status, type: { in: types } },
    omit: { terms: true },
  });
  return rows.map(toEntry);
}

/** When each type was last listed in full. */
export async function listTimes(db: Db, scope: Scope): Promise<Map<string, Date>> {
  const lists = await db.inventoryList.findMany({
    where: { ...scope },
    select: { type: true, listedAt: true },
  });
  return new Map(lists.flatMap(({ type, listedAt }) => (listedAt ? [[type, listedAt]] : [])));
}

export async function saveChanges(db: Db, scope: Scope, changes: Change<StoredEntry>[]): Promise<void> {
  for (const some of chunk(changes, ROWS_A_STATEMENT)) {
    const replaced = some.flatMap(({ before }) => before?.rowId ?? []);
    await db.$executeRaw`DELETE FROM "InventoryObject" WHERE id = ANY(${replaced}::bigint[])`;
    const rows = some.flatMap(({ before, after }) =>
      after
        ? {
            ...after,
            ...scope,
            id: before?.rowId.toString(),
            identity: after.identity && storedIdentity.write(after.identity),
            terms: termsOf({ ...after, ...scope }),
          }
        : [],
    );
    await db.$executeRaw`
      INSERT INTO "InventoryObject" (id, account, region, type, "objectId", name, arn, identity, status, owner, note,
        "workspaceId", address, "grantsAccess", "severityRank", actionable, backlog, "madeBy", "firstSeenAt", "absentAt", terms)
      SELECT coalesce(id, nextval('"InventoryObject_id_seq"')), account, region, type, "objectId", name, arn, identity, status, owner, note,
        "workspaceId", address, "grantsAccess", "severityRank", actionable, backlog, "madeBy", "firstSeenAt", "absentAt", terms
      FROM jsonb_populate_recordset(NULL::"InventoryObject", ${JSON.stringify(storable(rows))}::jsonb)`;
  }
}

export interface ListEnd {
  type: string;
  failure: ListFailure | null;
}

/** Notes how each list ended, and counts its objects again. */
export async function saveLists(
  db: Db,
  { account, region }: Scope,
  ends: ListEnd[],
  at: Date,
): Promise<void> {
  const rows = ends.map(({ type, failure }) => ({
    type,
    reason: failure?.reason,
    message: failure?.message,
  }));
  if (ends.some(({ type }) => type === EVERY_TYPE))
    await db.inventoryList.updateMany({ where: { account, region }, data: { triedAt: at } });
  else await db.inventoryList.deleteMany({ where: { account, region, type: EVERY_TYPE } });
  await db.$executeRaw`
    INSERT INTO "InventoryList" AS old (account, region, type, "triedAt", "listedAt", reason, message, managed, unmanaged, expected, unknown)
    SELECT ${account}, ${region}, l.type, ${at}, CASE WHEN l.reason IS NULL THEN ${at}::timestamptz END, l.reason, l.message, counts.*
    FROM jsonb_to_recordset(${JSON.stringify(storable(rows))}::jsonb) AS l(type text, reason text, message text),
      LATERAL (SELECT count(*) FILTER (WHERE status = 'managed'), count(*) FILTER (WHERE status = 'unmanaged'),
                      count(*) FILTER (WHERE status = 'expected'), count(*) FILTER (WHERE status = 'unknown')
               FROM "InventoryObject" o WHERE o.account = ${account} AND o.region = ${region} AND o.type = l.type) counts
    ON CONFLICT (account, region, type) DO UPDATE
    SET "triedAt" = excluded."triedAt", "listedAt" = coalesce(excluded."listedAt", old."listedAt"),
        reason = excluded.reason, message = excluded.message, managed = excluded.managed,
        unmanaged = excluded.unmanaged, expected = excluded.expected, unknown = excluded.unknown`;
}

export async function forgetLists(db: Db, scope: Scope, types: string[]): Promise<void> {
  await db.inventoryList.deleteMany({ where: { ...scope, type: { in: types } } });
}

export function knownLists(
  db: Db,
  where: Partial<Scope> & { triedAt?: { lt: Date } },
): Promise<(Scope & { type: string })[]> {
  return db.inventoryList.findMany({ where, select: { account: true, region: true, type: true } });
}

export async function newestList(db: Db): Promise<Date | null> {
  return (await db.inventoryList.aggregate({ _max: { triedAt: true } }))._max.triedAt;
}

export async function saveDay(db: Db, account: string, at: Date): Promise<void> {
  const day = at.toISOString().slice(0, 10);
  await db.$executeRaw`
    INSERT INTO "InventoryDay" (type, day, account, managed, unmanaged, expected, unknown)
    SELECT coalesce(type, ${EVERY_TYPE}), ${day}::date, ${account}, sum(managed), sum(unmanaged), sum(expected), sum(unknown)
    FROM "InventoryList" l
    WHERE account = ${account} AND type <> ${EVERY_TYPE} AND (managed + unmanaged + expected + unknown > 0
      OR EXISTS (SELECT FROM "InventoryDay" d WHERE d.type = l.type AND d.day = ${day}::date AND d.account = ${account}))
    GROUP BY ROLLUP (type) HAVING count(*) > 0
    ON CONFLICT (type, day, account) DO UPDATE
    SET managed = excluded.managed, unmanaged = excluded.unmanaged, expected = excluded.expected, unknown = excluded.unknown`;
}

export async function forgetDaysBefore(db: Db, day: Date): Promise<void> {
  await db.inventoryDay.deleteMany({ where: { day: { lt: day } } });
}

export async function saveUnread(
  db: Db,
  tried: string[],
  unread: { workspaceId: string; reason: string; message: string }[],
): Promise<void> {
  await db.$executeRaw`DELETE FROM "UnreadState" WHERE "workspaceId" = ANY(${tried}::text[])`;
  await db.unreadState.createMany({ data: storable(unread), skipDuplicates: true });
}

export interface BacklogPart {
  type: string;
  count: number;
  severityRank: number;
}

/** What still needs action of what an account had when it was first listed, the worst first. */
export function backlogOf(db: Db, account: string): Promise<BacklogPart[]> {
  return db.$queryRaw`
    SELECT type, count(*)::int AS count, max("severityRank") AS "severityRank" FROM "InventoryObject"
    WHERE account = ${account} AND status = 'unmanaged' AND backlog AND "workspaceId" IS NULL
    GROUP BY type ORDER BY 3 DESC, 2 DESC, 1`;
}

/** The findings about the unmanaged objects that are attached to a workspace's own. */
export async function attachedFindingsOf(db: Db, workspaceId: string): Promise<Finding[]> {
  const rows = await db.inventoryObject.findMany({
    where: { workspaceId, status: 'unmanaged' },
    omit: { terms: true },
    orderBy: [{ severityRank: 'desc' }, { type: 'asc' }, { objectId: 'asc' }],
  });
  if (rows.length === 0) return [];
  const providers = await db.$queryRaw<{ source: string }[]>`
    SELECT jsonb_object_keys(providers) AS source FROM "Workspace" WHERE id = ${workspaceId}`;
  return attachedFindings(
    rows.map(toEntry),
    providers.map(({ source }) => source),
  );
}

/** Those of these workspaces that have not left, in the order in which transactions lock them. */
export async function inFleet(db: Db, ids: string[]): Promise<string[]> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Workspace" WHERE id = ANY(${ids}::text[]) AND "removedAt" IS NULL`;
  return rows.map(({ id }) => id).toSorted();
}

export interface FleetMember {
  id: string;
  name: string;
  sourceId: string;
  account: string | null;
  team: string | null;
  environment: string | null;
}

export function fleetMembers(db: Db): Promise<FleetMember[]> {
  return db.workspace.findMany({
    where: { removedAt: null },
    select: { id: true, name: true, sourceId: true, account: true, team: true, environment: true },
    orderBy: { name: 'asc' },
  });
}

/** The cloud accounts in which each workspace was last seen to manage something. */
export async function lastSeenAccounts(
  db: Db,
  workspaceIds: string[],
): Promise<{ workspaceId: string; account: string }[]> {
  return db.$queryRaw`
    SELECT DISTINCT "workspaceId", account FROM "InventoryObject" WHERE "workspaceId" = ANY(${workspaceIds}::text[])`;
}
