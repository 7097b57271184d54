import type { InventoryWeek } from '#contracts/inventory';
import type { Db } from '#db/database';
import type { Period } from '#features/reports/facts';
import { EVERY_TYPE } from './objects.ts';
import { accountNames, SUMS } from './queries.ts';

type Counts = Omit<InventoryWeek, 'name' | 'hadRows'>;

/**
 * The accounts that were listed in the seven days before the period's end. A team's are those that it uses.
 * One that has not been listed since is counted by its objects. Of any other, only each day's counts are left.
 */
function countsOf(db: Db, { team, week, to, inventoryAt = to }: Period): Promise<Counts[]> {
  // A day's counts are those of its last list, so a day that begins with the period's end is not part of it.
  const last = new Date(inventoryAt.getTime() - 1);
  return db.$queryRaw`
    SELECT account, coalesce(kept.managed, d.managed) AS managed, coalesce(kept.unmanaged, d.unmanaged) AS unmanaged,
      coalesce(kept.expected, d.expected) AS expected, coalesce(kept.unknown, d.unknown) AS unknown,
      kept.managed IS NOT NULL AS "hasRows",
      (SELECT unmanaged FROM "InventoryDay" b WHERE b.type = d.type AND b.account = d.account AND b.day < ${week.from}::date
       ORDER BY b.day DESC LIMIT 1) AS "unmanagedBefore",
      (SELECT count(*)::int FROM "InventoryList" l WHERE l.account = d.account AND l.reason IS NOT NULL
         AND (l.reason <> 'unsupported' OR l."listedAt" IS NOT NULL)) AS "failedLists"
    FROM (SELECT DISTINCT ON (account) * FROM "InventoryDay"
          WHERE type = ${EVERY_TYPE} AND day BETWEEN ${new Date(to.getTime() - 1)}::date - 7 AND ${last}::date
            AND (${team}::text IS NULL OR account IN (
              SELECT s.account FROM "IndexedScope" s JOIN "Workspace" w ON w.id = s."workspaceId" WHERE w.team = ${team}))
          ORDER BY account, day DESC) d,
      LATERAL (SELECT ${SUMS} FROM "InventoryList" l WHERE l.account = d.account AND NOT EXISTS (
        SELECT FROM "InventoryDay" later WHERE later.type = d.type AND later.account = d.account AND later.day > d.day)) kept
    ORDER BY account`;
}

export async function inventoryFacts(db: Db, period: Period): Promise<InventoryWeek[]> {
  const names = await accountNames(db);
  return (await countsOf(db, period)).map((one) => ({
    ...one,
    name: names[one.account] ?? null,
    hadRows: false,
  }));
}

/** The ids of the unmanaged objects that the period's report counts, in the accounts that have their rows. */
export async function countedObjects(db: Db, period: Period): Promise<number[]> {
  const accounts = (await countsOf(db, period)).flatMap(({ account, hasRows }) => (hasRows ? account : []));
  const [{ ids }] = await db.$queryRaw<[{ ids: number[] }]>`
    SELECT ARRAY(SELECT id::float8 FROM "InventoryObject" WHERE status = 'unmanaged' AND account = ANY(${accounts}::text[])) AS ids`;
  return ids;
}
