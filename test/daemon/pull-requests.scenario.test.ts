import { expect, test } from 'vitest';
import { driftline } from '#test/cli';
import { ADMIN_TOKEN, startDaemon } from '#test/daemon';
import { filesHolding, tempFolder } from '#test/folders';
import { FORGE_TOKEN } from '#test/forge';
import { forgeFleet, rule } from '#test/forge-fleet';
import { eventually } from '#test/lab';

test('one pull request follows the drift: opened on request, added to, and closed when the drift has gone', async () => {
  const { app, forge, config, env, diffOf } = await forgeFleet('github');
  await app.change('demo_instance.web', { instance_type: 'large @everyone' });
  await app.change('demo_security_group.edge', rule(22));
  const daemon = await startDaemon([config], env);
  await daemon.workspace('app');
  const main = await forge.git('rev-parse', 'main');
  const idOf = async (address: string) => (await daemon.get(`findings?search=${address}`)).items[0].id;
  const [web, edge] = [await idOf('demo_instance.web'), await idOf('demo_security_group.edge')];
  const ask = async (id: string, what: string, body?: object) => {
    await daemon.post(`findings/${id}/${what}`, body);
    return eventually(async () => {
      const status = await daemon.get(`findings/${id}/fix`);
      expect(status.state).not.toMatch(/ing$/);
      return status;
    });
  };

  expect((await daemon.request('POST', `findings/${web}/pull-request`)).status).toBe(409);
  expect(await ask(web, 'fix', {})).toMatchObject({
    state: 'proven',
    pullRequest: null,
    canOpenPullRequest: true,
  });
  expect(await forge.git('branch', '--format=%(refname:short)')).toBe('main');
  expect(await ask(web, 'pull-request')).toMatchObject({
    problem: null,
    pullRequest: { number: 1, state: 'open' },
  });
  expect(forge.requests[0]!.body).toMatch(
    /"small" → "large @\u200beveryone"[^]*2 to change without the patch; 1 to change with it/,
  );

  await app.run(['plan', '-out=saved']);
  const plan = tempFolder({ 'plan.json': (await app.run(['show', '-json', 'saved'])).stdout });
  const gate = await driftline(['gate', `${plan}/plan.json`, '--server', daemon.url], {
    env: { ...env, DRIFTLINE_TOKEN: ADMIN_TOKEN },
  });
  expect(gate.stdout).toContain(
    `would undo a change to instance_type of demo_instance.web, made outside Terraform and still open as finding ${web}`,
  );

  expect(await ask(edge, 'fix', { acceptExposure: true })).toMatchObject({
    state: 'proven',
    pullRequest: null,
  });
  await ask(edge, 'pull-request');
  expect(await diffOf(1)).toMatch(/large[^]*from_port/);

  // Nobody has accepted the wider opening, so it leaves the request.
  await app.change('demo_security_group.edge', rule(65535));
  await daemon.scan('app');
  await eventually(async () => expect(await diffOf(1)).not.toContain('from_port'));
  expect(await daemon.get(`findings/${edge}/fix`)).toMatchObject({ outdated: true });

  await app.change('demo_instance.web', { instance_type: 'small' });
  await app.change('demo_security_group.edge', { ingress: [] });
  await daemon.scan('app');
  await eventually(() =>
    expect(forge.requests).toMatchObject([
      { state: 'closed', comments: [expect.stringContaining('is gone')] },
    ]),
  );
  await eventually(async () =>
    expect((await daemon.get(`findings/${web}/fix`)).pullRequest.state).toBe('closed'),
  );
  expect(await forge.git('rev-parse', 'main')).toBe(main);
  expect(daemon.output()).not.toContain(FORGE_TOKEN);
  expect(filesHolding(`${env.DRIFTLINE_DATA_DIR}/sources`, FORGE_TOKEN)).toEqual([]);
});
