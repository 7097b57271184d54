import { expect, test } from 'vitest';
import { Config } from '#config/schema';
import { NewRule } from '#contracts/rule';
import { about } from '#features/anomalies/detected';
import { triageAnomaly } from '#features/anomalies/queries';
import { expireAnomalies, saveAnomalies } from '#features/anomalies/store';
import type { OpenFinding } from '#features/findings/lifecycle';
import { triageFindings } from '#features/findings/triage.store';
import { placeHold, releaseHold } from '#features/providers/holds/store';
import { createRule, removeRule } from '#features/rules/edit.job';
import { sendTestMessage } from '#notify/test-message';
import { checkRoutes } from '#scanning/route-checks';
import { HOUR, startFleet, startReceiver } from '#test/alerting';
import { aFinding, aWorkspace } from '#test/builders';
import { startSlack } from '#test/slack';
import { analyseSketch } from '#test/plans';
import { channelHealth, dismissDelivery, listDeliveries, retryDelivery, routeProblems } from './queries.ts';
import { driftAlerts } from './scan-alerts.ts';

const drift = (count: number) =>
  Array.from({ length: count }, (_, index) => aFinding({ address: `demo.r${index}` }));

async function setUp() {
  const receiver = await startReceiver();
  const fleet = await startFleet({ notifications: [{ webhook: receiver.webhook() }] });
  const health = async () => (await channelHealth(fleet.db, fleet.context.config.notifications))[0];
  const step = async (name: string, found: ReturnType<typeof drift>) => {
    await fleet.scan(name, found);
    await fleet.pass(HOUR);
  };
  return { ...fleet, ...receiver, health, step };
}

test('an alert says the risk, and whose workspace it is', async () => {
  const slack = await startSlack();
  const { scan, pass } = await startFleet({ notifications: [{ slack: slack.webhook() }] });
  const open = aFinding({ harm: 'exposure', warnings: ['ingress grants access to everyone.'] });
  await scan('prod/web', [open], { account: 'main', environment: 'production', team: 'web' });
  await pass();
  expect(slack.posts[0]!.text).toContain('ingress grants access to everyone.');
  expect(slack.posts[0]!.text).toContain('Account: main · Environment: production · Team: web');
});

test('findings that share a message get the next step of the worst', async () => {
  const { step, messages } = await setUp();
  const withStep = (title: string, severity: 'low' | 'high') =>
    aFinding({
      address: `demo.${title}`,
      severity,
      fixes: [{ ...aFinding().fixes[0]!, kind: 'revert', title }],
    });
  await step('web', [withStep('first', 'low'), withStep('worst', 'high'), withStep('last', 'low')]);
  expect(messages()[0].sections).toMatchObject([{ nextStep: 'For the first of these: worst.' }]);
});

test('a resolution says what is left of its digest, and the last one does not', async () => {
  const { scan, pass, messages, titles } = await setUp();
  const names = Array.from({ length: 12 }, (_, index) => `app-${index + 10}`);
  for (const [some, found] of [
    [names, drift(1)],
    [names.slice(3), []],
    [names.slice(0, 1), []],
    [names.slice(1, 3), []],
  ] as const) {
    for (const name of some) await scan(name, [...found]);
    await pass(2 * HOUR);
  }
  expect(titles().map((title) => title.split('; ')[1])).toEqual([
    undefined,
    '3 others still open',
    '2 others still open',
    undefined,
    undefined,
  ]);
  expect(messages()[1].sections.at(-1)).toMatchObject({
    title: 'Still open: 3',
    lines: names.slice(0, 3).map((name) => expect.stringContaining(`In ${name}, demo.r0`)),
  });
});

test.each([
  [0, 'dropped', /^Resolved/],
  [1, 'sent', /^Delayed: .* Of its 2 items, 1 ended since/],
])('a refused alert with %i of 2 findings left is %s when retried', async (left, status, last) => {
  const { db, step, pass, answerNext, messages, now } = await setUp();
  answerNext(400);
  await step('web', drift(2));
  await step('web', drift(left));
  await retryDelivery(db, '1', 'on-call', now());
  await pass();
  expect((await listDeliveries(db, { limit: 10 })).items.at(-1)!.status).toBe(status);
  expect(`${messages().at(-1).title} ${messages().at(-1).footnote}`).toMatch(last);
});

