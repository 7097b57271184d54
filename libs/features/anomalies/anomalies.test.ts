import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { retireVanished } from '#features/workspaces/retire.job';
import { triageAnomaly } from './queries.ts';
import { placeHold, releaseHold } from '#features/providers/holds/store';
import { changePin, createPin } from '#features/providers/pins/store';
import { holdPresence, saveWorker } from '#features/scheduling/workers.store';
import { aFinding, AWS } from '#test/builders';
import { tempFolder } from '#test/folders';
import { commitAll } from '#test/shifts';
import { many, recordedFleet, REPLACED_BY_PROVIDER } from '#test/recorded-fleet';

const DAY = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY);
const pending = { cause: 'config-change', nextApply: 'updates' } as const;

test('a quiet fleet, an ordinary merge and apply, and a scan by hand after weeks raise nothing', async () => {
  const fleet = await recordedFleet({ anomalies: { pipelineHolders: ['runner@*'] } });
  for (let day = 0; day < 4; day++) await fleet.scan('app', { state: { resourceCount: 40 } });
  const merged = [
    ...many(30, pending),
    ...many(20, { ...pending, nextApply: 'destroys' }).map((one) => ({
      ...one,
      address: `${one.address}.old`,
    })),
  ];
  await fleet.scan('app', { inputsDigest: 'merged', findings: merged, state: { resourceCount: 40 } });
  await fleet.watch('app', { serial: 2, resourceCount: 20 }, 'runner@ci/agent-7');
  await fleet.scan('app', { inputsDigest: 'merged', state: { serial: 2, resourceCount: 20 } });
  // Merged and applied between two scans.
  await fleet.scan('app', {
    inputsDigest: 'again',
    state: { serial: 3, resourceCount: 5, engineVersion: '1.15.6' },
  });
  // The scan after a merge and apply fails; a removed block is seen pending, then applied; a deployment is pending.
  await fleet.scan('shrunk', { commit: 'one', state: { resourceCount: 40 } });
  const shrunk = { commit: 'two', inputsDigest: 'two', state: { serial: 2, resourceCount: 20 } };
  await fleet.scan('shrunk', { ...shrunk, fails: true });
  await fleet.scan('shrunk', { ...shrunk, findings: many(15, { ...pending, nextApply: 'leaves' }) });
  await fleet.scan('shrunk', { ...shrunk, state: { serial: 3, resourceCount: 5 } });
  await fleet.scan('deployed', { findings: many(12, { ...pending, nextApply: 'replaces' }) });
  // An upgrade of the engine that the code asks for.
  const folder = tempFolder({ 'main.tf': 'terraform {\n  required_version = "~> 1.16"\n}\n' });
  await fleet.add('upgraded', { source: { id: folder, name: 'own', kind: 'path', folder }, path: '.' });
  await fleet.scan('upgraded');
  await fleet.watch('upgraded', { serial: 2, engineVersion: '1.16.0' }, 'runner@ci');
  await fleet.scan('downstream', { upstreamDigest: 'before' });
  await fleet.scan('downstream', { upstreamDigest: 'applied', findings: many(1, pending) });
  await fleet.db.workspace.updateMany({ data: { lastScanAt: inDays(-30) } });
  expect(await fleet.alerts()).toEqual([]);
  expect(await fleet.db.anomaly.count()).toBe(0);
});

