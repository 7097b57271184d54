import { expect, test } from 'vitest';
import type { Alert } from '#contracts/alert';
import { queueAlerts } from './outbox.store.ts';
import { deleteExpired } from '#features/system/retention.store';
import { requestScans } from '#features/scheduling/requests.store';
import { triageFindings } from '#features/findings/triage.store';
import { HOUR, MINUTE, SECOND, startFleet, startReceiver } from '#test/alerting';
import { aFinding } from '#test/builders';
import { deliverNow } from './jobs.ts';
import { applyRetention } from '#features/system/retention.job';

const resized = aFinding({
  fixes: [{ kind: 'revert', title: 'Apply to put it back', code: null, location: null }],
});
const DRIFT = 'Drift in prod/web (changed outside the code): 1 resource';
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `prod/app-${index + 10}`);

async function setUp(channel: object = {}) {
  const receiver = await startReceiver();
  const fleet = await startFleet({ notifications: [{ webhook: receiver.webhook(), ...channel }] });
  /** Keeps a sweep running, by leaving a workspace due. */
  const leaveDue = async () => {
    const { id } = await fleet.add('prod/last');
    await requestScans(fleet.db, [id], { trigger: 'schedule' });
    await fleet.db.task.updateMany({ data: { notBefore: fleet.now() } });
    return () => fleet.db.task.deleteMany();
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
  const { scan, pass, messages, titles, db, context, now } = await setUp();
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
    sections: [{ lines: [`aws_instance.web: ${resized.summary}`], nextStep: 'Apply to put it back.' }],
  });
  expect(
    messages()
      .slice(1)
      .map(({ sections }) => sections[0].lines.at(-1)),
  ).toEqual(['Now high; it was medium.', 'aws_instance.web']);
  await deleteExpired(db, context.config.retention, new Date(now().getTime() + 49 * HOUR));
  expect(await db.notice.count()).toBe(0);
});

test('drift that flaps is told three times, and again only when it is worse or has stayed away', async () => {
  const { scan, pass, messages } = await setUp();
  const night = async (finding = resized) => {
    await scan('prod/web', [finding]);
    await pass(2 * HOUR);
    await scan('prod/web', []);
    await pass(22 * HOUR);
  };
  for (let day = 0; day < 5; day++) await night();
  await night({ ...resized, attributes: ['instance_type', 'user_data'] });
  await pass(26 * HOUR);
  expect(messages().map(({ news }) => news)).toEqual([
    'opened',
    'resolved',
    'opened',
    'resolved',
    'opened',
    'worsened',
    'resolved',
  ]);
  expect(messages()[4].sections[0].lines[1]).toContain('It keeps coming back');
  expect(messages()[5]).toMatchObject({
    url: 'https://driftline.example.com/findings/6',
    sections: [{ lines: [expect.any(String), 'New since the last message: user_data.'] }],
  });
  expect(new Set(messages().flatMap(({ subjects }) => subjects)).size).toBe(1);
});

test('an attribute that comes and goes on a drifted resource is news once in two days', async () => {
  const { scan, pass, messages } = await setUp();
  const tagged = { ...resized, attributes: ['instance_type', 'tags'] };
  for (const hours of [1, 1, 1, 48]) {
    await scan('prod/web', [resized]);
    await pass(hours * HOUR);
    await scan('prod/web', [tagged]);
    await pass();
  }
  expect(messages().map(({ news }) => news)).toEqual(['opened', 'worsened', 'worsened']);
});

test('drift that reaches workspaces scanned minutes apart turns into a digest every quarter of an hour', async () => {
  const { scan, pass, messages } = await setUp();
  for (const name of numbered(20)) {
    await scan(name, [resized]);
    await pass(3 * MINUTE);
  }
  await pass(15 * MINUTE);
  expect(messages().map(({ workspaces }) => workspaces.length)).toEqual([1, 1, 1, 1, 5, 5, 5, 1]);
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
      sections: [{ title: expect.stringContaining('deleted outside the code') }, { title: DRIFT }],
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
  const { scan, pass, titles, messages } = await setUp();
  for (const found of ['credentials-expired', 'credentials-expired', []]) {
    for (const name of numbered(6)) {
      await scan(name, found, { account: 'prod' });
      await pass(10 * MINUTE);
    }
    await pass(12 * HOUR);
  }
  expect(titles()).toEqual([
    'Scans keep failing (credentials expired): 6 workspaces',
    'Resolved: Scans work again: 6 workspaces',
  ]);
  expect(messages()[0].sections[0].owners).toBe('Account: prod');
  expect(messages()[0].sections[0].nextStep).toContain("Renew the account's credentials.");
});

test('a workspace whose recovery is yet to be told alerts when it fails for another reason', async () => {
  const { scan, pass, titles } = await setUp();
  for (const found of ['timeout', 'timeout']) await scan('a', found);
  await pass();
  for (const found of [[], 'missing-state', 'missing-state']) await scan('a', found);
  await pass();
  expect(titles()).toEqual(
    ['timed out', 'no state found'].map((reason) => `Scans keep failing (${reason}): 1 workspace`),
  );
});

