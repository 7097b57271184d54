import { appendFileSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startDaemon, type Daemon } from '#test/daemon';
import { tempFolder } from '#test/folders';
import { eventually, labEnvironment, labProgram } from '#test/lab';
import { driftline } from '#test/cli';
import { DemoLayout } from '../../apps/demo/layout.ts';
import { stageUpgrade } from '../../apps/demo/stage.ts';

async function expectWholeStory(daemon: Daemon) {
  const list = async (noun: string): Promise<any[]> => (await daemon.get(noun)).items;
  expect(Object.fromEntries((await list('workspaces')).map(({ name, status }) => [name, status]))).toEqual({
    'production/api': 'clean',
    'production/database': 'clean',
    'production/network': 'drifted',
    'production/storage': 'drifted',
    'production/web': 'drifted',
    'shared/ci': 'unknown',
    'shared/identity': 'clean',
    'shared/secrets': 'drifted',
    'staging/api': 'drifted',
    'staging/database': 'pending',
    'staging/network': 'clean',
    'staging/web': 'drifted',
  });
  expect(await list('shifts')).toMatchObject([
    { to: '1.1.0', affected: ['staging/api', 'staging/web'], unaffected: ['staging/network'] },
  ]);
  const moved = await list('findings?cause=provider-change');
  expect(moved.map(({ confidence }) => confidence)).toEqual(Array(8).fill('proven'));
  expect(await list('locks')).toContainEqual(expect.objectContaining({ state: 'stale', who: 'runner@ci-7' }));
  expect((await list('anomalies')).map(({ kind }) => kind)).toContain('mass-replacement');
}

test('the demo tells its whole story under OpenTofu, and again on a second start', async () => {
  const onlyTofu = tempFolder();
  symlinkSync(labProgram('tofu'), path.join(onlyTofu, 'tofu'));
  const { TF_CLI_CONFIG_FILE: _, ...lab } = labEnvironment();
  const env = { ...lab, PATH: `${onlyTofu}:${process.env.PATH}`, DRIFTLINE_DATA_DIR: tempFolder() };

  const first = await startDaemon(['--demo'], env);
  await eventually(() => expectWholeStory(first), 300);
  expect(await first.stop()).toBe(0);

  const second = await startDaemon(['--demo'], env);
  expect(await second.scan('production/web')).toMatchObject({ status: 'drifted', via: 'probe' });
  await expectWholeStory(second);
  await second.stop();

  const demo = new DemoLayout(env.DRIFTLINE_DATA_DIR);
  demo.lock('staging/web', '1.0.0');
  await stageUpgrade(demo, AbortSignal.timeout(10_000));
  expect(readFileSync(demo.fileOf('staging/web', '.terraform.lock.hcl'), 'utf8')).toContain('"1.0.0"');
  appendFileSync(path.join(demo.code, 'driftline.yaml'), '\naccounts: [\n');
  expect((await driftline(['serve', '--demo'], { env })).stderr).toMatch(/\ndriftline: .*driftline\.yaml/);
});
