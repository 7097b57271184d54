import { expect, onTestFinished, test } from 'vitest';
import { Config } from '#config/schema';
import { aWorkspace } from '#test/builders';
import { testStore } from '#test/database';
import { eventually } from '#test/lab';
import { endLease, grantLeases, moveLease, returnLease, startLease, takeLease } from './leases.store.ts';
import { requestScans } from './requests.store.ts';
import { ensureTasks, requestTasks, throttleAccount } from './tasks.store.ts';
import { holdPresence, saveWorker } from './workers.store.ts';
import { saveWorkspaces, setPaused } from '#features/workspaces/store';
import { retire } from '#features/workspaces/membership.store';
import { listWorkspaces } from '#features/workspaces/queries';
import { WorkspaceQuery } from '#contracts/workspace';
import { readSystem } from '#features/system/queries';
import { sourceTaskFor } from './source.task.ts';

const config = Config.parse({ accounts: { prod: { concurrency: 2 }, dev: {} } });

async function fleet(accounts) {
  const { db, url } = await testStore();
  await saveWorkspaces(
    db,
    Object.entries(accounts).map(([name, account]) => aWorkspace({ name, account })),
  );
  const join = async (slots, only = null) => {
    const record = {
      id: crypto.randomUUID(),
      host: 'host',
      cache: 'cache',
      accounts: only,
      slots,
      problems: [],
    };
    const presence = await holdPresence(url, record.id, { onConnect: () => saveWorker(db, record) });
    const die = () => presence[Symbol.asyncDispose]();
    onTestFinished(die);
    return { id: record.id, die };
  };
  const grant = async () => (await grantLeases(db, config)).leases;
  return { db, join, grant };
}

const slotIn = (ms) => ({ at: Date.now() + ms, from: Date.now() + ms - 1000 });
const names = (leases) => leases.map(({ workspaceId }) => workspaceId).toSorted((a, b) => a.localeCompare(b));

test('an account limit holds over workers that dispatch at once', async () => {
  const { db, join, grant } = await fleet({ a: 'prod', b: 'prod', c: 'prod', d: 'prod' });
  await Promise.all([join(4), join(4)]);
  await requestScans(db, ['a', 'b', 'c', 'd'], { trigger: 'schedule' });
  expect((await Promise.all([grant(), grant(), grant()])).flat()).toHaveLength(2);
});

test('a task that moves to a full account waits there, is not overtaken, and is put back in its own', async () => {
  const { db, join, grant } = await fleet({ a: 'prod', b: 'prod', c: 'prod', mover: 'dev' });
  await join(8);
  await requestScans(db, ['a', 'b', 'mover'], { trigger: 'schedule' });
  const { a, b, mover } = Object.fromEntries((await grant()).map((lease) => [lease.workspaceId, lease]));
  await requestScans(db, ['c'], { trigger: 'manual' });
  expect(await moveLease(db, config, mover.token, 'prod')).toBe(false);

  // Two tasks that swap accounts do not wait for each other.
  expect(await moveLease(db, config, a.token, 'dev')).toBe(true);
  expect(await grant()).toEqual([]);
  expect(await moveLease(db, config, mover.token, 'prod')).toBe(true);
  expect(await moveLease(db, config, a.token, 'prod')).toBe(false);
  await endLease(db, b);
  expect(await moveLease(db, config, a.token, 'prod')).toBe(true);

  await throttleAccount(db, 'prod');
  expect(await moveLease(db, config, mover.token, 'prod')).toBe(false);
  await returnLease(db, mover.token, false);
  expect(await grant()).toMatchObject([{ workspaceId: 'mover', account: 'dev' }]);
});

test('a manual scan goes first, also for a paused workspace, and a later one waits', async () => {
  const { db, join, grant } = await fleet({ a: null, b: null, c: null, d: null });
  await join(1);
  await setPaused(db, 'b', true);
  await setPaused(db, 'd', true);
  await requestScans(db, ['a', 'd'], { trigger: 'schedule' });
  await requestScans(db, ['c'], { trigger: 'schedule', slot: slotIn(600_000) });
  await requestScans(db, ['b'], { trigger: 'manual', full: true });
  const order = [];
  for (let leases = await grant(); leases[0]; leases = await grant()) {
    order.push([leases[0].workspaceId, leases[0].requests[0].full]);
    await endLease(db, leases[0]);
  }
  expect(order).toEqual([
    ['b', true],
    ['a', false],
  ]);
});

test('turns that come during a long scan become one scan after it', async () => {
  const { db, join, grant } = await fleet({ a: null });
  const worker = await join(4);
  await requestScans(db, ['a'], { trigger: 'schedule' });
  const [running] = await grant();
  await requestScans(db, ['a'], { trigger: 'schedule' });
  await requestScans(db, ['a'], { trigger: 'schedule' });
  expect(await grant()).toEqual([]);
  expect(await takeLease(db, config, worker.id, running)).toBeNull();
  await endLease(db, running);
  const next = await grant();
  expect(names(next)).toEqual(['a']);
  await endLease(db, next[0]);
  expect(await grant()).toEqual([]);
});

test("a dead worker's scan goes to another, and its own result is refused", async () => {
  const { db, join, grant } = await fleet({ a: null });
  const first = await join(1);
  await requestScans(db, ['a'], { trigger: 'manual' });
  const [lost] = await grant();
  const second = await join(1);
  await first.die();
  await eventually(async () =>
    expect(await grant()).toMatchObject([{ workerId: second.id, requests: [{ trigger: 'manual' }] }]),
  );
  expect(await endLease(db, lost)).toBe(false);
});

