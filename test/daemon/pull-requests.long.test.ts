import { expect, test } from 'vitest';
import { openStore } from '#db/open';
import { driftline } from '#test/cli';
import { startDaemon } from '#test/daemon';
import { Estate } from '#test/demo';
import { tempFolder, writeFiles } from '#test/folders';
import { CODE, forgeFleet, rule } from '#test/forge-fleet';
import { eventually } from '#test/lab';

test('a source that opts in gets a merge request unasked, without its exposures', async () => {
  const { app, forge, config, env, diffOf } = await forgeFleet('gitlab', { pullRequests: 'auto' });
  await app.change('demo_volume.data', { size: 200 });
  await app.change('demo_security_group.edge', rule(22));
  const daemon = await startDaemon([config], env);
  await eventually(() => expect(forge.requests).toHaveLength(1));
  expect((await diffOf(1)).match(/^[+-] .*/gm)).toEqual(['-  size = 100', '+  size = 200']);
  expect(forge.requests[0]!.body).toMatch(/Left out\n\n.*demo_security_group.edge.*opens something up/);

  await using store = await openStore(env.DRIFTLINE_DATA_DIR, '');
  const at = new Date().toISOString();
  const attribution = {
    status: 'found',
    summary: '',
    actor: 'kim',
    events: [],
    from: at,
    to: at,
    checkedAt: at,
    final: true,
  };
  await store.db.finding.updateMany({ data: { attribution } });
  await eventually(() => expect(forge.requests[0]!.body).toContain('Changed by kim.'));

  // The exposure stays open, and was never part of the request.
  await app.change('demo_volume.data', { size: 100 });
  await daemon.scan('app');
  await eventually(() => expect(forge.requests).toMatchObject([{ state: 'closed' }]));
});

test('fix --pr in a fresh clone finds the request of an earlier run', async () => {
  const { estate, app, forge, env, diffOf } = await forgeFleet('gitlab');
  writeFiles(estate.folder, {
    'driftline.yaml': JSON.stringify({ forges: [{ gitlab: { url: forge.url, token: '${GITHUB_TOKEN}' } }] }),
  });
  const run = () =>
    driftline(['fix', estate.folder, '--pr'], { env: { ...env, DRIFTLINE_DATA_DIR: tempFolder() } });
  for (const size of [200, 300]) {
    await app.change('demo_volume.data', { size });
    expect(await run()).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('merge_requests/1 is open'),
    });
    expect(await diffOf(1)).toContain(`+  size = ${size}`);
  }
  await app.change('demo_volume.data', { size: 100 });
  expect(await run()).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('merge_requests/1 is closed'),
  });
  app.write({ 'main.tf': `${CODE}# A note\n` });
  expect(await run()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('changes that are not committed'),
  });
});

test('an object that the inventory found is adopted through the API, in a pull request', async () => {
  const { estate, forge, config, env, diffOf } = await forgeFleet('gitlab');
  await estate.cloud.edit(({ objects }) => (objects['vol-1'] = { name: 'exports', size: 40 }));
  const daemon = await startDaemon([config], { ...env, DRIFTLINE_INVENTORY_DELAY: '0s' });
  const key = { workspaceId: (await daemon.workspace('app')).id, object: 'demo_volume:vol-1' };
  await eventually(async () => expect((await daemon.get('inventory')).totals.unmanaged).toBe(1));
  const ask = async (path: string) => {
    await daemon.post(path, key);
    return eventually(async () => {
      const status = await daemon.get(`inventory/adoption?${new URLSearchParams(key)}`);
      expect(status.state).not.toMatch(/ing$/);
      return status;
    });
  };

  expect(
    (await daemon.request('POST', 'inventory/adoption', { ...key, object: 'demo_volume:typo' })).status,
  ).toBe(409);
  expect((await daemon.request('POST', 'inventory/adoption/pull-request', key)).status).toBe(409);
  expect(await ask('inventory/adoption')).toMatchObject({
    state: 'proven',
    result: { proof: [{ after: { import: 1, change: 0 } }] },
  });
  expect(forge.requests).toEqual([]);
  expect(await ask('inventory/adoption/pull-request')).toMatchObject({
    problem: null,
    pullRequest: { number: 1 },
  });
  expect(await diffOf(1)).toMatch(/resource "demo_volume" "exports"[^]*id = "vol-1"/);
});

test('a workspace that shares an edited file is planned only when its own account has room', async () => {
  const estate = new Estate();
  const provider =
    'terraform {\n  required_providers {\n    demo = { source = "driftline.test/examples/demo" }\n  }\n}\n';
  writeFiles(estate.folder, { 'module/main.tf': provider + CODE });
  const call = 'module "web" {\n  source = "../module"\n}\n';
  const [dev] = [await estate.add('dev', call), await estate.add('prod', call)];
  await dev.change('module.web.demo_volume.data', { size: 200 });
  const workspaces = ['dev', 'prod'].map((account) => ({ match: account, account }));
  const config = {
    defaults: { schedule: '0 0 29 2 *' },
    accounts: { dev: {}, prod: {} },
    sources: [{ path: '.', workspaces }],
  };
  writeFiles(estate.folder, { 'driftline.yaml': JSON.stringify(config) });
  const daemon = await startDaemon([estate.folder], estate.env);
  await Promise.all([daemon.workspace('dev'), daemon.workspace('prod')]);
  await using store = await openStore(estate.env.DRIFTLINE_DATA_DIR, '');
  await store.db.throttle.create({
    data: { account: 'prod', strikes: 1, until: new Date(Date.now() + 600_000) },
  });

  const [{ id }] = (await daemon.get('findings')).items;
  await daemon.post(`findings/${id}/fix`, {});
  await eventually(async () =>
    expect(await store.db.lease.findMany({ where: { kind: 'fix' } })).toMatchObject([{ account: 'prod' }]),
  );
  expect(await daemon.get(`findings/${id}/fix`)).toMatchObject({ state: 'preparing' });
  await store.db.throttle.deleteMany();
  await eventually(async () =>
    expect(await daemon.get(`findings/${id}/fix`)).toMatchObject({
      state: 'proven',
      result: { proof: { length: 2 } },
    }),
  );

  await daemon.stop();
  const ofDev = await startDaemon([estate.folder, '--accounts', 'dev'], estate.env);
  await ofDev.post(`findings/${id}/fix`, {});
  await eventually(async () =>
    expect((await ofDev.get(`findings/${id}/fix`)).result.leftOut).toMatchObject([
      { reason: expect.stringContaining('prod may read that file, and this worker has no credentials') },
    ]),
  );
});
