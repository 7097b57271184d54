import { expect, test } from 'vitest';
import { triageFindings } from '#features/findings/triage.store';
import { placeHold } from '#features/providers/holds/store';
import { slackBot } from '#notify/slack-bot';
import { startFleet } from '#test/alerting';
import { aFinding } from '#test/builders';
import { pingsAnyone, startSlack } from '#test/slack';
import { buttonsOf } from '#test/slack-sockets';
import { answerClick } from './click.job.ts';
import { followSlackMessages } from './messages.job.ts';

const DRIFT = [aFinding({ address: 'aws_vpc.a' }), aFinding({ address: 'aws_vpc.b' })];

async function alerted(operator = ['U01']) {
  const slack = await startSlack();
  const notifications = [{ slack: { ...slack.bot, appToken: 'unused' } }];
  const fleet = await startFleet({ notifications, slack: { roles: { operator } } }, new Date().toISOString());
  await fleet.scan('prod/web', DRIFT);
  await fleet.pass();
  const post = slack.posts[0]!;
  const key = buttonsOf(post)[0].value;
  const click = (action: string, more = {}) =>
    answerClick(fleet.context, slackBot(slack.bot), {
      ...{ action, key, conversation: post.channel, thread: undefined },
      user: { id: 'U01', name: '<!channel>' },
      ...more,
    });
  return { slack, fleet, post, click };
}

test('two clicks at once act once, and a name stays text', async () => {
  const { slack, fleet, post, click } = await alerted();
  await Promise.all([click('acknowledge'), click('acknowledge')]);
  await Promise.all([click('scan'), click('scan')]);
  expect(await fleet.db.auditEntry.count()).toBe(DRIFT.length + 1);
  expect(slack.whispers.map(({ text }) => text)).toEqual([
    'Already acknowledged by &lt;!channel&gt;.',
    '&lt;!channel&gt; has just asked for a scan.',
  ]);
  expect(pingsAnyone(post.payload)).toBe(false);
});

test('a group that cannot be read admits nobody, and an unknown message changes nothing', async () => {
  const { slack, fleet, click } = await alerted(['S0GONE', 'U02']);
  await click('acknowledge');
  await click('acknowledge', { user: { id: 'U02', name: 'b' }, key: 'another' });
  expect(slack.whispers.map(({ text }) => text)).toEqual([
    expect.stringContaining('no_such_subteam'),
    expect.stringContaining('no longer knows this message'),
  ]);
  expect(await fleet.db.auditEntry.count()).toBe(0);
});

test('a message follows what happens elsewhere, through an outage, until it is over', async () => {
  const { slack, fleet, post } = await alerted();
  const { id } = await fleet.db.finding.findFirstOrThrow({ where: { address: 'aws_vpc.a' } });
  await triageFindings(fleet.db, { ids: [String(id)], acknowledged: true }, 'dashboard-user', new Date());
  slack.fail({ status: 503 });
  await followSlackMessages(fleet.context);
  slack.fail(null);
  await followSlackMessages(fleet.context);
  expect(post.text).toContain('Acknowledged by dashboard-user (1 of 2).');

  await fleet.scan('prod/web', DRIFT.slice(0, 1));
  await followSlackMessages(fleet.context);
  expect(post.text).toContain('1 of 2 still open.');
  expect(buttonsOf(post).map(({ action_id }) => action_id)).not.toContain('acknowledge');

  await fleet.scan('prod/web', []);
  await followSlackMessages(fleet.context);
  expect(buttonsOf(post)).toEqual([]);
  expect(await fleet.db.slackMessage.count({ where: { shown: { not: null } } })).toBe(0);
});

test("only a critical alert mentions its team's group, and its end does not", async () => {
  const slack = await startSlack();
  const fleet = await startFleet({
    notifications: [{ slack: slack.webhook() }],
    slack: { teams: { web: 'S0WEB', data: 'S0DATA' } },
  });
  await fleet.scan('web', [aFinding({ severity: 'critical' })], { team: 'web' });
  await fleet.scan('data', [aFinding({ severity: 'high' })], { team: 'data' });
  await fleet.pass();
  await fleet.scan('web', [], { team: 'web' });
  await fleet.pass();
  const mentions = slack.posts.map(({ text }) => text.match(/<!subteam\^\w+>/g)?.join() ?? '');
  expect(mentions.toSorted()).toEqual(['', '', '<!subteam^S0WEB>']);
  expect(slack.posts.flatMap(buttonsOf)).toEqual([]);
});

test('a message about failing scans loses its button when they work again, and one about a hold has none', async () => {
  const slack = await startSlack();
  const fleet = await startFleet(
    { notifications: [{ slack: { ...slack.bot, appToken: 'unused' } }] },
    new Date().toISOString(),
  );
  for (const _ of [1, 2]) await fleet.scan('web', 'access-denied');
  await placeHold(
    fleet.db,
    { workspaces: [], owner: 'ops', reason: 'Freeze', reconveneAt: '2099-01-01T00:00:00Z' },
    'ops',
  );
  await fleet.pass();
  const shown = async () => {
    await followSlackMessages(fleet.context);
    return ['Scans keep', 'On hold'].map((start) => {
      const post = slack.posts.find(({ title }) => title.startsWith(start))!;
      return post.text.includes('No longer open')
        ? 'over'
        : buttonsOf(post).map(({ action_id }) => action_id);
    });
  };
  expect(await shown()).toEqual([['scan'], []]);
  await fleet.scan('web', []);
  await fleet.pass(0);
  expect(await shown()).toEqual(['over', []]);
});
