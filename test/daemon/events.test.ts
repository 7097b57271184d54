import { writeFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { EventQueue } from '#cloud/aws/event-queue';
import { awsSession } from '#cloud/aws/session';
import { openStore } from '#db/open';
import { aLockRecord } from '#test/backends/site';
import { launchDaemon, type Daemon } from '#test/daemon';
import { Estate, type DemoWorkspace } from '#test/demo';
import { aMessage, aQueue, TERRAFORM } from '#test/events';
import { writeFiles } from '#test/folders';
import { eventually, startMoto, type Moto } from '#test/lab';
import { startSlack } from '#test/slack';

const SECRET = 'a-parameter-that-must-not-be-kept';
const DEMO_PLACE = { recipientAccountId: '111111111111', awsRegion: 'eu-west-1' };

// The tests are one story, told to one daemon.
const estate = new Estate();
let moto: Moto;
let queue: ReturnType<typeof aQueue>;
let web: DemoWorkspace;
let daemon: Daemon;
let env: Record<string, string>;

function configure(more: object = {}) {
  const config = {
    defaults: { schedule: '0 0 29 2 *' },
    events: [{ sqs: { queueUrl: queue.url } }],
    ...more,
  };
  writeFiles(estate.folder, { 'driftline.yaml': stringify(config) });
}

beforeAll(async () => {
  [moto, web] = await Promise.all([startMoto(), estate.add('prod/web')]);
  queue = aQueue(moto);
  env = { ...estate.env, AWS_ENDPOINT_URL: moto.endpoint };
});
afterAll(async () => {
  await daemon.stop();
  await moto.stop();
});

const resize = (instance_type: string) => web.change('demo_instance.web', { instance_type });
const resized = (more: object = {}) =>
  aMessage(
    'ModifyInstanceAttribute',
    { instanceId: web.idOf('demo_instance.web'), userData: SECRET },
    { ...DEMO_PLACE, ...more },
  );
const scans = async (): Promise<any[]> => (await daemon.get('scans')).items;
const open = async () =>
  (await daemon.get('findings?actionable=true')).items.map(({ address }: any) => address);
const status = () => daemon.get('system/event-sources');
const settled = () =>
  eventually(async () => {
    expect([await queue.size(), (await status()).waiting]).toEqual([0, 0]);
    return daemon.workspace('prod/web');
  });

test('a failing source alerts, and once it works an event is read in part and reaches Slack', async () => {
  const slack = await startSlack();
  configure({ notifications: [{ slack: slack.webhook() }] });
  daemon = await launchDaemon([estate.folder], env);
  const titles = () => slack.posts.map(({ title }) => title);
  const before = await daemon.workspace('prod/web');
  await eventually(() => expect(titles()).toEqual(['Cloud events are not arriving']));
  expect((await status()).sources).toMatchObject([{ problem: 'There is no such queue. Check its URL.' }]);
  await queue.create();
  // A change of the configuration ends the pause between tries.
  configure({ notifications: [{ slack: slack.webhook() }], locks: { staleAfter: '2h' } });

  await resize('large');
  await web.change('demo_network.main', { tags: { Owner: 'nobody' } });
  const message = resized();
  await queue.send(
    'not JSON',
    '{"detail-type": "AWS API Call via CloudTrail", "detail": {"eventName": 7}}',
    resized({ eventTime: '2020-01-01T00:00:00Z' }),
    resized({ errorCode: 'AccessDenied' }),
    aMessage('DeleteVolume', { volumeId: 'vol-0123456789' }, { recipientAccountId: '999999999999' }),
    message,
    message,
  );
  await eventually(() =>
    expect(titles()).toContain('Drift in prod/web (changed outside the code): 1 resource'),
  );
  const after = await settled();

  expect(await open()).toEqual(['demo_instance.web']);
  expect(
    (await scans()).map(({ trigger, partial, reads, startedBy }) => [trigger, partial, reads, startedBy]),
  ).toEqual([
    ['event', true, 2, 'ModifyInstanceAttribute by role Admin, session on-call'],
    ['schedule', false, 6, null],
  ]);
  expect(after).toMatchObject({
    status: 'drifted',
    lastScanAt: before.lastScanAt,
    lastValidScanAt: before.lastValidScanAt,
  });
  expect(await status()).toMatchObject({
    sources: [
      {
        problem: null,
        counts: { used: 1, malformed: 2, late: 1, ignored: 1, unknownAccount: 1, repeated: 1 },
      },
    ],
    changeToFinding: { scans: 1 },
  });
  const metrics = await (await daemon.request('GET', '/metrics')).text();
  expect(metrics).toMatch(/^driftline_event_messages\{source="events-[\w-]+",fate="malformed"\} 2$/m);
  expect(metrics).toMatch(/^driftline_change_to_finding_seconds\{of="median"\} (?!0$)/m);
  await eventually(() => expect(titles()).toContain('Resolved: Cloud events are arriving again'));
});

test('a kill between an event and its scan loses nothing, and no parameter is stored', async () => {
  configure();
  await resize('small');
  await estate.cloud.fail({ kind: 'hang' });
  await queue.send(resized());
  await eventually(async () => expect([await queue.size(), (await status()).waiting]).toEqual([0, 1]));
  {
    await using store = await openStore(estate.env.DRIFTLINE_DATA_DIR);
    const tables = await store.db.$queryRaw<{ rows: string }[]>`
      SELECT query_to_xml(format('TABLE %I.%I', schemaname, relname), true, false, '')::text AS rows FROM pg_stat_user_tables`;
    const stored = JSON.stringify(tables) + daemon.output();
    expect([stored.includes('userData'), stored.includes(SECRET)]).toEqual([true, false]);
  }
  await daemon.stop('SIGKILL');
  await estate.cloud.fail(null);

  daemon = await launchDaemon([estate.folder], env);
  await settled();
  expect([await open(), (await scans())[0].trigger]).toEqual([[], 'event']);
});

test('a pipeline asks for a scan by name, and gets its result', async () => {
  expect(await daemon.post('scans', { workspace: 'prod/web' })).toMatchObject({
    status: 'drifted',
    findingCount: 1,
    partial: false,
  });
  const missing = await daemon.request('POST', 'scans', { workspace: 'prod/nope' });
  expect(missing.status).toBe(404);
});

test("an apply's events start nothing while it holds the lock, and its end starts one scan", async () => {
  const lockFile = path.join(web.folder, '.terraform.tfstate.lock.info');
  const earlier = (await scans()).length;
  await web.apply();
  writeFileSync(lockFile, JSON.stringify(aLockRecord()));
  await queue.send(resized(TERRAFORM), resized(TERRAFORM));
  await eventually(async () => expect((await daemon.get('locks')).items[0].state).toBe('held'));
  expect(await scans()).toHaveLength(earlier);

  rmSync(lockFile);
  await eventually(async () => expect(await open()).toEqual([]));
  await daemon.workspace('prod/web');
  expect((await scans()).slice(0, -earlier)).toMatchObject([
    { trigger: 'apply', partial: false, status: 'clean' },
  ]);
});

test('a backlog is received and removed in one go, however many calls that takes', async () => {
  const backlog = aQueue(moto);
  await backlog.create();
  const bodies = Array.from({ length: 25 }, (_, index) => `message ${index}`);
  await backlog.send(...bodies);
  const reader = new EventQueue(await awsSession(env), backlog.url);

  const messages = await reader.receive(new AbortController().signal);
  expect(messages.length).toBeGreaterThan(10);
  expect(bodies).toEqual(expect.arrayContaining(messages.map(({ body }) => body)));
  await reader.remove(messages);
  expect(await backlog.size()).toBe(25 - messages.length);
});