describe('a plan', () => {
  test('that changes with the same code is an anomaly until that change is gone, and a failed scan ends nothing', async () => {
    const fleet = await recordedFleet();
    await fleet.scan('app');
    await fleet.scan('app', { findings: [aFinding()] });
    expect(await fleet.kinds()).toEqual([]);
    await fleet.scan('app', { findings: many(1, pending) });
    await fleet.scan('app', { findings: many(1, pending) });
    await fleet.scan('app', { fails: true });
    expect(await fleet.alerts()).toEqual([
      'anomaly opened: The plan of app changed, though its code did not',
    ]);
    await fleet.scan('app', {
      inputsDigest: 'merged',
      findings: [aFinding({ ...pending, address: 'aws_vpc.new' })],
    });
    expect(await fleet.alerts()).toEqual([
      'anomaly resolved: The plan of app changed, though its code did not',
    ]);
  });

  test("spikes against the workspace's own history, and stays a spike for as long as it lasts", async () => {
    const fleet = await recordedFleet();
    for (let day = 0; day < 3; day++) {
      await fleet.scan('calm', { findings: many(1) });
      await fleet.scan('busy', { findings: many(10) });
    }
    for (let day = 0; day < 5; day++) await fleet.scan('calm', { findings: many(12) });
    await fleet.scan('busy', { findings: many(12) });
    expect(await fleet.anomalies()).toMatchObject([
      { title: '12 resources drifted in calm, where 1 is usual' },
    ]);
  });

  test("that replaces many is an anomaly, which a shift's alert tells of where a provider did it", async () => {
    const fleet = await recordedFleet();
    await fleet.scan('moved');
    await fleet.scan('moved', {
      version: '5.84.0',
      lockFileDigest: 'new',
      findings: many(10, REPLACED_BY_PROVIDER),
    });
    await fleet.scan('edited', {
      findings: many(10, { ...pending, nextApply: 'replaces', harm: 'data-loss', severity: 'critical' }),
    });
    expect(await fleet.anomalies()).toMatchObject([
      { kind: 'mass-replacement', severity: 'critical', workspaces: [{ name: 'edited' }] },
      { kind: 'mass-replacement', severity: 'high', workspaces: [{ name: 'moved' }] },
    ]);
    expect((await fleet.alerts()).map((line) => line.split(':')[0])).toEqual([
      'anomaly opened',
      'shift opened',
    ]);
  });
});

test('a snooze ends when the anomaly becomes more severe', async () => {
  const fleet = await recordedFleet();
  const replaced = { ...pending, nextApply: 'replaces', severity: 'high' } as const;
  await fleet.scan('app', { findings: many(10, replaced) });
  const [anomaly] = await fleet.anomalies();
  await triageAnomaly(fleet.db, anomaly!.id, { snoozedUntil: inDays(1).toISOString() }, 'on-call');
  await fleet.alerts();
  await fleet.scan('app', { findings: many(10, { ...replaced, harm: 'data-loss' }) });
  expect(await fleet.alerts()).toEqual([expect.stringMatching(/^anomaly worsened/)]);
  expect(await fleet.anomalies()).toMatchObject([{ severity: 'critical', snoozedUntil: null }]);
});

test('the same drift in many workspaces counts only where it can have happened at once', async () => {
  const fleet = await recordedFleet();
  const at = (days: number) => ({ outcome: { startedAt: inDays(days) } });
  const findings = [aFinding({ attributes: ['tags'] })];
  await fleet.scan('earlier', at(-3));
  await fleet.scan('earlier', { findings, ...at(-2) });
  await fleet.scan('first-scan', { findings });
  for (const name of ['a', 'b', 'c']) await fleet.scan(name, at(-1));
  for (const name of ['a', 'b']) await fleet.scan(name, { findings });
  expect(await fleet.kinds()).toEqual([]);
  await fleet.scan('c', { findings });
  expect(await fleet.alerts()).toEqual([
    'anomaly opened: tags of aws_instance changed in 3 workspaces at once',
  ]);
  await fleet.scan('a');
  expect(await fleet.kinds()).toEqual([]);
});

