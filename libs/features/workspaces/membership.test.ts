// Whatever happens to a fleet, and in whatever order, what is derived from it stays true.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AnomalyQuery } from '#contracts/anomaly';
import { NewRule } from '#contracts/rule';
import { FindingQuery, TO_ACT_ON_FILTERS } from '#contracts/stored-finding';
import { WorkspaceQuery } from '#contracts/workspace';
import type { Db } from '#db/database';
import { recordReadings } from '#features/locks/record.job';
import { readOverview } from '#features/overview/queries';
import { endRun, queueCanary, requestCanary } from '#features/providers/canaries/store';
import { impactOf } from '#features/providers/shifts/impact';
import { runScan } from '#features/scans/scan.job';
import { evaluate } from '#features/system/evaluate.job';
import { applyRetention } from '#features/system/retention.job';
import { startFleet, startReceiver } from '#test/alerting';
import { aFinding, AWS } from '#test/builders';
import { many, recordedFleet, REPLACED_BY_PROVIDER } from '#test/recorded-fleet';
import * as firstLoad from '#test/restartable-fleet';
import { retire } from './membership.store.ts';
import { retireMissing, saveWorkspaces, setPaused } from './store.ts';

const page = { limit: 100 };
const LATER = '2099-01-01T00:00:00Z';
const NAMES = ['canaried', 'shifted', 'locked', 'plain'];
const HARMED = many(2, REPLACED_BY_PROVIDER);
const TRIAL = { provider: AWS, version: '6.0.0', requestedBy: 'on-call' };
const DRIFT = {
  root: aFinding({ address: 'demo.root', severity: 'high' }),
  follower: aFinding({ address: 'demo.follower', cause: 'cascade', root: 'demo.root' }),
  unapplied: aFinding({ address: 'demo.unapplied', cause: 'config-change' }),
  noise: aFinding({ address: 'demo.noise', cause: 'representation-only', actionable: false }),
};
type Kind = keyof typeof DRIFT;

const troubledScan = (name: string, findings = [] as typeof HARMED) => ({
  ...(name === 'shifted' ? { version: '5.84.0', findings: [...findings, ...HARMED] } : { findings }),
  state: { serial: name === 'locked' ? 3 : 5 },
});

async function derivedBy(code: typeof firstLoad, db: Db) {
  return {
    canaries: (await code.listCanaries(db, page)).items.map(({ updatedAt: _, ...canary }) => canary),
    shifts: (await code.listShifts(db, page)).items,
    locks: (await code.listEpisodes(db, page)).items,
    anomalies: (await code.listAnomalies(db, AnomalyQuery.parse({}))).items,
  };
}

/** One workspace each with a harmful canary, an open shift, and a stale lock with an anomaly. */
async function troubledFleet() {
  const fleet = await recordedFleet();
  const { db, context } = fleet;
  for (const [index, name] of NAMES.entries()) {
    await fleet.add(name, { account: name === 'plain' ? null : `account-${index % 2}` });
    await fleet.scan(name, { state: { serial: 5 } });
  }
  for (const name of ['shifted', 'locked']) await fleet.scan(name, troubledScan(name));
  await queueCanary(db, TRIAL, ['canaried', 'plain']);
  for (const { id, workspaceId } of await db.canaryRun.findMany()) {
    const evidence = { runs: [], samples: [], oldVersion: '', engine: '', obstacle: null };
    await endRun(db, id, {
      inputsDigest: '',
      evidence,
      impact: impactOf(workspaceId === 'canaried' ? HARMED : []),
    });
  }
  const lock = {
    id: 'lock',
    who: 'ci',
    operation: null,
    createdAt: '2020-01-01T00:00:00Z',
    engineVersion: null,
  };
  const reading = {
    state: 'held' as const,
    lock: { ...lock, holderAlive: null, releasable: true, facts: [] },
  };
  await recordReadings(context, [
    { workspace: context.workspaces.get('locked')!, at: new Date(), reading, header: null },
  ]);
  await evaluate(context);
  const bringBack = (names: string[]) =>
    saveWorkspaces(
      db,
      names.map((name) => context.workspaces.get(name)!),
    );
  return { ...fleet, bringBack, derived: () => derivedBy(firstLoad, db) };
}

test('a fleet that leaves and returns is as it was, and nothing runs while it is away', async () => {
  const { db, context, bringBack, derived } = await troubledFleet();
  const before = await derived();
  expect(before).toMatchObject({
    canaries: [{ status: 'harmful' }],
    shifts: [{ status: 'open' }],
    locks: [{ state: 'stale' }],
    anomalies: [{ kind: 'serial-went-back' }, { kind: 'plan-changed-without-commit' }],
  });
  await retire(db, NAMES);
  await evaluate(context);
  expect(await derived()).toMatchObject({ canaries: [{ status: 'inconclusive' }], anomalies: [] });
  await bringBack(NAMES);
  await evaluate(context);
  expect(await derived()).toEqual(before);
});

