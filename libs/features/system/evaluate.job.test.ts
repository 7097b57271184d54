import { expect, test } from 'vitest';
import { impactOf } from '#features/providers/shifts/impact';
import { sweepReachedAt } from '#features/alerts/facts.queries';
import { queueCanary } from '#features/providers/canaries/store';
import type { Db } from '#db/database';
import { placeHold } from '#features/providers/holds/store';
import { createPin } from '#features/providers/pins/store';
import { dueRecoveries, saveRecovery } from '#features/providers/shifts/recoveries.store';
import { listShiftMembers } from '#features/providers/shifts/members.queries';
import { getShift, listShifts } from '#features/providers/shifts/queries';
import { listExposures, setLookedUp } from '#features/providers/versions/surveys.store';
import { listMatrix, listProviders, listVersionHistory } from '#features/providers/versions/queries';
import { holdPresence, saveWorker } from '#features/scheduling/workers.store';
import { retire } from '#features/workspaces/membership.store';
import { AWS } from '#test/builders';
import { many, recordedFleet, REPLACED_BY_PROVIDER } from '#test/recorded-fleet';
import { evaluate } from './evaluate.job.ts';

const page = { limit: 100 };
const harmed = { version: '5.84.0', lockFileDigest: 'new', findings: many(2, REPLACED_BY_PROVIDER) };
const daysAgo = (days: number) => ({ outcome: { startedAt: new Date(Date.now() - days * 86_400_000) } });

async function endChecks(db: Db, passed: boolean) {
  const due = await dueRecoveries(db);
  for (const one of due) await saveRecovery(db, one, [{ check: 'plan-empty', passed, detail: '' }]);
  return due.length;
}

test('moves that are days apart are one shift, which opens, worsens and resolves once each', async () => {
  const fleet = await recordedFleet();
  for (const name of ['a', 'b', 'spared', 'waiting'])
    await fleet.scan(name, { version: name === 'b' ? '5.62.0' : '5.83.1', ...daysAgo(9) });
  await fleet.scan('ahead', { version: '6.46.0' });
  await fleet.scan('spared', { version: '5.84.0', commit: 'c0ffee', ...daysAgo(5) });
  expect(await fleet.alerts()).toEqual([]);

  await fleet.scan('a', { ...harmed, ...daysAgo(3) });
  await Promise.all([evaluate(fleet.context), evaluate(fleet.context), evaluate(fleet.context)]);
  await fleet.scan('a', harmed);
  expect(await fleet.alerts()).toEqual([
    'shift opened: aws 5.83.1 to 5.84.0 would replace 2 resources in 1 workspace',
  ]);
  await fleet.scan('b', harmed);
  expect(await fleet.alerts()).toEqual([
    'shift worsened: aws 5.62.0, 5.83.1 to 5.84.0 would replace 4 resources in 2 workspaces',
  ]);

  const { items } = await listShifts(fleet.db, page);
  expect(items).toMatchObject([
    {
      from: ['5.62.0', '5.83.1'],
      affected: ['a', 'b'],
      unaffected: ['spared'],
      notMoved: ['waiting'],
      firstSeen: { workspace: { name: 'spared' }, commit: 'c0ffee' },
    },
  ]);
  const { id } = items[0]!;
  const rollout = (await getShift(fleet.db, id)).rollout.map(({ affected, unaffected }) => [
    affected,
    unaffected,
  ]);
  expect(rollout).toEqual([
    [0, 1],
    [1, 1],
    [2, 1],
  ]);
  const first = await listShiftMembers(fleet.db, id, { limit: 2 });
  const rest = await listShiftMembers(fleet.db, id, { limit: 2, cursor: first.nextCursor! });
  expect([...first.items, ...rest.items].map(({ standing }) => standing)).toEqual([
    'affected',
    'affected',
    'unaffected',
  ]);
  expect((await listShiftMembers(fleet.db, id, { ...page, standing: 'not-moved' })).items).toMatchObject([
    { from: '5.83.1' },
  ]);

  await fleet.scan('a', { fails: true });
  await retire(fleet.db, ['b']);
  expect(await fleet.alerts()).toEqual([]);
  await retire(fleet.db, ['spared']);
  await evaluate(fleet.context);
  expect(await getShift(fleet.db, id)).toMatchObject({ affected: ['a'], unaffected: [] });
  await fleet.scan('a');
  expect(await fleet.alerts()).toEqual([]);
  expect((await listShifts(fleet.db, page)).items).toMatchObject([
    { status: 'resolved', recovery: 'pending', affected: [], reverted: ['a'], notMoved: ['a', 'waiting'] },
  ]);
  await endChecks(fleet.db, true);
  expect(await fleet.alerts()).toEqual([
    'shift resolved: aws 5.84.0 has been rolled back or replaced, and the recovery is verified',
  ]);
});