describe('a state', () => {
  test('written outside the pipeline names its writer once, whoever sees it first', async () => {
    const fleet = await recordedFleet({ anomalies: { pipelineHolders: ['runner@*'] } });
    await fleet.scan('app');
    await fleet.scan('app', { state: { serial: 2 } });
    await fleet.watch('app', { serial: 2 }, 'on-call@laptop');
    await fleet.watch('app', { serial: 2 }, 'on-call@laptop');
    expect(await fleet.alerts()).toEqual([
      'anomaly opened: The state of app was written outside the pipeline, by on-call@laptop',
    ]);

    const [{ id }] = (await fleet.anomalies()) as any;
    await triageAnomaly(fleet.db, id, { resolved: true, note: 'An agreed repair' }, 'on-call');
    await fleet.watch('app', { serial: 2 }, 'on-call@laptop');
    expect(await fleet.kinds()).toEqual([]);
    expect(await fleet.db.auditEntry.findMany()).toMatchObject([
      { action: 'anomaly.triage', actor: 'on-call' },
    ]);
  });

  test('written outside a run names its writer, unless that was long before the first scan', async () => {
    const fleet = await recordedFleet();
    const written = (days: number) => ({
      outsideRun: true,
      writtenBy: 'network-team',
      writtenAt: inDays(days).toISOString(),
    });
    await fleet.scan('old', { state: written(-100) });
    await fleet.scan('new', { state: written(-1) });
    expect(await fleet.alerts()).toEqual([
      'anomaly opened: The state of new was written outside a run, by network-team',
    ]);
    await fleet.db.anomaly.updateMany({ data: { changedAt: inDays(-8) } });
    expect(await fleet.kinds()).toEqual([]);
  });

  test('written during a hold is critical, but only where the hold applies', async () => {
    const fleet = await recordedFleet();
    await fleet.scan('held', { version: '5.84.0' });
    await fleet.scan('spared');
    const wanted = {
      provider: 'aws',
      version: '5.84.0',
      workspaces: [],
      owner: 'on-call',
      reason: 'Replacements',
    };
    const hold = await placeHold(fleet.db, { ...wanted, reconveneAt: inDays(1).toISOString() }, 'on-call');
    await fleet.watch('held', { serial: 2, writtenAt: inDays(-1).toISOString() });
    await fleet.watch('spared', { serial: 2 });
    expect(await fleet.kinds()).toEqual([]);
    await fleet.watch('held', { serial: 3 });
    expect(await fleet.anomalies()).toMatchObject([{ kind: 'write-during-hold', severity: 'critical' }]);

    await fleet.alerts();
    await fleet.db.hold.updateMany({ data: { reconveneAt: inDays(-1) } });
    expect([...(await fleet.alerts()), ...(await fleet.alerts())]).toEqual([
      'hold worsened: Hold due for review: aws 5.84.0 in every workspace',
    ]);
    await releaseHold(fleet.db, hold.id, 'Pinned', 'on-call');
    await fleet.watch('held', { serial: 4 });
    expect(await fleet.alerts()).toEqual([
      'hold resolved: Hold released by on-call: aws 5.84.0 in every workspace',
    ]);
  });

  test.for([
    ['serial-went-back', { serial: 4 }],
    ['new-lineage', { lineage: 'other', serial: 1 }],
    ['newer-engine', { serial: 6, engineVersion: '1.16.0' }],
    ['resource-count-fell', { serial: 6, resourceCount: 10 }],
  ] as const)('raises %s once, even from scans that fail', async ([kind, change]) => {
    const fleet = await recordedFleet();
    const before = { serial: 5, resourceCount: 40 };
    await fleet.scan('app', { commit: 'one', state: before });
    await fleet.scan('app', { commit: 'one', state: { ...before, ...change }, fails: true });
    expect(await fleet.kinds()).toEqual([kind]);
    await fleet.scan('app', { commit: 'one', state: { ...before, ...change } });
    expect(await fleet.alerts()).toHaveLength(1);
  });

  test('that lost resources which the code still declares has fallen, even with a merge beside it', async () => {
    const fleet = await recordedFleet();
    const findings = many(8, { cause: 'state-edit', nextApply: 'creates' });
    const inventory = findings.map(({ address, type, provider }) => ({
      address,
      type,
      provider,
      identity: address,
    }));
    await fleet.scan('app', { inventory, state: { resourceCount: 10 } });
    await fleet.scan('app', { inputsDigest: 'merged', findings, state: { serial: 2, resourceCount: 2 } });
    expect(await fleet.anomalies()).toMatchObject([
      { title: 'The state of app fell from 10 resources to 2' },
    ]);
  });

  test('that a slow scan read before a write has not gone back', async () => {
    const fleet = await recordedFleet();
    await fleet.scan('app');
    await fleet.watch('app', { serial: 2 });
    await fleet.scan('app', { outcome: { startedAt: new Date(Date.now() - 60_000) } });
    expect(await fleet.kinds()).toEqual([]);
  });
});

