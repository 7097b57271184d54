import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { clockAhead, Root } from '#test/backends/applies';
import { s3Site } from '#test/backends/real-sites';
import { driftline } from '#test/cli';
import { startDaemon } from '#test/daemon';
import { dataFolder, tempFolder } from '#test/folders';
import { eventually, labEnvironment, labProgram, startMoto } from '#test/lab';
import { startSlack } from '#test/slack';

test('a lock that outlives its runner is found, goes stale, and goes only when an operator releases it', async () => {
  const [moto, slack] = await Promise.all([startMoto(), startSlack()]);
  onTestFinished(() => moto.stop());
  const folder = tempFolder({
    'driftline.yaml': JSON.stringify({
      notifications: [{ slack: slack.webhook(), match: { kind: 'lock' } }],
    }),
  });
  const env = {
    ...labEnvironment(moto.endpoint),
    DRIFTLINE_DATA_DIR: dataFolder(),
    DRIFTLINE_KEY_DIR: tempFolder(),
  };
  const [files, table] = [await s3Site(moto, 'file'), await s3Site(moto, 'table')];
  const { use_path_style: _, ...shared } = table.backend('table').settings;
  const { endpoint } = moto;
  const endpoints = { endpoint, dynamodb_endpoint: endpoint, sts_endpoint: endpoint, iam_endpoint: endpoint };
  const oldStyle = {
    type: 's3',
    settings: { ...shared, ...endpoints, force_path_style: true, skip_metadata_api_check: true },
  };
  const roots = [
    new Root(path.join(folder, 'file'), files.backend('file'), env),
    new Root(path.join(folder, 'table'), oldStyle, env, labProgram('terraform-oldest', 'terraform')),
  ];
  await Promise.all(roots.map((root) => root.apply().then(async () => (await root.holdApply()).kill())));
  const stored = () => Promise.all([files.contents(), table.contents()]);
  const before = await stored();
  const read = async (minutes: number) => {
    const { stdout, stderr, exitCode } = await driftline(['locks', folder, '--json'], {
      env: { ...env, ...clockAhead(minutes) },
    });
    expect(stderr).toBe('');
    return { exitCode, locks: JSON.parse(stdout).locks };
  };

  const held = { state: 'held', operation: 'OperationTypeApply', who: expect.stringContaining('@') };
  expect(await read(0)).toMatchObject({
    exitCode: 0,
    locks: [
      { workspace: 'file', ...held },
      { workspace: 'table', ...held },
    ],
  });
  const { exitCode, locks } = await read(180);
  expect(exitCode).toBe(2);
  for (const { state, evidence } of locks) {
    expect(state).toBe('stale');
    expect(evidence).toEqual(
      expect.arrayContaining(['Held for 3 hours.', expect.stringMatching(/^State has/)]),
    );
  }

  const daemon = await startDaemon([folder], env);
  await eventually(() =>
    expect(slack.posts.map(({ text }) => text).join()).toMatch(
      /file has a stale lock[^]*table has a stale lock|table has a stale lock[^]*file has a stale lock/,
    ),
  );
  expect(await (await daemon.request('GET', '/metrics')).text()).toContain(
    'driftline_locks{state="stale"} 2',
  );
  const { items } = await daemon.get('locks?state=stale');
  const inTable = items.find(({ workspace }: any) => workspace === 'table');
  const release = (lockId: string, token?: string) =>
    daemon.request(
      'POST',
      `locks/episodes/${inTable.episodeId}/release`,
      { lockId, note: 'The runner was killed.' },
      token,
    );
  const unlock = (id: string) =>
    driftline(
      [
        'unlock',
        folder,
        '--workspace',
        'file',
        '--id',
        id,
        '--operator',
        'on-call',
        '--note',
        'The runner was killed.',
      ],
      { env },
    );

  const { token: viewer } = await daemon.post('tokens', { name: 'viewer', role: 'viewer' });
  expect((await release(inTable.id, viewer)).status).toBe(403);
  expect((await release(locks[0].id)).status).toBe(409);
  expect(await unlock(inTable.id)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Nothing was released'),
  });
  expect(await stored()).toEqual(before);
  await expect(roots[0]!.run('plan', '-no-color')).rejects.toThrow(locks[0].id);

  expect(await (await release(inTable.id)).json()).toMatchObject({
    state: 'released',
    releaseNote: 'The runner was killed.',
  });
  expect((await release(inTable.id)).status).toBe(409);
  expect((await unlock(locks[0].id)).exitCode).toBe(0);
  expect((await daemon.get('locks')).items).toMatchObject([{ state: 'free' }, { state: 'free' }]);
  await Promise.all(roots.map((root) => root.run('plan')));

  const audit = (await daemon.get('audit?action=lock.')).items.filter(
    ({ action }: any) => action !== 'lock.release-request',
  );
  expect(audit).toMatchObject([
    { action: 'lock.release', subject: 'file', actor: 'on-call (CLI)', detail: { lockId: locks[0].id } },
    { action: 'lock.release', subject: 'table', note: 'The runner was killed.' },
    { action: 'lock.release-failure', subject: 'file' },
    { action: 'lock.release-failure', subject: 'table' },
  ]);
  const timeline = (await daemon.get(`workspaces/${inTable.workspaceId}/timeline`)).items;
  expect(timeline.filter(({ kind }: any) => kind === 'lock')).toHaveLength(3);
  await eventually(() =>
    expect(slack.posts.map(({ text }) => text).join()).toContain('was released by on-call'),
  );
});
