import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { driftline } from '#test/cli';
import { testStore } from '#test/database';
import { Estate, WEB_STACK } from '#test/demo';
import { folderDigests, writeFiles } from '#test/folders';
import { applyPatch, causesIn, commitAll, jsonOf, PIPELINE, UPGRADING_PIPELINE } from '#test/shifts';

const DEMO = 'driftline.test/examples/demo';
const NETWORK = 'resource "demo_network" "main" {\n  cidr_block = "10.1.0.0/16"\n}\n';
const REGRESSION = [
  'demo_attachment.data cascade likely instance_id',
  'demo_instance.web provider-change proven subnet_id',
];

/** On the tests' shared Postgres, which spares each command the start and stop of its own. */
async function commands(estate: Estate) {
  const env = { ...estate.env, DATABASE_URL: (await testStore()).url };
  return {
    env,
    json: (command: string, ...args: string[]) => jsonOf([command, estate.folder, ...args], env),
    text: (...args: string[]) =>
      driftline(args, { env, cwd: estate.folder, stripFinalNewline: false } as any),
  };
}

describe('a provider that moves', () => {
  test('is one proven shift that lasts, beside console changes that keep their cause', async () => {
    const estate = new Estate();
    const { json } = await commands(estate);
    const [web, api, network] = await Promise.all([
      estate.add('web'),
      estate.add('api'),
      estate.add('network', NETWORK),
    ]);
    expect(await json('scan')).toMatchObject({ exitCode: 0, shifts: [], anomalies: [] });

    web.lock('1.1.0');
    network.lock('1.1.0');
    await web.change('demo_instance.web', { instance_type: 'large' });
    const moved = await json('scan');
    const resized = 'demo_instance.web out-of-band-change likely instance_type';
    expect(causesIn(moved, 'web')).toEqual([...REGRESSION, resized].toSorted());
    expect(moved.shifts).toMatchObject([
      {
        provider: DEMO,
        from: ['1.0.0'],
        to: '1.1.0',
        affected: ['web'],
        unaffected: ['network'],
        notMoved: ['api'],
        impact: {
          confidence: 'proven',
          signatures: [{ type: 'demo_instance', attribute: 'subnet_id', pattern: 'id-to-arn', resources: 1 }],
        },
      },
    ]);

    api.lock('1.1.0');
    await web.change('demo_volume.data', { size: 200 });
    const later = await json('scan');
    const grown = 'demo_volume.data out-of-band-change likely size';
    expect(causesIn(later, 'web')).toEqual([...REGRESSION, resized, grown].toSorted());
    expect(later.shifts).toMatchObject([{ id: moved.shifts[0].id, affected: ['api', 'web'], notMoved: [] }]);

    const again = await json('scan', '--workspace', 'api', '--full');
    expect(causesIn(again, 'api')).toEqual(REGRESSION);
    expect(again.shifts).toMatchObject([{ affected: ['api'], unaffected: [], notMoved: [] }]);

    const { members } = (await json('shifts')).shifts[0];
    expect(members.find((one: any) => one.standing === 'unaffected').why).toBe('It has no demo_instance.');
  });

  test('stays the cause through a second release with the same fault, and once state has absorbed it', async () => {
    const estate = new Estate('tofu');
    const { json } = await commands(estate);
    writeFiles(estate.folder, { 'driftline.yaml': 'defaults: { engine: tofu }\n' });
    const web = await estate.add('web');
    await json('scan');
    web.lock('1.1.0');
    await web.apply('-refresh-only');
    expect(causesIn(await json('scan'), 'web')).toEqual(REGRESSION);

    web.lock('1.1.1');
    const second = await json('scan');
    expect(causesIn(second, 'web')).toEqual(REGRESSION);
    expect(second.shifts).toMatchObject([{ to: '1.1.1', status: 'open', affected: ['web'] }]);
    expect(second.shifts[0].advice.join()).toContain('Pin 1.0.0');

    web.lock('1.0.0');
    const { shifts, exitCode } = await json('shifts', '--verify');
    const failed = shifts[0].members[0].recovery.checks.filter(({ passed }: any) => !passed);
    expect([exitCode, shifts[0].recovery]).toEqual([2, 'failed']);
    expect(failed.map(({ check }: any) => check)).toEqual(['serial-unmoved']);
  });

  test('is proven without a lock file, where nothing in the folder changed', async () => {
    const estate = new Estate();
    const { json } = await commands(estate);
    writeFiles(estate.folder, { 'driftline.yaml': 'scanning: { resolveEvery: 1ms }\n' });
    const web = await estate.add('web');
    rmSync(path.join(web.folder, '.terraform.lock.hcl'));
    await json('scan');
    estate.mirror.publish('demo', '1.1.0');

    const scan = await json('scan');
    expect(causesIn(scan, 'web')).toEqual(REGRESSION);
    expect(scan.anomalies).toMatchObject([{ kind: 'plan-changed-without-commit', severity: 'high' }]);
    expect((await json('shifts')).shifts[0].exposures).toMatchObject([
      { kind: 'lock-file-missing', file: 'web/.terraform.lock.hcl' },
      { kind: 'unbounded-constraint', file: 'web/providers.tf', line: 3 },
    ]);
  });

  test('stays likely, and says why, where the old version cannot read the state', async () => {
    const estate = new Estate();
    const { json } = await commands(estate);
    const web = await estate.add('web');
    await json('scan');
    web.lock('2.0.0');
    web.write({ 'more.tf': 'resource "demo_volume" "logs" {\n  size = 1\n}\n' });
    await web.apply('-target=demo_volume.logs');

    const { workspaces, shifts } = await json('scan');
    const blamed = workspaces[0].findings.filter(({ cause }: any) => cause === 'provider-change');
    expect(blamed.length).toBeGreaterThan(0);
    expect(new Set(blamed.map(({ confidence }: any) => confidence))).toEqual(new Set(['likely']));
    expect(workspaces[0].notes.join()).toMatch(
      /not proven\. demo 1\.0\.0 could not plan this code and state/,
    );
    expect(shifts).toMatchObject([{ to: '2.0.0', affected: ['web'], impact: { confidence: 'likely' } }]);
  });
});

