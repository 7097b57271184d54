import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { tempFolder } from '#test/folders';
import { labEnvironment, startMoto, type Moto } from '#test/lab';
import { Refactor } from '#test/refactor';

const FULL_SIZE = Boolean(process.env.DRIFTLINE_FULL_SIZE);

if (FULL_SIZE) vi.setConfig({ testTimeout: 1_800_000 });

let moto: Moto;
beforeAll(async () => {
  moto = await startMoto();
});
afterAll(() => moto.stop());

const providers = (account: string) => `
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws", version = "5.83.1" }
  }
}
provider "aws" {
  allowed_account_ids = ["${account}"]
  assume_role { role_arn = "arn:aws:iam::${account}:role/deploy" }
}`;

async function ec2(account: string, parameters: Record<string, string>) {
  const response = await moto.call('ec2', { Version: '2016-11-15', ...parameters }, account);
  expect(response.status).toBe(200);
  return response.text();
}

const SUBNETS = ['web-b', 'data-a', 'web-a', 'app-c', 'app-a', 'data-c', 'app-b', 'web-c', 'data-b', 'edge'];

function network(names: string[], keyed: boolean) {
  const [repeat, subnet, key] = keyed
    ? ['for_each = { for one in local.subnets : one.name => one }', 'each.value', 'each.key']
    : ['count = length(local.subnets)', 'local.subnets[count.index]', 'count.index'];
  return `
locals { subnets = ${JSON.stringify(names.map((name, index) => ({ name, cidr: `10.0.${index}.0/24` })))} }
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "this" {
  ${repeat}
  vpc_id     = aws_vpc.main.id
  cidr_block = ${subnet}.cidr
  tags       = { Name = ${subnet}.name, Owner = "network-team", LastBackup = "never" }
  lifecycle { ignore_changes = [tags] }
}
resource "aws_route_table" "this" {
  ${repeat}
  vpc_id = aws_vpc.main.id
}
resource "aws_route_table_association" "this" {
  ${repeat}
  subnet_id      = aws_subnet.this[${key}].id
  route_table_id = aws_route_table.this[${key}].id
}
check "owners" {
  assert {
    condition     = alltrue([for one in aws_subnet.this : contains(keys(one.tags), "Owner")])
    error_message = "Every subnet needs an Owner tag."
  }
}`;
}

const accounts = ['1', '2', '3', '4'].slice(0, FULL_SIZE ? 4 : 1).map((digit) => digit.repeat(12));

it.each(accounts)('incident C: count becomes for_each in account %s', async (account) => {
  const names = SUBNETS.slice(0, FULL_SIZE ? 10 : 3);
  const root = new Refactor(labEnvironment(moto.endpoint));
  await root.apply({ 'providers.tf': providers(account), 'main.tf': network(names, false) });
  const filter = { 'Filter.1.Name': 'tag:Name', 'Filter.1.Value.1': 'data-a' };
  const subnet = /subnet-\w+/.exec(await ec2(account, { Action: 'DescribeSubnets', ...filter }))![0];
  await ec2(account, { Action: 'DeleteTags', 'ResourceId.1': subnet, 'Tag.1.Key': 'Owner' });
  await ec2(account, {
    Action: 'CreateTags',
    'ResourceId.1': subnet,
    'Tag.1.Key': 'LastBackup',
    'Tag.1.Value': '2027-01-01T02:00:00Z',
  });

  expect(await root.plan({ 'main.tf': network(names, true) })).toHaveLength(names.length * 6);
  const refused = await root.json('gate');
  expect(refused.verdict).toBe('refused');
  expect(refused.violations.map(({ rule }: any) => rule)).toEqual(
    Array(names.length * 3).fill('address-change'),
  );

  expect(await root.plan({ 'moved.tf': await root.movedBlocks() })).toEqual([]);
  const passed = await root.json('gate');
  expect(passed.verdict).toBe('pass');
  expect(passed.failedChecks).toEqual([
    { address: 'check.owners', messages: ['Every subnet needs an Owner tag.'] },
  ]);
  const hidden = passed.findings.filter(({ cause }: any) => cause === 'out-of-band-change');
  expect(hidden).toMatchObject([
    { address: 'aws_subnet.this["data-a"]', actionable: true, nextApply: 'leaves' },
  ]);
  expect(hidden[0].warnings.join()).toContain('ignore_changes = [tags] hides this');
  expect(hidden[0].fixes.map(({ code }: any) => code).join()).toContain('tags["LastBackup"]');
});

