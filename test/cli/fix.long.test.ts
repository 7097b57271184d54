import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { driftline } from '#test/cli';
import { Estate, WEB_STACK } from '#test/demo';
import { folderDigests, tempFolder } from '#test/folders';
import { commitAll } from '#test/git';
import { startHcp, TOKENS } from '#test/hcp/server';

function commands({ folder, env }: Estate) {
  return (command: string, ...args: string[]) => driftline([command, folder, ...args], { env });
}

test('a provider that misreads is pinned to the version that planned clean', async () => {
  const estate = new Estate();
  const run = commands(estate);
  const app = await estate.add('app');
  await run('scan');
  app.lock('1.1.0');
  expect((await run('scan')).exitCode).toBe(2);

  const { exitCode, stderr, stdout } = await run('fix', '--write');
  expect(exitCode, String(stderr)).toBe(0);
  expect(stdout).toMatch(/^\+.*source = .*version = "1.0.0"/m);
  await app.run(['init', '-input=false']);
  await app.run(['plan', '-detailed-exitcode']);
  expect(readFileSync(path.join(app.folder, '.terraform.lock.hcl'), 'utf8')).toContain('h1:');
});

test('a block that is gone can be forgotten, and a value ignored', async () => {
  const estate = new Estate();
  const run = commands(estate);
  const app = await estate.add('app', `${WEB_STACK}resource "demo_database" "old" {\n  name = "old"\n}\n`);
  app.write({ 'main.tf': WEB_STACK });
  await app.change('demo_network.main', { tags: { Owner: 'network-team', LastBackup: 'monday' } });

  const { exitCode, stderr, stdout } = await run(
    'fix',
    '--write',
    '--ignore',
    '--address',
    'demo_database.old',
    '--address',
    'demo_network.main',
  );
  expect(exitCode, String(stderr)).toBe(0);
  expect(stdout).toContain('+    ignore_changes = [tags["LastBackup"]]');
  expect(stderr).toContain('1 to change, 1 to destroy without the patch; 1 to forget with it');
  expect(await run('fix', '--address', 'demo_volume.typo')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Nothing is open at demo_volume.typo'),
  });
});

test('a module from another repository is changed through its inputs, or not at all', async () => {
  const repository = tempFolder({
    'main.tf': `terraform {
  required_providers {
    demo = { source = "driftline.test/examples/demo" }
  }
}
variable "size" {
  default = 10
}
resource "demo_volume" "data" {
  size = var.size
}
resource "demo_instance" "web" {
  instance_type = "small"
}
`,
  });
  await commitAll(repository);
  const estate = new Estate();
  const app = await estate.add('app', `module "web" {\n  source = "git::file://${repository}"\n}\n`);
  await app.change('module.web.demo_volume.data', { size: 20 });
  await app.change('module.web.demo_instance.web', { instance_type: 'large' });
  const before = folderDigests(repository);

  const { exitCode, stderr, stdout } = await commands(estate)('fix', '--write');
  expect(exitCode, String(stderr)).toBe(2);
  expect(String(stdout).match(/^[+-] .*/gm)).toEqual(['+  size   = 20']);
  expect(stderr).toMatch(
    /instance_type comes from main.tf of the module git::.*:13. It is in the module .*, which is not in this repository/,
  );
  expect(folderDigests(repository)).toEqual(before);
});

test('code in JSON is edited as JSON', async () => {
  const estate = new Estate();
  const json = (value: object) => `${JSON.stringify(value, null, 4)}\n`;
  const rule = { from_port: 443, to_port: 443, protocol: 'tcp', cidr_blocks: ['10.0.0.0/8'] };
  const resource = {
    demo_volume: { data: { size: '${var.size}' }, gone: { size: 1 } },
    demo_instance: { web: { count: 2, instance_type: 'small' } },
    demo_network: { main: { name: 'main', tags: { Owner: 'web' } } },
    demo_security_group: { edge: { ingress: [rule] } },
    demo_database: { old: { name: 'old' } },
  };
  const files = {
    'stack.tf.json': json({ variable: { size: { type: 'number' } }, resource }),
    'terraform.tfvars.json': json({ size: 10 }),
  };
  const app = await estate.add('app', '', { files });
  await app.change('demo_volume.data', { size: 20 });
  await app.change('demo_instance.web[1]', { instance_type: 'large' });
  await app.change('demo_network.main', { tags: { Owner: 'web', Note: 'say "${hi}"' } });
  await app.change('demo_security_group.edge', { ingress: [rule, { ...rule, from_port: 80, to_port: 80 }] });
  await estate.cloud.edit(({ objects }) => {
    for (const [id, { name, size }] of Object.entries<any>(objects))
      if (name === 'old' || size === 1) delete objects[id];
  });

  const { exitCode, stderr, stdout } = await commands(estate)('fix', '--write', '--accept-exposures');
  expect(exitCode, String(stderr)).toBe(0);
  expect(String(stdout).match(/^\+\+\+ .*/gm)).toEqual([
    '+++ b/app/stack.tf.json',
    '+++ b/app/terraform.tfvars.json',
  ]);
  expect((await app.run(['plan', '-no-color'])).stdout).not.toContain('Plan:');
});

