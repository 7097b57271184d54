import type { Db } from '#db/database';
import { PRIORITY } from '#features/scheduling/kind.task';
import { EVERY_TYPE } from './objects.ts';

/** The least time between two lists of a type that applies call for. */
const PAUSE_AFTER_APPLY = '10 minutes';

/** The accounts of `driftline.yaml` that have workspaces. Empty for no account. */
export async function accountsInUse(db: Db): Promise<string[]> {
  const rows = await db.$queryRaw<{ account: string }[]>`
    SELECT DISTINCT coalesce(account, '') AS account FROM "Workspace" WHERE "removedAt" IS NULL`;
  return rows.map(({ account }) => account);
}

/** Those whose time has come, or that were last listed under other settings. A new one is due at `firstAt`. */
export async function dueAccounts(db: Db, settings: string, firstAt: Date): Promise<string[]> {
  const accounts = await accountsInUse(db);
  const data = accounts.map((account) => ({ account, dueAt: firstAt, settings }));
  await db.inventorySchedule.createMany({ data, skipDuplicates: true });
  const due = await db.inventorySchedule.findMany({
    where: {
      account: { in: accounts },
      OR: [{ dueAt: { lte: new Date() } }, { settings: { not: settings } }],
    },
  });
  return due.map(({ account }) => account);
}

export async function scheduleNext(db: Db, account: string, settings: string, dueAt: Date): Promise<void> {
  await db.inventorySchedule.upsert({
    where: { account },
    create: { account, dueAt, settings },
    update: { dueAt, settings },
  });
}

/** The types with unmanaged objects that a state has gained or lost objects of since, as it does by an import. */
export function typesTouchedByApplies(
  db: Db,
): Promise<{ account: string; cloudAccount: string; types: string[] }[]> {
  return db.$queryRaw`
    SELECT coalesce(w.account, '') AS account, l.account AS "cloudAccount", array_agg(DISTINCT l.type) AS types
    FROM "WorkspaceIndex" i
    JOIN "Workspace" w ON w.id = i."workspaceId" AND w."removedAt" IS NULL
    JOIN "InventoryList" l ON l.unmanaged + l.unknown > 0 AND l."triedAt" < i."changedAt"
      AND l."triedAt" < now() - ${PAUSE_AFTER_APPLY}::interval
    WHERE i."changedAt" BETWEEN now() - 2 * ${PAUSE_AFTER_APPLY}::interval AND now()
      AND EXISTS (SELECT FROM "IndexedObject" o WHERE o."workspaceId" = w.id AND o.type = l.type AND o.account = l.account)
    GROUP BY 1, 2`;
}

/** When the task was asked for, unless it is only the schedule's next turn under the same settings. */
export async function askedAt(db: Db, token: string, settings: string): Promise<Date | null> {
  const [lease] = await db.$queryRaw<{ askedAt: Date }[]>`
    SELECT "askedAt" FROM "Lease" l WHERE token = ${token} AND (priority < ${PRIORITY.routine} OR attempt > 0
      OR NOT EXISTS (SELECT FROM "InventorySchedule" WHERE account = l.account AND settings = ${settings}))`;
  return lease?.askedAt ?? null;
}

/** Whether one of these accounts has an inventory running that was granted before the lease. */
export async function isListingBefore(db: Db, accounts: string[], token: string): Promise<boolean> {
  const earlier = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM "Lease" l JOIN "Lease" own ON own.token = ${token}
    WHERE l.kind = 'inventory' AND l.account = ANY(${accounts}::text[]) AND (l."grantedAt", l.key) < (own."grantedAt", own.key)`;
  return earlier.length > 0;
}

export interface RecentList {
  region: string;
  type: string;
  /** It is recent, and left nothing for other credentials to find out. */
  isDone: boolean;
}

/** Every known list of a cloud account. */
export function listsSince(db: Db, account: string, since: Date): Promise<RecentList[]> {
  return db.$queryRaw`
    SELECT region, type, coalesce(unknown = 0 AND CASE WHEN reason IS NULL THEN "listedAt" >= ${since}
      ELSE reason = 'unsupported' AND "listedAt" IS NULL AND "triedAt" >= ${since} AND type <> ${EVERY_TYPE} END, false) AS "isDone"
    FROM "InventoryList" WHERE account = ${account}`;
}

export async function isListing(db: Db): Promise<boolean> {
  const [{ listing }] = await db.$queryRaw<[{ listing: boolean }]>`
    SELECT EXISTS (SELECT FROM "Lease" WHERE kind = 'inventory')
        OR EXISTS (SELECT FROM "Task" WHERE kind = 'inventory' AND "notBefore" <= now()) AS listing`;
  return listing;
}