const SERVICES = [
  'auth',
  'payments',
  'reporting',
  'search',
  'mail',
  'billing',
  'media',
  'audit',
  'export',
  'admin',
];

function services(names: string[], forEach?: string) {
  const [repeat, name, key] = forEach
    ? [forEach, 'each.key', 'each.key']
    : ['count = length(local.services)', 'local.services[count.index]', 'count.index'];
  return `
locals {
  services = ${JSON.stringify(names)}
  zones    = ${JSON.stringify(Object.fromEntries(SERVICES.map((one, index) => [one, `us-east-1${'abc'[index % 3]}`])))}
}
resource "aws_instance" "service" {
  ${repeat}
  ami               = "ami-12345678"
  instance_type     = "t3.micro"
  availability_zone = local.zones[${name}]
  tags              = { Name = "prod-\${${name}}" }
}
resource "aws_ebs_volume" "data" {
  ${repeat}
  availability_zone = local.zones[${name}]
  size              = 10
}
resource "aws_volume_attachment" "data" {
  ${repeat}
  device_name = "/dev/sdf"
  instance_id = aws_instance.service[${key}].id
  volume_id   = aws_ebs_volume.data[${key}].id
}
resource "aws_ebs_volume" "archive" {
  ${repeat}
  availability_zone = "us-east-1a"
  size              = 20
  tags              = { Name = "prod-\${${name}}-archive" }
}`;
}

it('incident E: one item leaves a list that drives count', async () => {
  const before = SERVICES.slice(0, FULL_SIZE ? 10 : 4);
  const after = before.filter((name) => name !== 'payments');
  const last = after.length;
  const root = new Refactor(labEnvironment(moto.endpoint));
  await root.apply({ 'providers.tf': providers('555555555555'), 'main.tf': services(before) });

  const planned = await root.plan({ 'main.tf': services(after) });
  expect(planned).toEqual(
    expect.arrayContaining([
      'delete+create aws_ebs_volume.data[1]',
      'update aws_ebs_volume.archive[1]',
      `delete aws_ebs_volume.archive[${last}]`,
    ]),
  );
  const { exitCode, stdout } = await root.driftline('gate');
  expect(exitCode).toBe(2);
  expect(stdout.split('\n')[1]).toMatch(
    /critical aws_ebs_volume\.archive\[\d\] and aws_ebs_volume\.data\[\d\]: Would be destroyed/,
  );
  expect(stdout).toContain('"payments" (index 1) really left the list');
  expect(stdout).toMatch(/aws_ebs_volume\.archive\[1\].*relabelled in place/);

  const moved = await root.movedBlocks();
  const forEach = /for_each = toset.*/.exec(moved)![0];
  expect(await root.plan({ 'main.tf': services(after, forEach), 'moved.tf': moved })).toEqual([
    'delete aws_ebs_volume.archive[1]',
    'delete aws_ebs_volume.data[1]',
    'delete aws_instance.service[1]',
    'delete aws_volume_attachment.data[1]',
  ]);

  // The intended deletes still take data with them, so someone has to put their name to it.
  expect((await root.driftline('gate')).exitCode).toBe(2);
  const exception =
    '{name: retire payments, addresses: "aws_ebs_volume.*[1]", approver: on-call, expires: 2999-01-01}';
  const policy = `${tempFolder({ 'policy.yaml': `exceptions: [${exception}]` })}/policy.yaml`;
  expect((await root.driftline('gate', '--policy', policy)).exitCode).toBe(0);
});