test('a workspace of HCP Terraform gets a patch in local execution, and a reason in remote execution', async () => {
  const estate = new Estate();
  const code = 'resource "demo_instance" "web" {\n  instance_type = "small"\n}\n';
  const hcp = await startHcp(estate.engine, estate.env);
  onTestFinished(() => hcp.stop());
  for (const name of ['local', 'remote']) {
    const workspace = await estate.add(name, code);
    await workspace.change('demo_instance.web', { instance_type: 'large' });
    hcp.org.adopt(name, workspace.folder, { 'execution-mode': name });
  }
  for (const name of ['local', 'remote']) {
    const cloud = `terraform {\n  cloud {\n    hostname = "${hcp.hostname}"\n    organization = "acme"\n    workspaces { name = "${name}" }\n  }\n}\n`;
    estate.write(`hcp/${name}`, code, { files: { 'cloud.tf': cloud } });
  }
  const env = { ...estate.env, ...hcp.env, TFE_HOSTNAME: hcp.hostname, TFE_TOKEN: TOKENS.admin };
  const run = (command: string) => driftline([command, path.join(estate.folder, 'hcp')], { env });
  expect((await run('scan')).exitCode).toBe(2);
  const calls = hcp.calls.length;

  const { exitCode, stderr, stdout } = await run('fix');
  expect(exitCode, String(stderr)).toBe(2);
  expect(stdout).toMatch(/local\/main.tf[^]*\+ {2}instance_type = "large"/);
  expect(stderr).toContain('remote demo_instance.web: Its plans run in HCP Terraform');
  expect(hcp.calls.slice(calls).filter(({ method }) => method !== 'GET')).toEqual([]);
});

test('an edit on which the engine fails, and one that is tied to a refuted edit, cost the others nothing', async () => {
  const estate = new Estate();
  const app = await estate.add(
    'app',
    `resource "demo_volume" "followed" {
  size = 5
}
resource "demo_volume" "follower" {
  size = demo_volume.followed.size
}
resource "demo_instance" "tied" {
  instance_type = "small"
  name          = "n\${demo_volume.followed.size}"
}
resource "demo_instance" "apart" {
  instance_type = "small"
  name          = demo_volume.followed.id
}
resource "demo_volume" "guarded" {
  size = 1
  lifecycle {
    postcondition {
      condition     = self.size < 10
      error_message = "Too large."
    }
  }
}
`,
  );
  await app.change('demo_volume.followed', { size: 6 });
  await app.change('demo_volume.guarded', { size: 50 });
  for (const name of ['tied', 'apart']) await app.change(`demo_instance.${name}`, { instance_type: 'large' });
  const fix = async (...args: string[]) =>
    JSON.parse(String((await commands(estate)('fix', '--json', ...args)).stdout)).fixes[0];

  expect(await fix()).toMatchObject({
    fixed: [{ address: 'demo_instance.apart' }],
    leftOut: [
      { address: 'demo_volume.guarded', reason: expect.stringContaining('Too large') },
      { address: 'demo_volume.followed', reason: expect.stringContaining('demo_volume.follower') },
      {
        address: 'demo_instance.tied',
        reason: expect.stringContaining('edit for demo_volume.followed, which failed'),
      },
    ],
  });
  expect(await fix('--except', 'demo_volume.followed', '--except', 'demo_volume.guarded')).toMatchObject({
    fixed: { length: 2 },
    leftOut: [],
  });
});
