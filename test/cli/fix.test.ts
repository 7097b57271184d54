import { readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { driftline } from '#test/cli';
import { Estate, type DemoWorkspace } from '#test/demo';
import { folderDigests, writeFiles } from '#test/folders';
import { commitAll } from '#test/git';

const PASSWORD = 'correct-horse-battery';
const SERVICE = `terraform {
  required_providers {
    demo = { source = "driftline.test/examples/demo" }
  }
}

variable "size" {
  type = number
}

resource "demo_instance" "server" {
  count         = 2
  instance_type = "medium"
}

resource "demo_volume" "data" {
  size = var.size
}

resource "demo_security_group" "edge" {
  ingress = []
}
`;
const ROOT = `variable "size" {}
variable "password" {
  sensitive = true
}

module "web" {
  source = "../modules/service"
  size   = var.size
}

resource "demo_secret" "db" {
  value = var.password
}
`;

const planExit = (workspace: DemoWorkspace) =>
  workspace.run(['plan', '-detailed-exitcode', '-input=false']).then(
    () => 0,
    ({ exitCode }) => exitCode,
  );

test('a patch is proven in every workspace that shares its files, holds no secret, and ends the drift', async () => {
  const estate = new Estate();
  const { folder, env, cloud } = estate;
  writeFiles(folder, { 'modules/service/main.tf': SERVICE });
  const files = { 'terraform.tfvars': `size     = 10\r\npassword = "${PASSWORD}"\r\n` };
  const prod = await estate.add('prod', ROOT, { files });
  const staging = await estate.add('staging', ROOT, { files });
  await commitAll(folder);
  await prod.change('module.web.demo_instance.server[1]', { instance_type: 'xlarge' });
  await prod.change('module.web.demo_volume.data', { size: 50 });
  await prod.change('demo_secret.db', { value: 'rotated-by-hand-9' });
  const ssh = { from_port: 22, to_port: 22, protocol: 'tcp', cidr_blocks: ['0.0.0.0/0'] };
  await prod.change('module.web.demo_security_group.edge', { ingress: [ssh] });
  const [before, callsBefore] = [folderDigests(folder), cloud.calls().length];

  const first = await driftline(['fix', folder, '--workspace', 'prod'], { env });
  expect(first.exitCode, String(first.stderr)).toBe(2);
  expect(folderDigests(folder)).toEqual(before);
  expect(`${first.stdout}${first.stderr}`).not.toMatch(/correct-horse|rotated-by-hand/);
  expect(first.stderr).toContain('staging: reads an edited file, and plans as before (no changes)');
  expect(first.stderr).toMatch(/demo_secret.db: The value is secret/);
  expect(first.stderr).toMatch(/demo_security_group.edge: It opens something up/);
  expect(String(first.stderr).match(/: planning /g)).toHaveLength(4);
  const reads = cloud
    .calls()
    .slice(callsBefore)
    .filter(({ call }) => /read/i.test(call!));
  expect(reads.map(({ id }) => id).toSorted()).toEqual(Object.keys(cloud.read().objects).toSorted());

  await execa('git', ['apply'], { cwd: folder, input: `${first.stdout}\n` });
  expect(readFileSync(path.join(prod.folder, 'terraform.tfvars'), 'utf8')).toBe(
    `size     = 50\r\npassword = "${PASSWORD}"\r\n`,
  );
  await prod.change('demo_secret.db', { value: PASSWORD });
  const named = ['--address', 'module.web.demo_security_group.edge', '--workspace', 'prod'];
  const second = await driftline(['fix', folder, '--write', ...named], { env });
  expect(second.exitCode, String(second.stderr)).toBe(0);
  expect([await planExit(prod), await planExit(staging)]).toEqual([0, 0]);
  const scan = await driftline(['scan', folder, '--workspace', 'prod'], { env });
  expect(scan.exitCode, String(scan.stdout)).toBe(0);
});

test('an edit that only a plan shows to be wrong is left out, and the rest is proven without it', async () => {
  const estate = new Estate();
  const code = (name: string) => `variable "size" {
  default = 10
  validation {
    condition     = var.size < 100
    error_message = "Too large."
  }
}
data "demo_image" "base" {
  name = "linux"
}
resource "demo_volume" "limited" {
  size = var.size
}
resource "demo_instance" "named" {
  name = data.demo_image.base.id
}
resource "demo_network" "${name}" {
  name = "main"
}
resource "demo_volume" "followed" {
  size = 5
}
resource "demo_volume" "follower" {
  size = demo_volume.followed.size
}
resource "demo_instance" "scaled" {
  instance_type = "small"
}
`;
  const app = await estate.add('app', code('old'));
  app.write({ 'main.tf': code('new') });
  await app.change('demo_volume.limited', { size: 500 });
  await app.change('demo_volume.followed', { size: 6 });
  await app.change('demo_instance.named', { name: 'by-hand' });
  await app.change('demo_instance.scaled', { instance_type: 'large' });

  const { stdout, stderr, exitCode } = await driftline(['fix', estate.folder, '--json'], { env: estate.env });
  expect(exitCode, String(stderr)).toBe(2);
  expect(String(stderr).match(/: planning /g)).toHaveLength(2);
  const [{ patch, leftOut, proof }] = JSON.parse(String(stdout)).fixes;
  expect(proof).toMatchObject([{ after: { change: 3, move: 1, add: 0, destroy: 0 }, editsTakenOut: 1 }]);
  expect(Object.fromEntries(leftOut.map(({ address, reason }: any) => [address, reason]))).toEqual({
    'demo_instance.named': expect.stringContaining(
      'name comes from the data source demo_image.base, at app/main.tf:15',
    ),
    'demo_volume.limited': 'The validation at app/main.tf:3 does not allow what the cloud has.',
    'demo_volume.followed': expect.stringContaining('a plan would also update size of demo_volume.follower'),
  });
  expect(patch.match(/^[+-] .*|^\+\w.*/gm)).toEqual([
    '-  instance_type = "small"',
    '+  instance_type = "large"',
    '+moved {',
    '+  from = demo_network.old',
    '+  to   = demo_network.new',
  ]);
  await execa('git', ['apply'], { cwd: estate.folder, input: patch });
  expect((await app.run(['plan', '-no-color'])).stdout).toContain('0 to add, 3 to change, 0 to destroy');
});