test('a channel is failing only until a message gets through, and a failed one can be dismissed', async () => {
  const { db, step, answerNext, health } = await setUp();
  answerNext(400);
  await step('a', drift(1));
  expect(await health()).toMatchObject({ failing: true, failed: 1 });
  await step('b', drift(1));
  expect(await health()).toMatchObject({ failing: false, failed: 1 });
  await dismissDelivery(db, '1', 'on-call');
  expect(await health()).toMatchObject({ failing: false, failed: 0 });
});

test('an address that answers 200 with a page is not a Slack webhook', async () => {
  const slack = await startSlack();
  slack.failNext({ status: 200, body: '<!doctype html><title>ok</title>' });
  const [channel] = Config.parse({ notifications: [{ slack: slack.webhook() }] }).notifications;
  await expect(sendTestMessage(channel!, '')).rejects.toThrow('did not answer "ok"');
});

test('the channel hears once when a snooze ends, and again when a rule is removed', async () => {
  const { db, context, step, pass, messages, now } = await setUp();
  await step('web', drift(1));
  const snoozedUntil = new Date(+now() + 24 * HOUR).toISOString();
  await triageFindings(db, { ids: ['1'], snoozedUntil, acknowledged: true }, 'on-call', now());
  await pass(23 * HOUR);
  expect(messages()).toHaveLength(1);
  for (const _ of [1, 2, 3]) await pass(HOUR);
  const rule = await createRule(
    context,
    NewRule.parse({ reason: 'Known', owner: 'web', expiresAt: '2099-01-01' }),
    'on-call',
  );
  await pass();
  await removeRule(context, rule.id, 'on-call');
  await pass();
  expect(messages().map(({ title }) => title.split('Drift')[0])).toEqual([
    '',
    'Still open: ',
    'Closed: ',
    '',
  ]);
  expect(messages()[1].sections[0].lines.at(-1)).toBe('Its snooze has ended.');
});

test('a misspelt team is named by doctor and by the daemon, with the workspaces that it leaves unheard', async () => {
  const { db, add, webhook } = await setUp();
  const owners = { team: 'network', account: 'main' };
  await add('vpc', owners);
  const configOf = (match: object) =>
    Config.parse({ notifications: [{ name: 'net', webhook: webhook(), match }] });
  const checks = (match: object) => checkRoutes(configOf(match), [aWorkspace({ name: 'vpc', ...owners })]);
  expect(checks({ team: 'netwrok' })).toMatchObject([
    {
      status: 'failed',
      names: ['net'],
      message: expect.stringMatching(/"netwrok"\. Did you mean .?network/),
    },
    { status: 'warning', names: ['vpc'] },
  ]);
  expect(checks({ team: ['network', 'wbe'] })).toMatchObject([{ status: 'warning', names: ['net'] }]);
  expect(checks({ kind: 'report' })).toMatchObject([{ status: 'warning', names: ['vpc'] }]);
  expect(checks({ ...owners, severity: 'high' })).toEqual([]);
  expect(await routeProblems(db, configOf({ team: 'netwrok' }).notifications)).toEqual([
    expect.stringContaining('it gets no alerts'),
  ]);
});

test('an alert that an outage held back until it ended says so, gives no step and calls nobody', async () => {
  const slack = await startSlack();
  const { scan, pass } = await startFleet({
    notifications: [{ slack: slack.webhook() }],
    slack: { teams: { web: 'S0WEB' } },
  });
  slack.fail({ status: 503 });
  for (const found of [[aFinding({ severity: 'critical' })], []]) {
    await scan('web', found, { team: 'web' });
    await pass(HOUR);
  }
  slack.fail(null);
  await pass(HOUR);
  expect(slack.posts.map(({ title }) => title.split(':')[0])).toEqual([
    'Delayed, and already over',
    'Resolved',
  ]);
  expect(slack.posts[0]!.text).not.toMatch(/Next:|subteam/);
});

test('a resolution that an outage held back says that its drift came back', async () => {
  const { step, pass, answerNext, messages } = await setUp();
  await step('web', drift(1));
  answerNext(503, 503);
  await step('web', []);
  await step('web', drift(1));
  await pass(HOUR);
  expect(messages().slice(-2)).toMatchObject([
    {
      title: expect.stringMatching(/^Delayed: Resolved/),
      footnote: expect.stringContaining('It came back since'),
    },
    { title: expect.stringMatching(/^Drift/) },
  ]);
});

