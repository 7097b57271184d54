import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { driftline } from '#test/cli';
import { startDaemon } from '#test/daemon';
import { DemoCloud, Estate } from '#test/demo';
import { tempFolder, writeFiles } from '#test/folders';
import { labEnvironment, eventually } from '#test/lab';

const ONE_INSTANCE = 'resource "demo_instance" "web" {\n  instance_type = "small"\n}\n';
const configure = (estate, config) =>
  writeFiles(estate.folder, { 'driftline.yaml': JSON.stringify(config, null, 2) });
const NEVER = { defaults: { schedule: '0 0 29 2 *' } };

test('a finding is stored once: it opens, changes, outlives a failed scan and resolves', async () => {
  const estate = new Estate();
  const web = await estate.add('prod/web', ONE_INSTANCE);
  await web.change('demo_instance.web', { instance_type: 'large' });
  configure(estate, NEVER);
  const daemon = await startDaemon([estate.folder], estate.env);
  const findings = async (state) => (await daemon.get(`findings?actionable=true&state=${state}`)).items;

  const workspace = await daemon.workspace('prod/web');
  expect(workspace).toMatchObject({ status: 'drifted', openFindings: 1 });
  const [{ id, firstSeenAt }] = await findings('open');

  await web.change('demo_instance.web', { instance_type: 'huge\0' });
  await daemon.scan('prod/web');
  const changed = await daemon.get(`findings/${id}`);
  expect(changed).toMatchObject({ firstSeenAt, changes: 1, cause: 'out-of-band-change', resolvedAt: null });
  expect(JSON.stringify(changed.diff)).toContain('huge');

  await web.change('demo_instance.web', { instance_type: 'small' });
  await estate.cloud.fail({ kind: 'denied' });
  expect(await daemon.scan('prod/web')).toMatchObject({ status: 'unknown', openFindings: 1 });
  expect(await findings('open')).toMatchObject([{ id, lastSeenAt: changed.lastSeenAt }]);

  await estate.cloud.fail(null);
  expect(await daemon.scan('prod/web')).toMatchObject({ status: 'clean', openFindings: 0, reason: null });
  expect(await findings('all')).toMatchObject([{ id, resolvedAt: expect.any(String) }]);

  const timeline = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await daemon.get(`workspaces/${workspace.id}/timeline?limit=1&cursor=${cursor}`);
    timeline.push(...page.items.filter(({ kind }) => kind === 'scan').map(({ status }) => status));
    cursor = page.nextCursor;
  }
  expect(timeline).toEqual(['clean', 'unknown', 'drifted', 'drifted']);
  const metrics = await (await daemon.request('GET', '/metrics')).text();
  expect(metrics).toContain('driftline_workspaces{status="clean"} 1\n');
  expect(metrics).toContain('driftline_failed_scans_last_hour 1\n');
});

test('an edit takes effect while running, and a broken one leaves the last good one', async () => {
  const estate = new Estate();
  const web = await estate.add('web', ONE_INSTANCE);
  const old = await estate.add('old', ONE_INSTANCE);
  configure(estate, NEVER);
  let daemon = await startDaemon([estate.folder], estate.env);
  expect(await daemon.workspace('web')).toMatchObject({ status: 'clean' });
  const { id: oldId } = await daemon.workspace('old');

  rmSync(old.folder, { recursive: true });
  configure(estate, { defaults: { schedule: '2s', team: 'web-team' } });
  await web.change('demo_instance.web', { instance_type: 'large' });
  await eventually(async () => {
    expect((await daemon.get('workspaces')).items).toMatchObject([
      { name: 'web', status: 'drifted', team: 'web-team' },
    ]);
  });

  await expect(daemon.post(`workspaces/${oldId}/scan`)).rejects.toThrow(/409.*old has left the fleet/);

  configure(estate, { ...NEVER, sources: [{ path: 'mistyped' }] });
  async function expectLastGoodFleet() {
    await eventually(async () => expect((await daemon.get('system')).problems.join()).toContain('mistyped'));
    expect([(await daemon.get('workspaces')).total, (await daemon.get('findings')).total]).toEqual([1, 1]);
  }
  await expectLastGoodFleet();
  // A new process has never seen the good path.
  await daemon.stop('SIGKILL');
  daemon = await startDaemon([estate.folder], daemon.env);
  await expectLastGoodFleet();
  configure(estate, { defaults: { schedule: '2s' }, sources: [{ path: '.' }] });
  await eventually(async () => expect((await daemon.get('system')).problems).toEqual([]));

  configure(estate, { defaults: { schedul: '1h' } });
  await eventually(async () => {
    expect((await daemon.get('system')).problems).toEqual([
      expect.stringMatching(/driftline.yaml:3.*schedule/s),
    ]);
  });
  await web.change('demo_instance.web', { instance_type: 'small' });
  await eventually(async () => expect((await daemon.get('workspaces')).items[0].status).toBe('clean'));
});