test('a second release with the fault keeps the good version and the baseline of the first', async () => {
  const fleet = await recordedFleet();
  const proof = { against: { [AWS]: '5.83.1' }, runs: [], obstacle: null, retry: false };
  await fleet.scan('app');
  await fleet.scan('app', { ...harmed, proof, state: { serial: 2 } });
  await fleet.scan('app', { ...harmed, proof, version: '5.84.1', state: { serial: 2 } });
  await evaluate(fleet.context);
  const [shift] = (await listShifts(fleet.db, { ...page, status: ['open'] })).items;
  expect(shift).toMatchObject({ from: ['5.84.0'], to: '5.84.1' });
  expect(shift!.advice.join()).toContain('Pin 5.83.1,');
  await fleet.scan('app', { state: { serial: 2 } });
  expect(await dueRecoveries(fleet.db)).toMatchObject([{ before: { serial: 1 } }]);
});

test("a shift's alert waits for a scan that is yet to be evaluated, and marks a tenfold growth", async () => {
  const fleet = await recordedFleet();
  await fleet.scan('app');
  await fleet.scan('app', { ...harmed, findings: many(12, REPLACED_BY_PROVIDER) });
  expect(await sweepReachedAt(fleet.db, new Date())).toEqual(new Date(0));
  await evaluate(fleet.context);
  expect(await sweepReachedAt(fleet.db, new Date())).toBeNull();
  expect((await fleet.db.outboxAlert.findMany({ orderBy: { id: 'asc' } })).at(-1)?.alert).toMatchObject({
    marks: ['10 or more resources replaced or destroyed'],
  });
});

test('a harmful downgrade is a shift, and going back up undoes it', async () => {
  const fleet = await recordedFleet();
  await fleet.scan('app', { version: '5.85.0' });
  await fleet.scan('app', harmed);
  await fleet.scan('app', { version: '5.85.0' });
  await evaluate(fleet.context);
  expect((await listShifts(fleet.db, page)).items).toMatchObject([
    { from: ['5.85.0'], to: '5.84.0', reverted: ['app'], notMoved: ['app'], recovery: 'pending' },
  ]);
});

test('an upgrade that was applied is not recovered from when a later one is', async () => {
  const fleet = await recordedFleet();
  await fleet.scan('app');
  await fleet.scan('app', harmed);
  await fleet.scan('app', { version: '5.84.0', state: { serial: 2 } });
  await fleet.scan('app', { ...harmed, version: '6.0.0', state: { serial: 2 } });
  await fleet.scan('app', { version: '5.85.0', state: { serial: 2 } });
  expect(await dueRecoveries(fleet.db)).toMatchObject([{ before: { serial: 2 } }]);
});

test('a failed recovery is told once, and is checked again on edits for a week', async () => {
  const fleet = await recordedFleet();
  await fleet.scan('app', daysAgo(9));
  await fleet.scan('app', { ...harmed, ...daysAgo(9) });
  await fleet.scan('app', daysAgo(8));
  await endChecks(fleet.db, false);
  expect(await fleet.alerts()).toEqual(['shift opened: Recovery from aws 5.84.0 failed its checks in app']);
  await fleet.scan('app', { commit: 'next', ...daysAgo(7) });
  expect(await fleet.alerts()).toEqual([]);
  expect(await endChecks(fleet.db, false)).toBe(1);
  expect(await fleet.alerts()).toEqual([]);
  await fleet.scan('app', { commit: 'later' });
  expect(await dueRecoveries(fleet.db)).toEqual([]);
});

test("under a daemon, a canary's warning waits for the workspaces that are yet to be looked up", async () => {
  const fleet = await recordedFleet();
  const worker = { id: 'worker', host: 'host', cache: 'cache', accounts: null, slots: 1, problems: [] };
  await using _ = await holdPresence(fleet.url, worker.id, { onConnect: () => saveWorker(fleet.db, worker) });
  const impact = impactOf(harmed.findings);
  for (const name of ['quick', 'slow']) await fleet.add(name);
  for (const name of ['quick', 'slow']) {
    expect(await fleet.alerts()).toEqual([]);
    await fleet.scan(name);
    expect(await fleet.alerts()).toEqual([]);
    await setLookedUp(fleet.db, [name], new Date());
    await queueCanary(fleet.db, { provider: AWS, version: '5.84.0', requestedBy: null }, [name]);
    await fleet.db.canaryRun.updateMany({ data: { status: 'affected', due: false, impact } });
  }
  expect(await fleet.alerts()).toEqual([
    'canary opened: Before you upgrade: aws 5.84.0 would replace 4 resources in 2 workspaces',
  ]);
});

