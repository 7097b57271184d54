import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { Config } from '#config/schema';
import { channelHealth, listDeliveries, retryDelivery } from '#features/alerts/queries';
import { HOUR, MINUTE, SECOND, startFleet, startReceiver } from '#test/alerting';
import { aFinding } from '#test/builders';
import { freePort } from '#test/lab';
import { pingsAnyone, startSlack } from '#test/slack';
import { SMTP_PASSWORD, startSmtp } from '#test/smtp';
import { sendTestMessage } from './test-message.ts';
import { signature } from './webhook.ts';

const drift = [aFinding()];
const tryChannel = (channel: object) =>
  sendTestMessage(
    Config.parse({ notifications: [channel] }).notifications[0]!,
    'https://driftline.example.com',
  );

async function withSlack(as: 'webhook' | 'bot') {
  const slack = await startSlack();
  const fleet = await startFleet({ notifications: [{ slack: as === 'bot' ? slack.bot : slack.webhook() }] });
  return { slack, ...fleet };
}

test('a plan of 212 changes reaches Slack as a summary, the worst few and a link', async () => {
  const { slack, scan, pass } = await withSlack('webhook');
  const value = 'value-that-must-not-leave';
  const diff = [{ attribute: 'tags', path: 'tags', origin: 'drift', before: value, after: value }] as any;
  const findings = Array.from({ length: 212 }, (_, index) =>
    aFinding({
      address: `aws_instance.web["<!channel> @here ${'&'.repeat(400)} ${index}"]`,
      severity: index === 150 ? 'critical' : 'low',
      diff,
    }),
  );
  await scan('prod/network', findings);
  await pass();
  expect(slack.answers).toEqual([200]);
  const { title, text, payload } = slack.posts[0]!;
  expect(title).toBe('Drift in prod/network (changed outside the code): 212 resources');
  expect(text.split('\n')[1]).toMatch(/^• `aws_instance.web\["&lt;!channel&gt;.* 150"\]/);
  expect(text).toContain('and 207 more');
  expect(text).toContain('<https://driftline.example.com/workspaces/prod-network|');
  expect(pingsAnyone(payload)).toBe(false);
  expect(JSON.stringify(payload)).not.toContain(value);
});

test('with a token, the update and the resolution go in the thread, a second apart', async () => {
  const { slack, scan, pass } = await withSlack('bot');
  for (const findings of [drift, [aFinding({ severity: 'high' })], []]) {
    await scan('prod/web', findings);
    await pass();
  }
  const first = slack.posts[0]!.ts;
  expect(slack.posts.map(({ threadTs }) => threadTs)).toEqual([null, first, first]);
  expect(slack.posts.map(({ payload }) => payload.reply_broadcast)).toEqual([undefined, true, false]);
  expect(slack.answers).toEqual([200, 200, 200]);
});

test('a bot whose answer was lost finds its message instead of posting again', async () => {
  const { slack, scan, pass, db } = await withSlack('bot');
  slack.failNext('lost-answer');
  await scan('prod/web', drift);
  await pass();
  await pass();
  expect(slack.posts).toHaveLength(1);
  expect(await db.delivery.findMany()).toMatchObject([
    { status: 'sent', attempts: 2, receipt: slack.posts[0]!.ts },
  ]);
});

test('Retry-After holds back the whole channel for as long as it says', async () => {
  const { slack, scan, pass } = await withSlack('webhook');
  slack.failNext({ status: 429, retryAfter: 300 });
  await scan('a', drift);
  await scan('b', drift);
  await pass();
  await pass(299 * SECOND);
  expect(slack.answers).toEqual([429]);
  await pass(SECOND);
  expect(slack.answers).toEqual([429, 200, 200]);
});

test('an outage of hours shows on the dashboard, and ends with everything told in order', async () => {
  const { slack, scan, pass, db, context, logged } = await withSlack('webhook');
  slack.fail({ status: 500, body: `No route to ${slack.webhook().webhookUrl}` });
  for (const findings of [drift, []]) {
    await scan('prod/web', findings);
    await pass(4 * HOUR);
  }
  expect(await channelHealth(db, context.config.notifications)).toMatchObject([
    { name: 'slack', pending: 2, error: 'Slack answered 500.', lastSentAt: null },
  ]);
  expect(JSON.stringify([logged, await listDeliveries(db, { limit: 10 })])).not.toContain(slack.secret);
  slack.fail(null);
  await pass(MINUTE);
  expect(slack.posts.map(({ title }) => title.split(' ')[0])).toEqual(['Delayed,', 'Resolved:']);
});

test('a message that is rejected holds back no other, and can be tried again', async () => {
  const { slack, scan, pass, db, now } = await withSlack('webhook');
  slack.failNext({ status: 400, body: 'invalid_payload' });
  await scan('a', drift);
  await scan('b', drift);
  await pass();
  const { items } = await listDeliveries(db, { limit: 10, status: ['failed'] });
  expect(items).toMatchObject([{ id: '1', error: 'Slack answered 400 (invalid_payload).' }]);
  await retryDelivery(db, '1', 'on-call', now());
  await pass();
  expect(slack.posts.map(({ title }) => title.split(' ')[2])).toEqual(['b', 'a']);
  await expect(retryDelivery(db, '1', 'on-call', now())).rejects.toThrow('has been sent');
});

test.each([
  ['plain secret', Buffer.from('plain secret')],
  [`whsec_${Buffer.from([0, 255, 7]).toString('base64')}`, Buffer.from([0, 255, 7])],
])('the webhook is signed with %s, and a retry keeps its id', async (secret, key) => {
  const receiver = await startReceiver();
  const { scan, pass } = await startFleet({ notifications: [{ webhook: receiver.webhook('hook', secret) }] });
  receiver.answerNext(503);
  await scan('prod/web', drift);
  await pass();
  await pass();
  const [first, { headers, body }] = receiver.requests as any[];
  const signed = `${first.headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  expect(headers['webhook-signature']).toBe(
    `v1,${createHmac('sha256', key).update(signed).digest('base64')}`,
  );
  expect(JSON.parse(body)).toMatchObject({ type: 'drift.opened', data: { workspaces: ['prod/web'] } });
});

test("the signature matches the specification's own example", () => {
  const secret = ['whsec', 'MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw'].join('_');
  expect(signature(secret, 'msg_p5jXN8AQM9LWM0D4loKWxJek', '1614265330', '{"test": 2432232314}')).toBe(
    'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
  );
});

test('mail keeps names as text, and the resolution answers the first mail', async () => {
  const smtp = await startSmtp();
  const { scan, pass } = await startFleet({ notifications: [{ email: smtp.settings }] });
  for (const findings of [[aFinding({ address: 'aws_instance.web["<img src=x>"]' })], []]) {
    await scan('prod/web\r\nBcc: other@example.com', findings);
    await pass();
  }
  const [first, second] = smtp.mails;
  expect(first!.recipients).toEqual(['on-call@example.com']);
  expect(first!.headers.map(({ key }) => key)).not.toContain('bcc');
  expect(first!.text).toContain('- aws_instance.web["<img src=x>"]');
  expect(first!.html).toContain('&lt;img src=x&gt;');
  expect(second).toMatchObject({ subject: expect.stringContaining('Resolved'), inReplyTo: first!.messageId });
});

test('a test message arrives, or its error says what to mend and quotes no secret', async () => {
  const slack = await startSlack();
  const { settings, mails } = await startSmtp();
  const { user, password: _, ...anonymous } = settings;
  const smtpUrl = settings.smtpUrl.replace('//', `//${user}:${encodeURIComponent(SMTP_PASSWORD)}@`);
  await tryChannel({ slack: slack.bot });
  await tryChannel({ email: { ...anonymous, smtpUrl } });
  expect([slack.posts.length, mails.length]).toEqual([1, 1]);

  const broken: [object, string][] = [
    [
      { slack: { webhookUrl: `${slack.webhook().webhookUrl}x` } },
      'Slack answered 404 (no_service). Check its address.',
    ],
    [
      { slack: { webhookUrl: `http://127.0.0.1:${await freePort()}/secret` } },
      'Slack cannot be reached (ECONNREFUSED).',
    ],
    [
      { slack: { webhookUrl: 'http://[secret' } },
      'slack.webhookUrl is not a URL that starts with https:// or http://.',
    ],
    [
      { slack: { webhookUrl: '${NO_SUCH_HOOK}' } },
      "The configuration uses ${NO_SUCH_HOOK}, but NO_SUCH_HOOK is not set in Driftline's environment.",
    ],
    [{ slack: { ...slack.bot, token: 'xoxb-old' } }, 'Slack answered invalid_auth. Check slack.token.'],
    [
      { email: { ...settings, password: 'old' } },
      'The mail server answered 535 (EAUTH). Check email.user and email.password.',
    ],
    [
      { email: { ...settings, to: ['nobody@example.com', 'on-call@example.com'] } },
      'The mail server refused 1 recipient. Check email.to.',
    ],
  ];
  for (const [channel, message] of broken)
    await expect(tryChannel(channel)).rejects.toMatchObject({ message });
});