test('a source whose path is mistyped keeps its workspaces, and one that is replaced does not', async () => {
  const { db } = await troubledFleet();
  const after = async (sources: string[], unread: string[]) => {
    await retireMissing(db, {
      accounts: null,
      foundIds: new Set(),
      sourceIds: new Set(sources),
      unreadSourceIds: new Set(unread),
    });
    return (await readOverview(db)).workspaces;
  };
  expect([
    await after(['/infra'], ['/infra']),
    await after(['/ifnra'], ['/ifnra']),
    await after(['/other'], []),
  ]).toEqual([4, 4, 0]);
});

test('a scan that finds its workspace gone stores no failure', async () => {
  const { db, context } = await troubledFleet();
  await retire(db, ['plain']);
  const scans = await db.scan.count();
  expect(await runScan({ ...context, workspaces: new Map() }, { workspaceId: 'plain' } as any)).toEqual({
    result: null,
    retryInMs: null,
  });
  expect(await db.scan.count()).toBe(scans);
});

test('a canary leaves a paused workspace alone', async () => {
  const { db } = await troubledFleet();
  await setPaused(db, 'plain', true);
  const request = (workspaces: string[]) =>
    requestCanary(db, { provider: 'aws', version: '7.0.0', workspaces }, 'on-call');
  await expect(request(['plain'])).rejects.toThrow('is paused');
  expect((await request([])).counts.waiting).toBe(3);
});

test('drift is alerted again after a return only if its alert was closed meanwhile', async () => {
  const { webhook, titles } = await startReceiver();
  const { db, context, add, scan, pass } = await startFleet({ notifications: [{ webhook: webhook() }] });
  await scan('web', [DRIFT.root]);
  await pass();
  for (const daysAway of [0, 2]) {
    await db.workspace.updateMany({ data: { removedAt: new Date(Date.now() - daysAway * 86_400_000) } });
    await applyRetention(context);
    await pass();
    await saveWorkspaces(db, [await add('web')]);
    await pass();
  }
  expect(titles().map((title) => title.split('Drift')[0])).toEqual(['', 'Closed: ', '']);
});

const aName = fc.constantFrom(...NAMES);
const aKind = fc.constantFrom<Kind>('root', 'follower', 'unapplied');
const aStep = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      does: fc.constant('scan'),
      name: aName,
      kinds: fc.subarray(Object.keys(DRIFT) as Kind[], { minLength: 1 }),
    }),
  },
  {
    weight: 3,
    arbitrary: fc.record({
      does: fc.constantFrom('snooze', 'snooze', 'wake', 'acknowledge'),
      name: aName,
      kind: aKind,
    }),
  },
  { weight: 2, arbitrary: fc.record({ does: fc.constantFrom('leave', 'return', 'return'), name: aName }) },
  { weight: 2, arbitrary: fc.record({ does: fc.constant('toggle a rule'), kind: aKind }) },
  { weight: 1, arbitrary: fc.record({ does: fc.constant('restart') }) },
);