test('a pin is judged by the workspaces that it keeps back', async () => {
  const fleet = await recordedFleet();
  await fleet.scan('pinned');
  await fleet.scan('spared', { version: '5.85.0' });
  await queueCanary(fleet.db, { provider: AWS, version: '5.85.0', requestedBy: null }, ['pinned', 'spared']);
  await fleet.db.canaryRun.updateMany({ data: { status: 'unaffected' } });
  const pin = {
    provider: 'aws',
    version: '5.83.1',
    workspaces: [],
    owner: 'on-call',
    link: 'https://example.test/1',
  };
  expect(await createPin(fleet.db, { ...pin, reviewAt: '2099-01-01T00:00:00Z' }, 'on-call')).toMatchObject({
    status: 'can-go',
  });
});

test('a provider change that belongs to no shift has an alert of its own', async () => {
  const fleet = await recordedFleet();
  await fleet.scan('app', harmed);
  await fleet.scan('app', harmed);
  expect(await fleet.alerts()).toEqual(['shift opened: aws 5.84.0 would replace 2 resources in app']);
  await fleet.scan('app', { version: '5.84.0' });
  expect(await fleet.alerts()).toEqual([expect.stringMatching(/^shift resolved/)]);
});

test('what a rule ignores opens no shift', async () => {
  const rule = {
    address: 'aws_instance.*',
    reason: 'Known and accepted',
    owner: 'platform-team',
    expiresAt: '2099-01-01',
  };
  const fleet = await recordedFleet({ ignore: [rule] });
  await fleet.scan('app');
  await fleet.scan('app', {
    ...harmed,
    findings: many(2, { ...REPLACED_BY_PROVIDER, nextApply: 'updates' }),
  });
  expect(await fleet.alerts()).toEqual([]);
  expect((await listShifts(fleet.db, page)).items).toMatchObject([{ affected: ['app'], advice: [] }]);
});

test('versions are kept over time, and production is told when it goes first', async () => {
  const fleet = await recordedFleet();
  await fleet.add('prod', { environment: 'Production-EU' });
  await fleet.add('staging', { environment: 'staging' });
  const vpc = (version: string) => ({
    modules: [{ key: 'vpc', source: 'corp/vpc/aws', version, constraint: '~> 5.0' }],
  });
  for (const name of ['prod', 'staging']) await fleet.scan(name, vpc('5.0.0'));
  await fleet.scan('prod', { version: '5.84.0', ...vpc('5.1.0') });
  await evaluate(fleet.context);

  const events = await fleet.db.workspaceEvent.findMany({
    where: { kind: 'version' },
    orderBy: { id: 'asc' },
  });
  expect(events.map(({ summary }) => summary)).toEqual([
    `Provider ${AWS} went from 5.83.1 to 5.84.0`,
    'Module vpc went from 5.0.0 to 5.1.0',
  ]);
  const history = (await listVersionHistory(fleet.db, { ...page, workspaceId: 'prod' })).items;
  expect(history.filter(({ until }) => until).map(({ version }) => version)).toEqual(['5.0.0', '5.83.1']);
  expect((await listProviders(fleet.db, page)).items).toMatchObject([
    { provider: AWS, workspaces: 2, versions: [{ version: '5.84.0' }, { version: '5.83.1' }] },
  ]);
  expect((await listMatrix(fleet.db, { ...page, provider: AWS, version: '5.84.0' })).items).toMatchObject([
    { workspace: { name: 'prod' }, versions: [{ kind: 'provider' }, { kind: 'engine' }] },
  ]);
  expect((await listExposures(fleet.db, page)).items).toMatchObject([
    { kind: 'production-first', workspace: { name: 'prod' } },
  ]);

  await fleet.scan('staging', { version: '5.84.0' });
  await fleet.scan('staging', { version: '6.46.0' });
  await evaluate(fleet.context);
  expect((await listExposures(fleet.db, page)).items).toEqual([]);
});

test('a hold that a slip would keep from holding anything is refused', async () => {
  const fleet = await recordedFleet();
  await fleet.scan('app');
  const hold = { workspaces: [], owner: 'on-call', reason: 'Why', reconveneAt: '2099-01-01T00:00:00Z' };
  const place = (slip: object) => placeHold(fleet.db, { ...hold, ...slip }, 'on-call');
  await expect(place({ provider: 'asw' })).rejects.toThrow('No scanned workspace uses the provider "asw"');
  await expect(place({ workspaces: ['prod/**'] })).rejects.toThrow('"prod/**" matches no workspace');
  await expect(place({ version: '5.84.0' })).rejects.toThrow('must name its provider');
  await expect(place({ reconveneAt: '2020-01-01T00:00:00Z' })).rejects.toThrow('must be in the future');
});
