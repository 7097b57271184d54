import { expect, test } from 'vitest';
import type { Alert } from '#contracts/alert';
import { queueAlerts } from '#store/outbox';
import { requestScans } from '#store/scan-requests';
import { triageFindings } from '#store/triage';
import { HOUR, MINUTE, SECOND, startFleet, startReceiver } from '#test/alerting';
import { aFinding } from '#test/builders';
import { deliverNow, tidyOutbox } from './deliver.ts';

const resized = aFinding({
  fixes: [{ kind: 'revert', title: 'Apply to put it back', code: null, location: null }],
});
const DRIFT = 'Drift in prod/web (out-of-band-change): 1 resource';
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `prod/app-${index + 10}`);

async function setUp(channel: object = {}) {
  const receiver = await startReceiver();
  const fleet = await startFleet({ notifications: [{ webhook: receiver.webhook(), ...channel }] });
  /** Keeps a sweep running, by leaving a workspace due. */
  const leaveDue = async () => {
    const { id } = await fleet.add('prod/last');
    await requestScans(fleet.db, [id], { trigger: 'schedule' });
    await fleet.db.scanRequest.updateMany({ data: { notBefore: fleet.now() } });
    return () => fleet.db.scanRequest.deleteMany();
  };
  return { ...fleet, ...receiver, leaveDue };
}

function aShift(overrides: Partial<Alert>): Alert {
  return {
    ...{
      kind: 'shift',
      transition: 'opened',
      subject: 'shift:1',
      groupKey: 'shift:aws@5.84.0',
      severity: 'high',
    },
    ...{ workspaceIds: [], title: 'aws 5.84.0', details: [], nextStep: 'Pin it.', path: '/shifts/1' },
    ...overrides,
  };
}

test('drift is told once with its cause, next step and link, then when it worsens and when it ends', async () => {
  const { scan, pass, messages, titles, db } = await setUp();
  const noise = aFinding({ address: 'aws_vpc.main', cause: 'representation-only', actionable: false });
  const unapplied = aFinding({ address: 'aws_subnet.new', cause: 'config-change' });
  for (const findings of [
    [resized, noise, unapplied],
    [resized],
    [{ ...resized, severity: 'high' as const }],
    [],
  ]) {
    await scan('prod/web', findings);
    await pass(HOUR);
  }
  expect(titles()).toEqual([DRIFT, `Update: ${DRIFT}`, `Resolved: ${DRIFT}`]);
  expect(messages()[0]).toMatchObject({
    url: 'https://driftline.example.com/findings/1',
    workspaces: ['prod/web'],
    sections: [{ lines: [`aws_instance.web: ${resized.summary}`], nextStep: 'Apply to put it back' }],
  });
  expect(await db.notice.count()).toBe(0);
});

test('the causes that one scan finds in a workspace are one message, the worst first', async () => {
  const { scan, pass, messages } = await setUp();
  await scan('prod/web', [
    resized,
    aFinding({ address: 'aws_s3_bucket.logs', cause: 'deleted-outside', severity: 'high' }),
  ]);
  await pass();
  expect(messages()).toMatchObject([
    {
      title: 'Drift in prod/web: 2 findings',
      severity: 'high',
      sections: [{ title: expect.stringContaining('deleted-outside') }, { title: DRIFT }],
    },
  ]);
});

test('a long first sweep posts within a minute, and then only a digest', async () => {
  const { scan, pass, messages, titles, leaveDue } = await setUp();
  const endSweep = await leaveDue();
  const names = numbered(30);
  for (const [index, name] of names.entries()) {
    await scan(name, [resized]);
    await pass(10 * SECOND);
    expect(messages()).toHaveLength(index < 5 ? 0 : 1);
  }
  await endSweep();
  await pass();
  expect(titles()).toEqual(['Drift in 6 workspaces: 6 findings', 'Drift in 24 workspaces: 24 findings']);
  expect(
    names.filter(
      (name) => !JSON.stringify(messages().map((one) => [one.sections, one.footnote])).includes(name),
    ),
  ).toEqual([]);
});

