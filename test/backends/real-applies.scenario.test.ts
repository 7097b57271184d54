import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Root } from '#test/backends/applies';
import { httpSite, kubernetesSite } from '#test/backends/fake-sites';
import { consulSite, pgSite } from '#test/backends/real-sites';
import { driftline } from '#test/cli';
import { Estate } from '#test/demo';
import { dataFolder, tempFolder, writeFiles } from '#test/folders';
import { labEnvironment, labProgram } from '#test/lab';

test('states and locks that the engine wrote are read, and missing states stay missing', async () => {
  const sites = {
    consul: await consulSite(),
    http: await httpSite(),
    kubernetes: await kubernetesSite(),
    pg: await pgSite(),
  };
  onTestFinished(async () => {
    await Promise.all(Object.values(sites).map((site) => site.stop()));
  });
  const folder = tempFolder();
  const env = {
    ...labEnvironment(),
    ...sites.http.environment,
    DRIFTLINE_DATA_DIR: dataFolder(),
    DRIFTLINE_KEY_DIR: tempFolder(),
  };
  // Newer engines speak protobuf to a cluster, which the fake does not.
  const engineFor = (kind: string) =>
    kind === 'kubernetes' ? labProgram('terraform-oldest', 'terraform') : 'terraform';
  const rootOf = (kind: keyof typeof sites, name: string) =>
    new Root(path.join(folder, name, kind), sites[kind].backend(name), env, engineFor(kind));
  const kinds = Object.keys(sites) as (keyof typeof sites)[];
  const applied = kinds.map((kind) => rootOf(kind, 'applied'));
  for (const kind of kinds) rootOf(kind, 'missing');
  // More than one Consul key holds, so that the engine splits the state.
  writeFiles(applied[0]!.folder, {
    'large.txt': randomBytes(300_000).toString('hex'),
    'large.tf': 'output "large" {\n  value = file("large.txt")\n}\n',
  });
  await Promise.all(applied.map((root) => root.apply()));
  const run = async (command: string) =>
    JSON.parse((await driftline([command, folder, '--json'], { env })).stdout);
  const stored = () => Promise.all(Object.values(sites).map((site) => site.contents()));

  const before = await stored();
  expect(JSON.stringify(before[0])).toContain('/tfstate.');
  const { workspaces } = await run('scan');
  expect(
    Object.fromEntries(workspaces.map(({ name, status, reason }: any) => [name, reason ?? status])),
  ).toEqual(
    Object.fromEntries(
      kinds.flatMap((kind) => [
        [`applied/${kind}`, 'clean'],
        [`missing/${kind}`, 'missing-state'],
      ]),
    ),
  );
  expect(await stored()).toEqual(before);

  const applies = await Promise.all(applied.map((root) => root.holdApply()));
  const held = { state: 'held', who: expect.any(String), since: expect.any(String) };
  expect((await run('locks')).locks.slice(0, 4)).toMatchObject([
    { workspace: 'applied/consul', ...held, operation: 'OperationTypeApply' },
    { workspace: 'applied/http', state: 'unobservable' },
    { workspace: 'applied/kubernetes', ...held, operation: 'OperationTypeApply' },
    { workspace: 'applied/pg', ...held, releasable: false },
  ]);
  for (const apply of applies) expect((await apply.finish()).exitCode).toBe(0);
  expect(
    (await run('locks')).locks.filter(({ state }: any) => !['free', 'unobservable'].includes(state)),
  ).toEqual([]);
});

test("OpenTofu's encrypted state is scanned, and without its key is unknown", async () => {
  const estate = new Estate('tofu');
  const TF_ENCRYPTION = `key_provider "pbkdf2" "main" {
      passphrase = "planted-passphrase-of-the-state"
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state { method = method.aes_gcm.main }
    plan { method = method.aes_gcm.main }`;
  const web = estate.write('web', 'resource "demo_instance" "web" {\n  instance_type = "small"\n}\n');
  await web.run(['init'], { TF_ENCRYPTION });
  await web.run(['apply', '-auto-approve'], { TF_ENCRYPTION });
  await estate.cloud.edit(({ objects }) =>
    Object.assign(Object.values(objects)[0]!, { instance_type: 'large' }),
  );
  writeFiles(estate.folder, { 'driftline.yaml': 'defaults: { engine: tofu }' });
  const scan = async (more: object) =>
    (await driftline(['scan', estate.folder, '--json'], { env: { ...estate.env, ...more } })).stdout;

  const withKey = await scan({ TF_ENCRYPTION });
  expect(JSON.parse(withKey).workspaces).toMatchObject([
    { status: 'drifted', findings: [{ attributes: ['instance_type'] }] },
  ]);
  expect(withKey).not.toContain('planted');
  expect(JSON.parse(await scan({})).workspaces).toMatchObject([
    { status: 'unknown', reason: 'state-unreadable' },
  ]);
});
