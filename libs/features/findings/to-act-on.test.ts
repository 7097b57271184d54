import { expect, test } from 'vitest';
import { NewRule } from '#contracts/rule';
import { TO_ACT_ON_FILTERS, FindingQuery } from '#contracts/stored-finding';
import { readFleetMap } from '#features/overview/queries';
import { readTrend, saveTrendPoint } from '#features/overview/trend.store';
import { createRule, previewRemoval, previewRule, removeRule } from '#features/rules/edit.job';
import { readStatus } from '#features/workspaces/status.queries';
import { startFleet } from '#test/alerting';
import { aFinding } from '#test/builders';
import { listFindings } from './queries.ts';
import { triageFindings } from './triage.store.ts';

const root = aFinding({ address: 'demo.root' });
const follower = (name: string, more = {}) =>
  aFinding({ address: `demo.${name}`, cause: 'cascade', root: 'demo.root', ...more });

async function setUp() {
  const fleet = await startFleet({}, new Date(Date.now() - 60_000).toISOString());
  const list = (more = {}) =>
    listFindings(fleet.db, { ...FindingQuery.parse({}), ...TO_ACT_ON_FILTERS, ...more });
  const rows = async (more = {}) => (await list(more)).items.map(({ address }) => address).toSorted();
  return { ...fleet, list, rows };
}

test('followers are snoozed and woken with their root, and a later one is not', async () => {
  const { db, scan, list, rows } = await setUp();
  await scan('web', [root, follower('old')]);
  const ids = (await list()).items.map(({ id }) => id);
  const snooze = (snoozedUntil: string | null) =>
    triageFindings(db, { ids, snoozedUntil }, 'on-call', new Date());
  await snooze('2099-01-01T00:00:00Z');
  expect([await rows(), await rows({ snoozed: true, followers: undefined })]).toEqual([
    [],
    ['demo.old', 'demo.root'],
  ]);
  await scan('web', [root, follower('old'), follower('new')]);
  expect(await rows()).toEqual(['demo.new']);
  await snooze(null);
  expect([await rows(), await rows({ snoozed: true })]).toEqual([['demo.root'], []]);
});

test('a follower has its own row if it is worse than its root, or its root is noise or gone', async () => {
  const { scan, rows } = await setUp();
  await scan('worse', [root, follower('worse', { severity: 'critical' })]);
  await scan('noise', [{ ...root, actionable: false }, follower('of-noise')]);
  await scan('gone', [follower('alone')]);
  expect(await rows()).toEqual(['demo.alone', 'demo.of-noise', 'demo.root', 'demo.worse']);
});

test("the map and the status show the worst of a workspace's rows", async () => {
  const { db, scan, list } = await setUp();
  const high = { ...root, severity: 'high' as const };
  await scan('snoozed', [high, follower('old')]);
  const ids = (await list()).items.map(({ id }) => id);
  await triageFindings(db, { ids, snoozedUntil: '2099-01-01T00:00:00Z' }, 'on-call', new Date());
  await scan('folded', [high, follower('mild', { severity: 'low' })]);
  await scan('worse', [high, follower('worse', { severity: 'critical' })]);
  const worst = [
    { name: 'folded', severity: 'high' },
    { name: 'snoozed', severity: null },
    { name: 'worse', severity: 'critical' },
  ];
  const { workspaces } = await readStatus(db, {});
  expect([(await readFleetMap(db)).items, workspaces]).toMatchObject([worst, worst]);
  expect(workspaces.map(({ toActOn }) => toActOn)).toEqual([1, 0, 2]);
});

test('with overlapping rules, each preview says what then happens', async () => {
  const { db, context, scan, list } = await setUp();
  await scan(
    'web',
    ['a.one', 'a.two', 'b.one'].map((address) => aFinding({ address })),
  );
  const rule = (address: string) =>
    NewRule.parse({ address, reason: 'Known', owner: 'web', expiresAt: '2099-01-01' });
  const first = await createRule(context, rule('a.*'), 'on-call');
  expect(await previewRule(db, rule('*.one'))).toMatchObject({ hidden: { count: 1 }, alreadyHidden: 1 });
  expect((await createRule(context, rule('*.one'), 'on-call')).hiding).toBe(1);
  expect(await previewRemoval(context, first.id)).toMatchObject({ returning: { count: 1 }, stillHidden: 1 });
  await removeRule(context, first.id, 'on-call');
  expect((await list()).total).toBe(1);
});

test('a new fleet has a trend at once, which keeps a brief change', async () => {
  const { db, scan } = await setUp();
  const trend = async () => (await readTrend(db, { range: '7d' })).map(({ byAccount }) => byAccount[''] ?? 0);
  await scan('web', [root]);
  expect(await trend()).toEqual([0]);
  for (const [secondsAgo, found] of [
    [40, [root]],
    [30, [root]],
    [20, []],
  ] as const) {
    await scan('web', [...found]);
    await saveTrendPoint(db, new Date(Date.now() - secondsAgo * 1000));
  }
  expect(await trend()).toEqual([0, 1, 0]);
});