test("a version that reaches only another provider's resource is caught, shut out and recovered from", async () => {
  const estate = new Estate();
  const { json, text } = await commands(estate);
  const code = `
resource "demo_subnet" "a" {}
resource "demo_instance" "web" {
  subnet_id = demo_subnet.a.id
  lifecycle { ignore_changes = [subnet_id] }
}
resource "terraform_data" "deploy" {
  triggers_replace = demo_instance.web.subnet_id
}
`;
  await estate.add('web', code, { constraint: '~> 1.0' });
  writeFiles(estate.folder, { [PIPELINE]: UPGRADING_PIPELINE });
  await commitAll(estate.folder, 'Start');
  estate.mirror.publish('demo', '1.1.0');
  const [warning] = (await json('canary')).canaries;
  expect(warning).toMatchObject({
    title: 'demo 1.1.0 would replace 1 resource in 1 workspace',
    runs: [{ exposed: true }],
    advice: expect.arrayContaining(['The next pipeline run can install 1.1.0 in web.']),
  });

  // The lock file never moves, as with a pipeline that keeps its upgrade to itself.
  await applyPatch(estate.folder, String((await text('canary', '--patch', warning.id)).stdout));
  const checks = Array.from({ length: 4 }, () => ({ passed: true }));
  expect(await json('canary')).toMatchObject({
    exitCode: 0,
    canaries: [{ recovery: 'verified', runs: [{ exposed: false, recovery: { checks } }] }],
  });

  estate.write('web', code, { version: '1.1.0' });
  expect((await json('scan')).shifts).toMatchObject([
    { provider: DEMO, status: 'open', impact: { replaces: 1 } },
  ]);
});

