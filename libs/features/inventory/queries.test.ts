import { expect, test } from 'vitest';
import { InventoryQuery, ObjectQuery } from '#contracts/inventory';
import { testStore } from '#test/database';
import { listObjects, summarise } from './queries.ts';
import type { Entry } from './reconcile.ts';
import { saveChanges } from './store.ts';

function entry(n: number): Entry {
  const status = (['unmanaged', 'expected'] as const)[n % 50] ?? 'managed';
  const workspaceId = status === 'managed' || n % 100 < 2 ? 'w' : null;
  return {
    ...{ type: `type_${n % 3}`, objectId: `id-${n}`, name: `${n < 150 ? 'Old' : 'new'} web-${n}`, arn: null },
    ...{
      status,
      owner: status === 'expected' ? 'service' : null,
      workspaceId,
      address: workspaceId && 'a.b',
    },
    ...{
      identity: null,
      note: null,
      grantsAccess: false,
      severityRank: status === 'unmanaged' ? 2 + (n % 3) : 0,
    },
    ...{ actionable: false, backlog: false, madeBy: null, firstSeenAt: new Date(), absentAt: null },
  };
}

test('pages of a search with filters have each match once, whether it is near the start of the list or not', async () => {
  const { db } = await testStore();
  const all = Array.from({ length: 2400 }, (_, n) => entry(n));
  const changes = all.map((after) => ({ before: null, after }));
  await saveChanges(db, { account: '1', region: 'here' }, changes);
  const isOld = (one: Entry) => one.name.startsWith('Old');
  const cases: [string, (one: Entry) => boolean][] = [
    ['search=old', isOld],
    ['owner=service', (one) => one.owner !== null],
    ['search=WEB+old&type=type_1&account=1&region=here', (one) => isOld(one) && one.type === 'type_1'],
    ['search=web&status=unmanaged,expected', (one) => one.status !== 'managed'],
    ['search=old&owner=service,rule', (one) => isOld(one) && one.owner !== null],
    ['search=old&region=elsewhere', () => false],
    ['search=new+web-700', (one) => one.objectId === 'id-700'],
    ['search=STATUS+managed', () => false],
    ['attached=true', (one) => one.status !== 'managed' && one.workspaceId !== null],
    ['attached=false&status=unmanaged', (one) => one.status === 'unmanaged' && one.workspaceId === null],
    ['owner=service&status=managed', () => false],
  ];
  for (const [filter, matches] of cases) {
    const query = ObjectQuery.parse({ ...Object.fromEntries(new URLSearchParams(filter)), limit: 40 });
    const { total, totalIsMinimum } = await listObjects(db, query);
    const found: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await listObjects(db, { ...query, cursor });
      found.push(...page.items.map(({ id }) => id));
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    const wanted = all
      .filter(matches)
      .toReversed()
      .toSorted((a, b) => b.severityRank - a.severityRank);
    expect([total, totalIsMinimum], filter).toEqual([wanted.length, undefined]);
    expect(found, filter).toEqual(wanted.map(({ objectId }) => objectId));
  }
});

test("an account's counts stay in the total on days when it was not listed", async () => {
  const { db } = await testStore();
  const day = (age: number, account: string, managed: number) => ({
    ...{ type: '*', day: new Date(Date.now() - age * 86_400_000), account },
    ...{ managed, unmanaged: 1, expected: 0, unknown: 0 },
  });
  await db.inventoryDay.createMany({ data: [day(3, 'a', 10), day(2, 'b', 5), day(1, 'a', 7)] });
  const { history } = await summarise(db, InventoryQuery.parse({ history: 'total' }));
  expect(history.map(({ managed, unmanaged }) => [managed, unmanaged])).toEqual([
    [10, 1],
    [15, 2],
    [12, 2],
  ]);
});