test('two workspaces on one state or one object are found, but not one folder reached through two sources', async () => {
  const fleet = await recordedFleet();
  const item = (globalIdentity: string | null) => [
    { address: 'aws_vpc.main', type: 'aws_vpc', provider: AWS, identity: 'same-name', globalIdentity },
  ];
  await fleet.add('nested', { source: { id: '/infra/a', name: 'a', kind: 'path', folder: null }, path: '.' });
  await fleet.scan('a', { inventory: item('vpc-1') });
  await fleet.scan('nested', { inventory: item('vpc-1'), state: { location: 's3://state/a' } });
  await fleet.scan('named-alike', { inventory: item(null) });
  expect(await fleet.kinds()).toEqual([]);

  await fleet.db.workspace.update({ where: { id: 'nested' }, data: { removedAt: new Date() } });
  await fleet.scan('b', { inventory: item('vpc-1') });
  await fleet.scan('copy', { state: { location: 's3://state/b' } });
  expect((await fleet.anomalies()).map(({ title }) => title)).toEqual([
    'b and copy use one state',
    'a and b manage the same object',
  ]);
  await fleet.scan('a', { inventory: [] });
  expect(await fleet.kinds()).toEqual(['shared-state']);
});

test('a folder that was renamed does not share its state with its old name', async () => {
  const fleet = await recordedFleet();
  const folder = tempFolder({
    'new/main.tf': '',
    'old/.terraform/terraform.tfstate': '',
    'skipped/main.tf': '',
  });
  const source = { id: folder, name: 'infra', kind: 'path', folder } as const;
  const [renamed] = await Promise.all(['new', 'old', 'skipped'].map((name) => fleet.add(name, { source })));
  for (const name of ['old', 'new']) await fleet.scan(name, { state: { location: 's3://state/app' } });
  expect(await fleet.kinds()).toEqual(['shared-state']);
  await retireVanished(fleet.db, [renamed!]);
  expect(await fleet.kinds()).toEqual([]);
  expect(await fleet.db.workspace.findMany({ where: { removedAt: { not: null } } })).toMatchObject([
    { name: 'old' },
  ]);
});

test('two clones of one repository are not two workspaces on one state', async () => {
  const fleet = await recordedFleet();
  for (const [name, origin] of [
    ['clone', 'shop'],
    ['second-clone', 'shop'],
    ['copied-code', 'search'],
  ] as const) {
    expect(await fleet.kinds()).toEqual([]);
    const folder = tempFolder({ 'main.tf': '' });
    await commitAll(folder, 'Start');
    await execa('git', ['remote', 'add', 'origin', `https://example.test/${origin}.git`], { cwd: folder });
    await fleet.add(name, { source: { id: folder, name, kind: 'path', folder }, path: '.' });
    await fleet.scan(name, { state: { location: 's3://state/shop' } });
  }
  expect(await fleet.kinds()).toEqual(['shared-state']);
});