test('from the canary to the pin that can go, with no daemon', async () => {
  const estate = new Estate();
  const { env, json, text } = await commands(estate);
  const web = await estate.add('web', WEB_STACK, { constraint: '~> 1.0' });
  writeFiles(estate.folder, { [PIPELINE]: UPGRADING_PIPELINE });
  await commitAll(estate.folder, 'Start');
  estate.mirror.publish('demo', '1.1.0');
  estate.mirror.publish('demo', '2.0.0');
  const before = folderDigests(estate.folder);
  const warning = await json('canary');
  expect(warning).toMatchObject({
    exitCode: 2,
    canaries: [{ title: 'demo 1.1.0 would replace 2 resources in 1 workspace', affected: ['web'] }],
  });
  expect(warning.canaries[0].exposures).toMatchObject([{ kind: 'init-upgrade', file: PIPELINE, line: 5 }]);
  expect(await json('scan')).toMatchObject({ exitCode: 0, shifts: [] });
  expect(folderDigests(estate.folder)).toEqual(before);
  const finished = ({ canaries }: any) => canaries[0].runs.map(({ finishedAt }: any) => finishedAt);
  expect(finished(await json('canary'))).toEqual(finished(warning));

  const asked = await json('canary', '--provider', 'demo', '--to', '2.0.0');
  expect(asked).toMatchObject({ exitCode: 0, canaries: [{ status: 'harmless', counts: { affected: 1 } }] });
  const absent = await json('canary', '--provider', 'demo', '--to', '9.9.9');
  expect(absent).toMatchObject({ exitCode: 1, canaries: [{ status: 'inconclusive' }] });

  const lockFile = path.join(web.folder, '.terraform.lock.hcl');
  const reviewed = readFileSync(lockFile, 'utf8');
  await web.run(['init', '-upgrade'], { TF_DATA_DIR: '.terraform' });
  copyFileSync(lockFile, `${lockFile}.new`);
  web.write({ '.terraform.lock.hcl': reviewed });
  expect(await json('versions', '--workspace', 'web')).toMatchObject({
    exitCode: 2,
    workspaces: [
      { providers: [{ lockFile: '1.0.0', pipeline: '1.1.0', workstation: ['1.1.0'], agree: false }] },
    ],
  });

  copyFileSync(`${lockFile}.new`, lockFile);
  const [{ id }] = (await json('scan')).shifts;
  const report = (await text('shifts', '--reproduction', id)).stdout;
  expect(report).toContain('| 1.0.0 | `plan` | 0 | 0 | 0 | 0 |');
  expect(report).toContain('| 1.1.0 | `plan -refresh=false` | 0 | 0 | 0 | 0 |');
  expect(report).toMatch(/- "subnet-0+1"\n\+ "arn:.*subnet-0+1"/);
  expect(report).not.toMatch(new RegExp(`111111111111|${web.idOf('demo_subnet.a')}`));

  await applyPatch(estate.folder, String((await text('shifts', '--patch', id)).stdout));
  expect(await json('shifts', '--verify')).toMatchObject({
    exitCode: 0,
    shifts: [{ status: 'resolved', recovery: 'verified', reverted: ['web'] }],
  });

  const pin = ['--owner', 'platform-team', '--review', '30d', '--link', 'https://example.test/issues/1'];
  expect((await text('pin', 'add', 'demo', '1.0.0', '--workspace', 'web', ...pin)).exitCode).toBe(0);
  rmSync(path.join(estate.mirror.folder, DEMO, '2.0.0'), { recursive: true });
  estate.mirror.publish('demo', '1.2.0');
  await json('canary');
  expect((await jsonOf(['pin', 'list'], env)).pins).toMatchObject([
    { status: 'can-go', summary: expect.stringContaining('1.2.0 changes no plan') },
  ]);
});
