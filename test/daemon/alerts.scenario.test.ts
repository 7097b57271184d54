import path from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { backupLines } from '#db/backup';
import { openStore } from '#db/open';
import { driftline } from '#test/cli';
import { startDaemon } from '#test/daemon';
import { Estate } from '#test/demo';
import { tempFolder, writeFiles } from '#test/folders';
import { eventually } from '#test/lab';
import { startSlack } from '#test/slack';

async function driftedEstate() {
  const slack = await startSlack();
  const estate = new Estate();
  const web = await estate.add('prod/web');
  await web.change('demo_instance.web', { instance_type: 'resized-in-console' });
  const notifications = [{ slack: { webhookUrl: '${SLACK_WEBHOOK_URL}' } }];
  writeFiles(estate.folder, { 'driftline.yaml': stringify({ notifications }) });
  return { slack, estate, web, env: { ...estate.env, SLACK_WEBHOOK_URL: slack.webhook().webhookUrl } };
}

test("a workspace's very first scan alerts once, through a kill, a 500 and a 429, and then its end is told", async () => {
  const { slack, estate, web, env } = await driftedEstate();
  slack.fail('hang');
  const first = await startDaemon([estate.folder], env);
  await first.workspace('prod/web');
  await first.stop('SIGKILL');

  const second = await startDaemon([estate.folder], env);
  await eventually(() => expect(slack.answers).toContain('hang'));
  await second.stop('SIGKILL');
  expect(slack.posts).toEqual([]);

  slack.fail({ status: 500 });
  slack.failNext({ status: 429, retryAfter: 1 });
  const daemon = await startDaemon([estate.folder], env);
  await eventually(async () =>
    expect((await daemon.get('deliveries/channels')).items[0].error).toBe('Slack answered 500.'),
  );
  slack.fail(null);

  await eventually(() => expect(slack.posts).toHaveLength(1));
  await daemon.scan('prod/web');
  await web.change('demo_instance.web', { instance_type: 'small' });
  await daemon.scan('prod/web');
  await eventually(() => expect(slack.posts.at(-1)!.title).toMatch(/^Resolved/));

  expect(slack.posts.map(({ title }) => title)).toEqual([
    'Drift in prod/web (changed outside the code): 1 resource',
    'Resolved: Drift in prod/web (changed outside the code): 1 resource',
  ]);
  const { text } = slack.posts[0]!;
  expect(text).toMatch(/`demo_instance\.web`: .*instance_type.*\nNext: .+\n/);
  expect(text).toContain(`<${daemon.url}/findings/`);
  expect(text).not.toContain('resized-in-console');

  await using store = await openStore(env.DRIFTLINE_DATA_DIR);
  let everything = [first, second, daemon].map(({ output }) => output()).join();
  for await (const line of backupLines(store.pool)) everything += line;
  expect(everything).toContain('Resolved: Drift in prod/web');
  expect(everything).not.toContain(slack.secret);
});

test('without a daemon, scan alerts and report prints the week', async () => {
  const { slack, estate, env } = await driftedEstate();
  for (const _ of [1, 2]) expect((await driftline(['scan', estate.folder], { env })).exitCode).toBe(2);
  expect(slack.posts.map(({ title }) => title)).toEqual([
    'Drift in prod/web (changed outside the code): 1 resource',
  ]);

  const bare = { cwd: tempFolder(), env: { DRIFTLINE_DATA_DIR: env.DRIFTLINE_DATA_DIR } };
  const { stdout } = await driftline(['report', '--json'], bare);
  expect(JSON.parse(stdout)).toMatchObject({
    coverage: { workspaces: 1, drifted: 1 },
    oldest: { items: [{ workspace: 'prod/web', address: 'demo_instance.web' }] },
    versions: { items: [{ versions: [{ version: '1.0.0', workspaces: 1 }] }] },
  });
  const refused = await driftline(
    ['report', path.join(estate.folder, 'driftline.yaml'), '--week', '2025-W53'],
    bare,
  );
  expect(refused).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringContaining('2025 has no week 53'),
  });
});