test('a step that fits only the worst says so, also under what is still open', async () => {
  const { step, messages } = await setUp();
  const fixedBy = (title: string, severity: 'high' | 'low') =>
    aFinding({
      address: `demo.${severity}`,
      severity,
      fixes: [{ kind: 'revert', title, code: null, location: null }],
    });
  const lasting = [fixedBy('Apply', 'low'), fixedBy('Revert by hand', 'high')];
  await step('web', [...lasting, ...drift(1)]);
  await step('web', lasting);
  const nextStep = 'For the first of these: Revert by hand.';
  expect(messages().map(({ sections }) => sections.at(-1))).toMatchObject([
    { nextStep },
    { nextStep, title: 'Still open: 2', severity: 'high' },
  ]);
});

const VOLUME = { address: 'aws_ebs_volume.data', state: { id: 'vol-1', size: 8 } };

test.each([
  [
    'taken out of the code',
    { ...VOLUME, actions: ['delete'] },
    /^Do not apply unless you mean to lose the data/,
  ],
  ['deleted by hand', { ...VOLUME, cloud: null }, /^Restore it from a backup/],
])('neither the finding nor the alert of a volume that was %s begins with an apply', (_, sketch, step) => {
  const [finding] = analyseSketch([sketch]).findings;
  const open = { id: '1', finding, ignoredBy: null } as OpenFinding;
  expect(finding!.fixes[0]!.title).toMatch(step);
  expect(driftAlerts({ id: 'w', name: 'w' }, 'opened', [open])[0]!.nextStep).toMatch(step);
});

test.each(['index-shift', 'config-change'] as const)(
  'any other step for a loss of data by %s begins with a warning',
  (cause) => {
    const finding = aFinding({ cause, nextApply: 'replaces', harm: 'data-loss', fixes: [] });
    const open = { id: '1', finding, ignoredBy: null } as OpenFinding;
    expect(driftAlerts({ id: 'w', name: 'w' }, 'opened', [open])[0]!.nextStep).toMatch(/^Do not apply yet/);
  },
);

test('a digest rates each of its parts, and does not call unapplied code drift', async () => {
  const { scan, pass, messages } = await setUp();
  const loss = aFinding({
    cause: 'config-change',
    nextApply: 'destroys',
    harm: 'data-loss',
    severity: 'critical',
  });
  for (const name of ['a', 'b', 'c', 'd'])
    await scan(name, [name === 'a' ? { ...loss, severity: 'high' } : loss]);
  await pass();
  const [{ title, sections }] = messages();
  expect(title).toBe('Unapplied code in 4 workspaces: 4 findings');
  expect(sections.map(({ severity }: any) => severity)).toEqual(['critical', 'critical', 'critical', 'high']);
});

test('the release of a hold names the holds that still cover its workspaces', async () => {
  const { db, add, pass, messages } = await setUp();
  for (const name of ['prod/a', 'prod/b', 'lab']) await add(name);
  const hold = (workspace: string) =>
    placeHold(
      db,
      { workspaces: [workspace], owner: 'ops', reason: 'Freeze', reconveneAt: '2099-01-01T00:00:00Z' },
      'ops',
    );
  const [first] = [await hold('prod/b'), await hold('prod/*'), await hold('lab')];
  await pass();
  await releaseHold(db, first.id, 'Done', 'ops');
  await pass();
  expect(messages().at(-1).sections.at(-1)).toMatchObject({
    title: 'Still open: 1',
    lines: ['On hold: all applies in prod/*'],
  });
});

test('an anomaly that a person resolves says who and why, and one that expired is not called open', async () => {
  const { db, add, pass, messages, now } = await setUp();
  const open = async (name: string, at: Date) => {
    const event = { ...about('new-lineage', await add(name)), severity: 'high' as const };
    const seen = [{ ...event, title: name, evidence: [], nextStep: 'Look.' }];
    await saveAnomalies(db, { open: [], seen, judged: [], now: at });
  };
  await open('new', now());
  await open('old', new Date(+now() - 2 * HOUR));
  await pass();
  await expireAnomalies(db, now(), HOUR);
  await triageAnomaly(db, '1', { resolved: true, note: 'A planned restore' }, 'on-call');
  await pass();
  expect(messages().at(-1)).toMatchObject({
    title: 'Resolved: new',
    sections: [{ lines: ['on-call marked it as resolved: A planned restore'] }],
  });
});
