import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { driftline } from '#test/cli';
import { Estate } from '#test/demo';
import { writeFiles } from '#test/folders';
import { inventory } from '#test/inventory';

const GROUP = 'resource "demo_security_group" "web" {}\n';
const VOLUME = 'resource "demo_volume" "data" {\n  size = 1\n}\n';

test('objects made by hand are found, and resolve when imported, deleted or ignored', async () => {
  const estate = new Estate('tofu');
  writeFiles(estate.folder, { 'driftline.yaml': 'defaults: { engine: tofu }\n' });
  const web = await estate.add('web', GROUP);
  const run = () => inventory(estate.folder, estate.env);
  const scan = async () =>
    JSON.parse(String((await driftline(['scan', estate.folder, '--json'], { env: estate.env })).stdout))
      .workspaces[0];
  expect(await run()).toMatchObject({
    exitCode: 0,
    unmanaged: [],
    scopes: [{ account: '111111111111', region: 'eu-west-1', managed: 1, unmanaged: 0, failed: [] }],
  });

  await estate.cloud.edit(({ objects }) => {
    objects['vol-1'] = { name: 'scratch', size: 1 };
    objects['secret-1'] = { name: 'vendor', value: 'hunter2-hunter2', tags: { Keep: 'yes' } };
    objects['sgr-1'] = { security_group_id: web.idOf('demo_security_group.web'), port: 22 };
  });
  const found = await run();
  expect(found.exitCode).toBe(2);
  expect(found.actionable).toMatchObject([
    { id: 'sgr-1', severity: 'high', attachedTo: { workspace: 'web', address: 'demo_security_group.web' } },
    { type: 'demo_secret', id: 'secret-1', name: 'vendor', owner: null, attachedTo: null, backlog: false },
    { type: 'demo_volume', id: 'vol-1', identity: { id: 'vol-1' } },
  ]);
  expect(found.stdout).not.toContain('hunter2');
  const attached = {
    address: 'demo_security_group.web',
    cause: 'undeclared',
    severity: 'high',
    actionable: true,
  };
  expect(await scan()).toMatchObject({ status: 'drifted', findings: [attached] });
  expect(await scan()).toMatchObject({ via: 'probe', findings: [attached] });

  web.write({ 'main.tf': `${GROUP}${VOLUME}` });
  await web.run(['import', 'demo_volume.data', 'vol-1']);
  await estate.cloud.edit(({ objects }) => delete objects['sgr-1']);
  writeFiles(estate.folder, {
    'driftline.yaml':
      'defaults: { engine: tofu }\ninventory: { ignore: [{ type: "demo_s*", tags: { Keep: "y*" } }] }\n',
  });
  expect(await run()).toMatchObject({
    exitCode: 0,
    unmanaged: [{ id: 'secret-1', owner: 'rule', actionable: false }],
  });
  expect((await scan()).findings.filter(({ cause }: any) => cause === 'undeclared')).toEqual([]);
  const { stdout } = await driftline(['inventory', estate.folder, '--find', 'Scratch'], { env: estate.env });
  expect(stdout).toContain('Managed by demo_volume.data in web.');
});

test('a failed list or an unreadable state is said, and makes nothing unmanaged or resolved', async () => {
  const estate = new Estate();
  const [, data] = [await estate.add('web', GROUP), await estate.add('data', VOLUME)];
  const accounts = ['web', 'data'].map((account) => ({ match: account, account }));
  writeFiles(estate.folder, {
    'driftline.yaml': JSON.stringify({
      accounts: { web: {}, data: {} },
      sources: [{ path: '.', workspaces: accounts }],
    }),
  });
  const listsOf = (id: string) => estate.cloud.calls().filter((one) => one.call === 'list' && one.id === id);
  const run = (...args: string[]) => inventory(estate.folder, estate.env, ...args);
  const stateFile = path.join(data.folder, 'terraform.tfstate');
  const state = readFileSync(stateFile);

  writeFileSync(stateFile, state.subarray(0, 100));
  expect(await run('--workspace', 'web')).toMatchObject({
    exitCode: 1,
    unmanaged: [],
    unknown: [
      { type: 'demo_volume', actionable: false, note: expect.stringContaining('data could not be read') },
    ],
    unreadStates: [{ workspace: 'data', reason: 'state-unreadable' }],
  });

  writeFileSync(stateFile, state);
  await estate.cloud.edit(({ objects }) => (objects['db-1'] = { name: 'copy' }));
  expect(await run()).toMatchObject({
    exitCode: 2,
    unmanaged: [{ id: 'db-1' }],
    unknown: [],
    unreadStates: [],
  });
  // Once a run, though both accounts lead to this cloud account.
  expect(listsOf('database')).toHaveLength(2);

  await estate.cloud.fail({ kind: 'crash', id: 'database' });
  expect(await run('--workspace', 'web')).toMatchObject({
    exitCode: 1,
    failed: [{ type: 'demo_database', reason: 'provider-crashed' }],
    unmanaged: [{ id: 'db-1' }],
  });

  await estate.cloud.edit((cloud) => {
    delete cloud.objects['db-1'];
    cloud.fault = { kind: 'throttled', id: 'database' };
  });
  writeFileSync(stateFile, '');
  expect(await run()).toMatchObject({
    exitCode: 1,
    failed: [{ type: 'demo_database', reason: 'throttled' }],
    scopes: [{ managed: 2 }],
    unmanaged: [{ id: 'db-1', actionable: true }],
  });
});