test('a scan longer than its interval is never doubled, and holds up no other workspace', async () => {
  const estate = new Estate();
  const stuckCloud = new DemoCloud();
  await estate.add('stuck', ONE_INSTANCE, { cloud: stuckCloud });
  await estate.add('healthy', ONE_INSTANCE);
  await stuckCloud.fail({ kind: 'hang' });
  configure(estate, { defaults: { schedule: '1s' } });
  const daemon = await startDaemon([estate.folder], estate.env);
  const scansOf = async (name) =>
    (await daemon.get('scans')).items.filter(({ workspace }) => workspace === name);

  await eventually(async () => expect((await scansOf('healthy')).length).toBeGreaterThan(3));
  expect(await scansOf('stuck')).toEqual([]);
  await stuckCloud.fail(null);
  const scans = await eventually(async () => {
    const found = await scansOf('stuck');
    expect(found.length).toBeGreaterThan(2);
    return found.toReversed();
  });
  const overlapping = scans.filter(
    (scan, index) =>
      index > 0 &&
      Date.parse(scan.startedAt) < Date.parse(scans[index - 1].startedAt) + scans[index - 1].durationMs - 5,
  );
  expect(overlapping).toEqual([]);
});

test('a first or manual scan does not put off the scheduled one', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const folder = tempFolder({
    ...Object.fromEntries(names.map((name) => [`${name}/main.tf`, 'terraform {\n  backend "local" {}\n}\n'])),
    'driftline.yaml': 'defaults: {schedule: 10d}',
  });
  const daemon = await startDaemon([folder], labEnvironment());
  for (const name of names) {
    const { id } = await daemon.scan(name);
    await eventually(async () => {
      const { nextScanAt, lastScanAt } = await daemon.get(`workspaces/${id}`);
      expect((Date.parse(nextScanAt) - Date.parse(lastScanAt)) / 86_400_000).toBeLessThan(11);
    }, 10);
  }
});

test('a CLI sweep shares the data with a daemon, and pages hear of it', async () => {
  const estate = new Estate();
  const web = await estate.add('web', ONE_INSTANCE);
  configure(estate, NEVER);
  const daemon = await startDaemon([estate.folder], estate.env);
  await daemon.workspace('web');
  const stream = (await daemon.request('GET', 'events')).body.pipeThrough(new TextDecoderStream());

  await web.remove('demo_instance.web');
  const { exitCode, stdout } = await driftline(['scan', estate.folder, '--json'], { env: daemon.env });
  expect([exitCode, JSON.parse(stdout).workspaces[0].status]).toEqual([2, 'drifted']);
  for await (const text of stream) if (text.includes('data: findings')) break;
  expect((await daemon.get('findings?actionable=true')).items).toMatchObject([{ cause: 'deleted-outside' }]);

  expect(await daemon.stop()).toBe(0);
  expect(existsSync(path.join(daemon.env.DRIFTLINE_DATA_DIR, 'postgres', 'postmaster.pid'))).toBe(false);
});