test('one failed scan is not told, and a recovery does not wait for ever for the others', async () => {
  const { scan, pass, messages } = await setUp();
  await scan('other', 'timeout');
  for (const name of ['a', 'b', 'a']) await scan(name, 'plan-failed');
  await pass();
  for (const name of ['other', 'b']) await scan(name, []);
  await pass(4 * HOUR);
  expect(messages()).toMatchObject([
    { news: 'opened', workspaces: ['a', 'b'] },
    { news: 'resolved', workspaces: ['b'] },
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

test('a shift that spreads for days is told daily, at once in a new environment, and to a team for its own', async () => {
  const { db, add, configure, webhook, pass, titles } = await setUp();
  configure({ notifications: [{ webhook: webhook() }, { webhook: webhook('web'), match: { team: 'web' } }] });
  const workspaceIds: string[] = [];
  for (let count = 1; count <= 7; count++) {
    const owners = {
      team: count === 1 ? 'web' : 'data',
      environment: count === 7 ? 'production' : 'staging',
    };
    workspaceIds.push((await add(`app-${count}`, owners)).id);
    const transition = count === 1 ? 'opened' : 'worsened';
    await queueAlerts(db, [aShift({ transition, workspaceIds, title: `aws in ${count}` })]);
    await pass();
    await pass(6 * HOUR);
  }
  expect(titles()).toEqual(['aws in 1', 'Update: aws in 4', 'Update: aws in 7']);
  expect(titles('web')).toEqual(['aws in 1', 'Update: aws in 7']);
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

test('the end of what woke a channel does not wait for the morning', async () => {
  const { db, pass, titles } = await setUp({ quietHours: { from: '00:00', to: '24:00' } });
  for (const alert of [aShift({}), aShift({ transition: 'resolved', severity: 'info' })]) {
    await queueAlerts(db, [alert]);
    await pass();
  }
  expect(titles()).toEqual(['aws 5.84.0', 'Resolved: aws 5.84.0']);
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

test('a finding that gets worse loses its snooze and acknowledgement, and says what is worse', async () => {
  const { db, scan, pass, messages, now } = await setUp();
  await scan('prod/web', [resized]);
  await pass();
  await triageFindings(
    db,
    { ids: ['1'], acknowledged: true, snoozedUntil: '2028-01-01T00:00:00Z' },
    'on-call',
    now(),
  );
  await scan('prod/web', [{ ...resized, severity: 'high', nextApply: 'replaces' }]);
  await pass();
  expect(messages()[1]).toMatchObject({ news: 'worsened', escalated: true });
  expect(messages()[1].sections[0].lines[1]).toBe(
    'Now high; it was medium. New since the last message: an apply replaces it.',
  );
  expect(await db.finding.findFirst()).toMatchObject({ snoozedUntil: null, acknowledgedBy: null });
});

test('the first channel to be configured hears what is still open, however old', async () => {
  const { db, context, configure, webhook, scan, pass, titles } = await setUp();
  configure({});
  await scan('prod/web', [resized]);
  await scan('prod/mended', [resized]);
  await scan('prod/mended', []);
  await pass();
  await db.outboxAlert.updateMany({ data: { createdAt: new Date(0) } });
  await applyRetention(context);
  expect(await db.outboxAlert.count()).toBe(1);
  configure({ notifications: [{ webhook: webhook() }] });
  await pass();
  expect(titles()).toEqual([DRIFT]);
});

test('a finding that turns to noise, or whose workspace has gone, is closed and says why', async () => {
  const { db, context, scan, pass, messages } = await setUp();
  for (const name of ['noise', 'gone']) await scan(name, [resized]);
  await pass();
  await scan('noise', [{ ...resized, actionable: false }]);
  await pass();
  await db.workspace.update({ where: { id: 'gone' }, data: { removedAt: new Date(0) } });
  await applyRetention(context);
  await pass();
  expect(
    messages()
      .slice(2)
      .map(({ title, sections }) => [title.split(' (')[0], ...sections[0].lines]),
  ).toEqual([
    ['Closed: Drift in noise', 'aws_instance.web: only a harmless difference is left.'],
    ['Closed: Drift in gone', 'The workspace is no longer in the fleet.'],
  ]);
  expect(await db.notice.count()).toBe(0);
});

test('a renamed channel gets what it had yet to send, and the end of what it was told', async () => {
  const { configure, webhook, scan, pass, titles, answerNext } = await setUp();
  answerNext(503);
  await scan('prod/web', [resized]);
  await pass();
  configure({ notifications: [{ name: 'renamed', webhook: webhook() }] });
  await scan('prod/web', []);
  await pass();
  expect(titles()).toEqual([DRIFT, `Delayed, and already over: ${DRIFT}`, `Resolved: ${DRIFT}`]);
});

test("a removed channel's unsent messages show as failed, and its news goes to the routes of today", async () => {
  const { db, configure, webhook, scan, pass, titles, answerNext } = await setUp();
  answerNext(503);
  await scan('prod/old', [resized]);
  await pass();
  await scan('prod/web', [resized]);
  await pass(0);
  configure({ notifications: [{ name: 'other', webhook: webhook('other') }] });
  await pass(0);
  await pass();
  expect(titles('other')).toEqual([DRIFT]);
  expect(await db.delivery.count({ where: { status: 'failed' } })).toBe(1);
});

test('processes that deliver at once send each message once', async () => {
  const { context, scan, titles } = await setUp();
  for (const name of numbered(3)) await scan(name, [resized]);
  await Promise.all([1, 2, 3].map(() => deliverNow(context)));
  expect(titles()).toEqual(numbered(3).map((name) => DRIFT.replace('prod/web', name)));
});