test('a job delivered twice starts once, and a task that its worker stopped is granted again', async () => {
  const { db, join, grant } = await fleet({ a: null });
  await join(1);
  await requestScans(db, ['a'], { trigger: 'schedule' });
  const [lease] = await grant();
  expect([await startLease(db, lease.token), await startLease(db, lease.token)]).toMatchObject([lease, null]);
  expect(await grant()).toEqual([]);
  await returnLease(db, lease.token, false);
  expect(await grant()).toMatchObject([{ key: 'a', losses: 0 }]);
});

test('a task that was lost pauses before its next try, and looking for due work does not cut that short', async () => {
  const { db, join, grant } = await fleet({ a: null });
  await join(1);
  const task = { kind: 'canary', key: 'canary:1', account: null, lane: 'background', priority: 3, losses: 1 };
  await requestTasks(db, [task]);
  const [lease] = await grant();
  await ensureTasks(db, [task]);
  expect(await db.task.count()).toBe(0);
  await returnLease(db, lease.token, true);
  await ensureTasks(db, [task]);
  const [waiting] = await db.task.findMany();
  expect(waiting.losses).toBe(2);
  expect(waiting.notBefore - waiting.askedAt).toBeGreaterThan(4000);
});

test('canaries share an account limit with scans, and requests that merge keep their data', async () => {
  const { db, join, grant } = await fleet({ a: 'prod', b: 'prod' });
  await join(8);
  const canary = { kind: 'canary', key: 'canary:1', account: 'prod', lane: 'background', priority: 0 };
  await requestTasks(
    db,
    ['x', 'y', 'x'].map((data) => ({ ...canary, data })),
  );
  await requestScans(db, ['a', 'b'], { trigger: 'schedule' });
  const leases = await grant();
  expect(leases.map(({ kind }) => kind).toSorted()).toEqual(['canary', 'scan']);
  expect(leases.find(({ kind }) => kind === 'canary').requests).toEqual(['x', 'y']);
});

test('a task that is lost after its workspace left the fleet is not run again', async () => {
  const { db, join, grant } = await fleet({ a: null });
  await join(1);
  await requestScans(db, ['a'], { trigger: 'manual' });
  const [lease] = await grant();
  await retire(db, ['a']);
  await returnLease(db, lease.token, true);
  expect(await db.task.count()).toBe(0);
});

test('a restricted worker gets only its accounts', async () => {
  const { db, join, grant } = await fleet({ a: 'prod', b: 'dev', c: null });
  await join(4, ['dev']);
  await requestScans(db, ['a', 'b', 'c'], { trigger: 'schedule' });
  expect(names(await grant())).toEqual(['b']);
});

test('a throttled account pauses, and then goes one scan at a time', async () => {
  const { db, join, grant } = await fleet({ a: 'prod', b: 'prod', c: 'dev' });
  await join(4);
  await throttleAccount(db, 'prod');
  await requestScans(db, ['a', 'b', 'c'], { trigger: 'schedule' });
  expect(names(await grant())).toEqual(['c']);
  await db.throttle.updateMany({ data: { until: new Date(0) } });
  expect(await grant()).toMatchObject([{ account: 'prod' }]);
});

test('a lease knows the latest time that its scan was asked for', async () => {
  const { db, join, grant } = await fleet({ a: null, b: null });
  await join(2);
  await requestScans(db, ['a', 'b'], { trigger: 'schedule' });
  await db.$executeRaw`UPDATE "Task" SET "askedAt" = now() - interval '2 hours'`;
  await requestScans(db, ['b'], { trigger: 'manual' });
  const hours = {};
  for (const { token, workspaceId } of await grant())
    hours[workspaceId] = Math.round(Math.abs((await startLease(db, token)).askedMsAgo) / 3600_000);
  expect(hours).toEqual({ a: 2, b: 0 });
});

test('turns that no worker takes do not pile up', async () => {
  const { db } = await fleet({ a: null });
  for (const ms of [-3000, -2000, -1000])
    await requestScans(db, ['a'], { trigger: 'schedule', slot: slotIn(ms) });
  expect((await db.task.findFirst()).requests).toHaveLength(1);
});

test('each worker reads a source for itself, under the limit of its account, and its reads end with it', async () => {
  const { db, join, grant } = await fleet({});
  const [first, second] = [await join(1, ['dev']), await join(1)];
  const sources = ['a', 'b', 'c'].map((name) => ({ git: `file:///${name}`, account: 'prod' }));
  await requestTasks(
    db,
    sources.map((source) => sourceTaskFor(first.id, source)),
  );
  const reads = await grant();
  expect(reads.map(({ workerId }) => workerId)).toEqual([first.id, first.id]);

  await requestTasks(db, [sourceTaskFor(second.id, sources[0])]);
  expect(await grant()).toEqual([]);
  await first.die();
  await eventually(async () =>
    expect(await grant()).toMatchObject([{ workerId: second.id, requests: ['file:///a'] }]),
  );
  await grant();
  expect(await db.task.count()).toBe(0);
});

test("each of the queue's figures is the length of the list that it links to", async () => {
  const { db, join, grant } = await fleet({ a: null, b: null, c: null, d: null, idle: null });
  await join(1);
  await requestScans(db, ['a'], { trigger: 'manual' });
  await requestScans(db, ['b', 'c'], { trigger: 'schedule' });
  await requestScans(db, ['d'], { trigger: 'schedule', slot: slotIn(600_000) });
  await grant();
  const listed = async (scan) =>
    (await listWorkspaces(db, WorkspaceQuery.parse({ scan }))).items.map(({ name }) => name);
  expect(await Promise.all(['running', 'due', 'later'].map(listed))).toEqual([['a'], ['b', 'c'], ['d']]);
  expect((await readSystem(db)).queue).toMatchObject({ running: 1, due: 2, later: 1 });
});