test('what is critical does not wait out a burst', async () => {
  const { scan, pass, messages, leaveDue } = await setUp();
  await leaveDue();
  for (const name of numbered(4)) await scan(name, [resized]);
  await pass(MINUTE);
  await scan('prod/db', [aFinding({ severity: 'critical' })]);
  await pass(MINUTE);
  expect(messages().map(({ severity }) => severity)).toEqual(['medium', 'critical']);
});

test('one expired credential is one message, though its workspaces fail and recover minutes apart', async () => {
  const { scan, pass, titles } = await setUp();
  const names = numbered(6);
  for (const found of ['credentials-expired', 'credentials-expired', []]) {
    for (const name of names) {
      await scan(name, found, { account: 'prod' });
      await pass(10 * MINUTE);
    }
  }
  expect(titles()).toEqual([
    'Scans in account prod keep failing (credentials-expired): 1 workspace',
    'Resolved: Scans in account prod work again: 1 workspace',
  ]);
});

test('workspaces that join a failure which nobody mends are told in the end', async () => {
  const { scan, pass, messages } = await setUp();
  for (const name of numbered(3)) {
    await scan(name, 'plan-errored');
    await scan(name, 'plan-errored');
    await pass(MINUTE);
  }
  await pass(4 * HOUR);
  expect(messages().map(({ workspaces }) => workspaces)).toEqual([
    ['prod/app-10'],
    ['prod/app-11', 'prod/app-12'],
  ]);
});

test('a shift that reaches 38 workspaces is one message, until it gets more severe', async () => {
  const { db, pass, titles, leaveDue } = await setUp();
  await leaveDue();
  for (let count = 1; count <= 38; count++) {
    await queueAlerts(db, [
      aShift({ transition: count === 1 ? 'opened' : 'worsened', title: `aws in ${count}` }),
    ]);
    await pass(10 * SECOND);
  }
  expect(titles()).toEqual(['aws in 18']);
  await queueAlerts(db, [aShift({ transition: 'worsened', title: 'aws in 38', severity: 'critical' })]);
  await pass();
  expect(titles()).toEqual(['aws in 18', 'Update: aws in 38']);
});

test('routes choose by team, environment, account, kind and severity', async () => {
  const { configure, webhook, scan, pass, messages, db } = await setUp();
  const routes = {
    team: { team: 'network' },
    both: { team: ['network', 'web'], environment: 'production' },
    account: { account: 'staging' },
    kind: { kind: 'shift' },
    severity: { severity: 'high' },
  };
  configure({
    notifications: Object.entries(routes).map(([name, match]) => ({ name, match, webhook: webhook(name) })),
  });
  await scan('a', [resized], { team: 'network', environment: 'staging', account: 'staging' });
  await scan('b', [aFinding({ severity: 'high' })], { team: 'web', environment: 'production' });
  await scan('c', [resized]);
  await queueAlerts(db, [aShift({ workspaceIds: ['c'], severity: 'low' })]);
  await pass();
  const heard = Object.keys(routes).map((name) => messages(name).flatMap(({ workspaces }) => workspaces));
  expect(heard).toEqual([['a'], ['b'], ['a'], ['c'], ['b']]);
});

test('low severities wait out quiet hours on the local clock, and what ends meanwhile is never told', async () => {
  const quietHours = { from: '22:00', to: '07:00', timezone: 'Europe/Berlin' };
  const { setClock, scan, pass, messages } = await setUp({ quietHours });
  const heard = () => messages().flatMap(({ workspaces }) => workspaces);
  // The clocks go forward this night.
  setClock('2027-03-27T21:00:00Z');
  await scan('waits', [resized]);
  await scan('passes', [resized]);
  await scan('urgent', [aFinding({ severity: 'high' })]);
  await pass(HOUR);
  await scan('passes', []);
  await pass(7 * HOUR - SECOND);
  expect(heard()).toEqual(['urgent']);
  await pass(SECOND);
  expect(heard()).toEqual(['urgent', 'waits']);
});