test('after each of many random steps, every count is what was done, and equals the list behind it', async () => {
  const { url, context: first } = await troubledFleet();
  const present = new Set(NAMES);
  const found = () => [...present].map((name) => first.workspaces.get(name)!);
  let code = firstLoad;
  let fleet = await code.start(url, found());
  onTestFinished(() => fleet.stop());
  /** Each workspace's open findings, and whether they are snoozed. */
  const open = new Map(NAMES.map((name) => [name, new Map<Kind, boolean>()]));
  const rules = new Map<Kind, string>();

  async function take({ does, name, kind, kinds }: any) {
    const { db, context } = fleet;
    const own = open.get(name)!;
    if (does === 'scan' && present.has(name)) {
      await fleet.scan(
        name,
        troubledScan(
          name,
          kinds.map((one: Kind) => DRIFT[one]),
        ),
      );
      open.set(name, new Map(kinds.map((one: Kind) => [one, own.get(one) ?? false])));
    } else if (['snooze', 'wake', 'acknowledge'].includes(does) && own.has(kind)) {
      const { id } = await db.finding.findFirstOrThrow({
        where: { workspaceId: name, address: `demo.${kind}`, resolvedAt: null },
      });
      const change =
        does === 'acknowledge' ? { acknowledged: true } : { snoozedUntil: does === 'snooze' ? LATER : null };
      await code.triageFindings(db, { ids: [String(id)], ...change }, 'on-call', new Date());
      const withFollower = kind === 'root' && own.has('follower') && !rules.has('follower');
      if (does !== 'acknowledge')
        for (const one of withFollower ? [kind, 'follower'] : [kind]) own.set(one, does === 'snooze');
    } else if (does === 'leave' && present.delete(name)) await fleet.discover(found());
    else if (does === 'return' && present.add(name)) await fleet.discover(found());
    else if (does === 'toggle a rule') {
      const id = rules.get(kind);
      const rule = NewRule.parse({
        address: `demo.${kind}`,
        reason: 'Known',
        owner: 'web',
        expiresAt: LATER,
      });
      if (id && rules.delete(kind)) await code.removeRule(context, id, 'on-call');
      else rules.set(kind, (await code.createRule(context, rule, 'on-call')).id);
    } else if (does === 'restart') {
      await fleet.stop();
      vi.resetModules();
      code = await import('#test/restartable-fleet');
      fleet = await code.start(url, found());
    }
    await code.evaluate(fleet.context);
  }

  function expectedRows() {
    return [...present].flatMap((name) => {
      const due = (kind: Kind) => open.get(name)!.get(kind) === false && !rules.has(kind);
      const kinds = (['root', 'unapplied', 'follower'] as const).filter(
        (kind) => due(kind) && !(kind === 'follower' && due('root')),
      );
      return [...kinds.map((kind) => DRIFT[kind]), ...(name === 'shifted' ? HARMED : [])].map(
        ({ address }) => `${name} ${address}`,
      );
    });
  }

  const list = (filters: object) => code.listFindings(fleet.db, { ...FindingQuery.parse({}), ...filters });
  const due = async (filters: object = {}) =>
    (await list({ ...TO_ACT_ON_FILTERS, ...filters, limit: 1 })).total;
  const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

  const steps = fc.sample(aStep, process.env.LONG_TESTS ? 400 : 40).toSpliced(25, 0, { does: 'restart' });
  for (const [index, step] of steps.entries()) {
    await take(step);
    const { db, context } = fleet;
    const at = `after ${JSON.stringify(steps.slice(0, index + 1).slice(-10))}`;
    const rows = (await list(TO_ACT_ON_FILTERS)).items.map(
      ({ workspace, address }) => `${workspace} ${address}`,
    );
    expect(rows.toSorted(), at).toEqual(expectedRows().toSorted());

    const overview = await code.readOverview(db);
    const time = new Date(Date.now() + 1);
    const report = await code.readReport(context, { week: 'current' }, time);
    const workspaces = (await code.listWorkspaces(db, WorkspaceQuery.parse({}))).items;
    const counts = [
      await due(),
      sum(overview.causes.map(({ findings }) => findings)),
      sum(workspaces.map(({ toActOn }) => toActOn)),
      sum(
        (await code.readSamples(db)).filter(({ name }) => name === 'open_findings').map(({ value }) => value),
      ),
      sum(overview.accounts.map(({ findings }) => findings)),
      report.drift.open,
    ];
    expect(counts, at).toEqual(counts.map(() => rows.length));
    expect(report.coverage, at).toMatchObject({ workspaces: present.size, ...overview.statuses });
    for (const { link, count, total } of await code.linkedCounts(context, report, time))
      expect(total, `${link} ${at}`).toBe(count);
    for (const { account, findings } of overview.accounts)
      expect(await due(account ? { account: [account] } : { hasAccount: false }), at).toBe(findings);
    for (const { cause, findings } of overview.causes)
      expect(await due({ cause: [cause] }), at).toBe(findings);
    for (const { id, hiding } of (await code.listRules(db, [], { ...page, status: ['active'] }, new Date()))
      .items)
      expect((await list({ ignoredBy: id })).total, at).toBe(hiding);

    const now = await derivedBy(code, db);
    const stale = (await code.listLocks(db, { ...page, state: ['stale'] })).total;
    expect(
      [
        now.canaries[0]!.status === 'harmful',
        now.shifts[0]!.status === 'open',
        now.locks[0]!.state === 'stale',
      ],
      at,
    ).toEqual(['canaried', 'shifted', 'locked'].map((name) => present.has(name)));
    const wentBack = now.anomalies.filter(({ kind }) => kind === 'serial-went-back').length;
    expect([stale, overview.staleLocks, wentBack], at).toEqual(Array(3).fill(Number(present.has('locked'))));
    await db.canaryRun.updateMany({ data: { dirty: true } });
    await db.providerMove.updateMany({ data: { dirty: true } });
    await code.evaluate(context);
    expect(await derivedBy(code, db), at).toEqual(now);
  }
  expect(code.evaluate).not.toBe(firstLoad.evaluate);
}, 300_000);