test('nor are a clone and its git source, but two branches are', async () => {
  const fleet = await recordedFleet();
  const folder = tempFolder({ 'main.tf': '' });
  await commitAll(folder, 'Start');
  await execa('git', ['remote', 'add', 'origin', 'git@example.test:team/shop.git'], { cwd: folder });
  for (const [name, kind, id] of [
    ['clone', 'path', folder],
    ['main', 'git', 'https://example.test/team/shop#main'],
    ['staging', 'git', 'https://example.test/team/shop#staging'],
  ] as const) {
    expect(await fleet.kinds()).toEqual([]);
    await fleet.add(name, { source: { id, name, kind, folder }, path: '.' });
    await fleet.scan(name, { state: { location: 's3://state/shop' } });
  }
  expect(await fleet.kinds()).toEqual(['shared-state']);
});

describe('scans', () => {
  test('are overdue only under a daemon that has had the time to run them', async () => {
    const fleet = await recordedFleet();
    await fleet.add('yearly', { schedule: `0 0 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *` });
    await fleet.add('nightly', { schedule: '30 23 * * *', timezone: 'Europe/Berlin' });
    for (const name of ['hourly', 'nightly', 'yearly', 'paused'])
      await fleet.scan(name, { outcome: { startedAt: inDays(-2) } });
    await fleet.db.workspace.update({ where: { id: 'paused' }, data: { paused: true } });
    const worker = { id: 'worker', host: 'host', cache: 'cache', accounts: null, slots: 1, problems: [] };
    const presence = await holdPresence(fleet.url, worker.id, {
      onConnect: () => saveWorker(fleet.db, worker),
    });
    onTestFinished(async () => presence[Symbol.asyncDispose]());
    expect(await fleet.kinds()).toEqual([]);

    await fleet.db.uptime.updateMany({ data: { since: inDays(-3) } });
    // A restart does not put the clock back.
    await fleet.db.worker.deleteMany();
    await saveWorker(fleet.db, worker);
    const names = async () =>
      (await fleet.anomalies()).map(({ workspaces }) => workspaces[0]!.name).toSorted();
    expect(await names()).toEqual(['hourly', 'nightly']);
    await fleet.db.uptime.updateMany({ data: { since: new Date() } });
    await fleet.scan('hourly');
    expect(await names()).toEqual(['nightly']);
  });

  test('that keep failing, or take far longer than usual, are anomalies until they recover', async () => {
    const fleet = await recordedFleet();
    for (let day = 0; day < 3; day++) {
      await fleet.scan('broken', { fails: true });
      await fleet.scan('slow', { outcome: { durationMs: 50_000 } });
      await fleet.scan('large', { outcome: { durationMs: 600_000 } });
    }
    for (const name of ['slow', 'large']) await fleet.scan(name, { outcome: { durationMs: 700_000 } });
    const anomalies = await fleet.anomalies();
    expect(anomalies).toMatchObject([
      { kind: 'scan-failing' },
      { kind: 'scan-slow', workspaces: [{ name: 'slow' }] },
    ]);
    await expect(triageAnomaly(fleet.db, anomalies[0]!.id, { resolved: true }, 'on-call')).rejects.toThrow(
      /resolves itself/,
    );
    for (const name of ['broken', 'slow']) await fleet.scan(name);
    expect(await fleet.kinds()).toEqual([]);
  });
});

test('a pin past its review date is an anomaly until the date is moved', async () => {
  const fleet = await recordedFleet();
  await fleet.scan('app');
  const wanted = {
    provider: 'aws',
    version: '5.83.1',
    workspaces: [],
    owner: 'on-call',
    link: 'https://example.test/1',
  };
  const pin = await createPin(fleet.db, { ...wanted, reviewAt: inDays(1).toISOString() }, 'on-call');
  await fleet.db.pin.updateMany({ data: { reviewAt: inDays(-1) } });
  expect(await fleet.kinds()).toEqual(['pin-overdue']);
  await changePin(fleet.db, pin.id, { reviewAt: inDays(30).toISOString() }, 'on-call');
  expect(await fleet.kinds()).toEqual([]);
});