test('a reminder repeats what is open, with who changed it, until it is acknowledged', async () => {
  const { db, scan, pass, messages, titles, now } = await setUp({ remindAfter: '24h' });
  await scan('prod/web', [resized]);
  await pass();
  await db.finding.updateMany({ data: { attribution: { actor: 'on-call through the console' } } });
  await pass(23 * HOUR);
  await pass();
  expect(titles()).toEqual([DRIFT]);
  await pass(HOUR);
  await pass();
  await triageFindings(db, { ids: ['1'], acknowledged: true }, 'on-call', now());
  await pass(48 * HOUR);
  await pass();
  expect(titles()).toEqual([DRIFT, `Still open: ${DRIFT}`]);
  expect(messages()[1].sections[0].lines[0]).toContain('Changed by on-call through the console.');
});

test('drift waits a moment to name who made it, but not for an audit trail that is silent', async () => {
  const { db, configure, webhook, scan, pass, messages } = await setUp();
  configure({ notifications: [{ webhook: webhook() }], attribution: { enabled: true } });
  await scan('traced', [resized]);
  await pass(10 * SECOND);
  await db.finding.updateMany({ data: { attribution: { actor: 'on-call through the console' } } });
  await pass(0);
  await scan('silent', [resized]);
  await pass(20 * SECOND);
  expect(messages().map(({ sections }) => sections[0].lines[0].split(resized.summary)[1])).toEqual([
    ' Changed by on-call through the console.',
    '',
  ]);
});

test('a snoozed finding waits for its date, unless it gets worse', async () => {
  const { db, scan, pass, messages, now } = await setUp();
  const heard = () => messages().flatMap(({ workspaces }) => workspaces);
  await scan('stays', [resized]);
  await scan('worsens', [resized]);
  await triageFindings(db, { ids: ['1', '2'], snoozedUntil: '2027-01-06T12:00:00Z' }, 'on-call', now());
  await pass(HOUR);
  expect(heard()).toEqual([]);
  await scan('worsens', [aFinding({ nextApply: 'replaces' })]);
  await pass();
  expect(heard()).toEqual(['worsens']);
  await pass(23 * HOUR);
  expect(heard()).toEqual(['worsens', 'stays']);
});

test('the first channel to be configured hears what is still open, however old', async () => {
  const { db, context, configure, webhook, scan, pass, titles } = await setUp();
  configure({});
  await scan('prod/web', [resized]);
  await scan('prod/mended', [resized]);
  await scan('prod/mended', []);
  await pass();
  await db.outboxAlert.updateMany({ data: { createdAt: new Date(0) } });
  await tidyOutbox(context);
  expect(await db.outboxAlert.count()).toBe(1);
  configure({ notifications: [{ webhook: webhook() }] });
  await pass();
  expect(titles()).toEqual([DRIFT]);
});

test('tidying forgets a finding that ended as noise, but not one whose end is yet to be told', async () => {
  const { db, context, scan, pass, titles } = await setUp();
  for (const name of ['prod/web', 'prod/noise']) await scan(name, [resized]);
  await pass();
  await scan('prod/noise', [{ ...resized, actionable: false }]);
  for (const name of ['prod/web', 'prod/noise']) await scan(name, []);
  await tidyOutbox(context);
  await pass();
  expect(titles().slice(2)).toEqual([`Resolved: ${DRIFT}`]);
  expect(await db.notice.count()).toBe(0);
});

test('what a renamed channel had yet to hear follows it', async () => {
  const { configure, webhook, scan, pass, titles } = await setUp();
  await scan('prod/web', [resized]);
  await pass(0);
  configure({ notifications: [{ name: 'renamed', webhook: webhook() }] });
  await pass(0);
  await pass();
  expect(titles()).toEqual([DRIFT]);
});

test('processes that deliver at once send each message once', async () => {
  const { context, scan, titles } = await setUp();
  for (const name of numbered(3)) await scan(name, [resized]);
  await Promise.all([1, 2, 3].map(() => deliverNow(context)));
  expect(titles()).toEqual(numbered(3).map((name) => DRIFT.replace('prod/web', name)));
});
