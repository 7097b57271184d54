import { expect, test } from 'vitest';
import { Config } from '#config/schema';
import { NewRule } from '#contracts/rule';
import { triageFindings } from '#features/findings/triage.store';
import { createRule, removeRule } from '#features/rules/edit.job';
import { sendTestMessage } from '#notify/test-message';
import { checkRoutes } from '#scanning/route-checks';
import { HOUR, startFleet, startReceiver } from '#test/alerting';
import { aFinding, aWorkspace } from '#test/builders';
import { startSlack } from '#test/slack';
import { channelHealth, dismissDelivery, listDeliveries, retryDelivery, routeProblems } from './queries.ts';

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
  expect(messages()[0].sections).toMatchObject([{ nextStep: 'worst.' }]);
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
    '3 still open',
    '2 still open',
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
