import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { driftline } from '#test/cli';
import { startDaemon } from '#test/daemon';
import { Estate } from '#test/demo';
import { writeFiles } from '#test/folders';
import { eventually } from '#test/lab';
import { startSlack } from '#test/slack';
import { buttonsOf, SLACK_APP_TOKEN, type SlackUser } from '#test/slack-sockets';

const OPERATOR = { id: 'U01', username: 'operator' };
const ON_CALL = { id: 'U02', username: 'on-call' };
const STRANGER = { id: 'U03', username: 'stranger' };
const BUTTONS = ['Acknowledge', 'Snooze', 'Assign to me', 'Scan now', 'Prepare a fix'];

test('an Atlantis project goes from a clone to an alert, whose buttons obey operators alone', async () => {
  const slack = await startSlack();
  slack.groups.S01 = [ON_CALL.id];
  const estate = new Estate();
  const web = await estate.add('prod/web');
  await web.change('demo_instance.web', { instance_type: 'large' });
  writeFiles(estate.folder, {
    'atlantis.yaml': 'version: 3\nprojects: [{name: web, dir: prod/web}]',
    CODEOWNERS: '/prod/ @acme/web',
    'driftline.yaml': stringify({
      notifications: [{ slack: { ...slack.bot, appToken: '${SLACK_APP_TOKEN}' }, match: { team: 'web' } }],
      slack: { roles: { operator: [OPERATOR.id, 'S01'] } },
    }),
  });
  const daemon = await startDaemon([estate.folder], { ...estate.env, SLACK_APP_TOKEN });
  const checked = await driftline(['doctor', estate.folder], { env: daemon.env });
  expect(checked.stdout).toContain('Its buttons work, for 2 operators.');
  await eventually(() => expect(slack.posts).toHaveLength(1));
  const post = slack.posts[0]!;
  // A person's screen may still show buttons that the message has since lost.
  const first = structuredClone(post);
  expect(buttonsOf(first).map(({ text }) => text.text)).toEqual(BUTTONS);

  const finding = async () => (await daemon.get('findings?actionable=true')).items[0];
  const audit = async () =>
    (await daemon.get('audit')).items
      .map(({ actor, action }: any) => `${actor}: ${action}`)
      .filter((line: string) => line.includes('Slack'))
      .toReversed();
  const answerTo = async (label: string, user: SlackUser) => {
    const before = slack.whispers.length;
    await slack.sockets.click(first, label, user);
    await eventually(() => expect(slack.whispers[before]?.user).toBe(user.id));
    return slack.whispers[before]!.text;
  };
  const press = async (label: string, user: SlackUser, shows: string) => {
    await slack.sockets.click(first, label, user);
    await eventually(() => expect(post.text).toContain(shows));
  };

  const untouched = await finding();
  for (const label of BUTTONS) expect(await answerTo(label, STRANGER)).toMatch(/^Only operators/);
  expect([await finding(), await audit(), post]).toEqual([untouched, [], first]);

  await press('Acknowledge', OPERATOR, 'Acknowledged by operator.');
  expect(await answerTo('Acknowledge', ON_CALL)).toBe('Already acknowledged by operator.');
  slack.sockets.drop('refresh_requested');
  await press('Assign to me', ON_CALL, 'Assigned to on-call.');
  expect(await answerTo('Assign to me', ON_CALL)).toBe('Already assigned to you.');
  slack.sockets.drop('abruptly');
  await press('Snooze', OPERATOR, 'Snoozed until');
  expect(await answerTo('Snooze', OPERATOR)).toBe('Already snoozed.');
  expect(await finding()).toMatchObject({
    acknowledgedBy: 'operator (Slack U01)',
    assignee: 'on-call',
    snoozedUntil: expect.any(String),
  });

  await press('Prepare a fix', ON_CALL, 'makes the code match the cloud');
  expect(await answerTo('Prepare a fix', OPERATOR)).toBe('A fix has already been asked for.');
  const { id } = await finding();
  await eventually(() => expect(post.text).toContain(`/findings/${id}|Read the patch>`));
  expect((await daemon.get(`findings/${id}/fix`)).result.patch).toMatch(/^\+ +instance_type = "large"$/m);

  await web.change('demo_instance.web', { instance_type: 'small' });
  await press('Scan now', OPERATOR, 'operator asked for a scan');
  await eventually(async () =>
    expect(await daemon.get('workspaces/prod%2Fweb')).toMatchObject({ status: 'clean' }),
  );
  for (const label of BUTTONS) expect(await answerTo(label, OPERATOR)).toMatch(/^This is no longer open/);
  expect([buttonsOf(post), post.text]).toEqual([[], expect.stringContaining('No longer open.')]);
  expect(await audit()).toEqual([
    'operator (Slack U01): finding.acknowledge',
    'on-call (Slack U02): finding.assign',
    'operator (Slack U01): finding.snooze',
    'on-call (Slack U02): fix.prepare',
    'operator (Slack U01): workspace.scan',
  ]);
  expect(daemon.output()).not.toMatch(/xapp-|xoxb-|ticket=/);
  expect(await daemon.stop()).toBe(0);
});
