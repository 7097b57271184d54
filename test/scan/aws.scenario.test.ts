import path from 'node:path';
import { CreateTableCommand, DynamoDBClient, ScanCommand } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand, PutBucketVersioningCommand, S3Client } from '@aws-sdk/client-s3';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import type { Result } from '#contracts/result';
import { bucketContents } from '#test/buckets';
import { driftline } from '#test/cli';
import { dataFolder, folderDigests, tempFolder, writeFiles } from '#test/folders';
import { labEnvironment, labProgram, startMoto } from '#test/lab';

const ROOTS = {
  newest: labProgram('terraform'),
  oldest: labProgram('terraform-oldest', 'terraform'),
  tofu: labProgram('tofu'),
};

const NETWORK = `
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws", version = "~> 5.83.0" }
  }
}
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Workspace = terraform.workspace }
}
resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_security_group" "web" {
  vpc_id = aws_vpc.main.id
}
resource "aws_security_group_rule" "https" {
  security_group_id = aws_security_group.web.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.0.0.0/8"]
}
output "ids" { value = { group = aws_security_group.web.id, subnet = aws_subnet.a.id } }
`;

function rootCode(name: string, endpoint: string) {
  // Terraform 1.5 knows neither the newer settings nor AWS_ENDPOINT_URL.
  const oldest = `endpoint = "${endpoint}"\ndynamodb_endpoint = "${endpoint}"\nforce_path_style = true\nskip_credentials_validation = true`;
  return `
terraform {
  required_version = "${name === 'oldest' ? '~> 1.5.0' : '>= 1.6'}"
  backend "s3" {
    bucket         = "state"
    key            = "${name}"
    region         = "us-east-1"
    dynamodb_table = "locks"
    ${name === 'oldest' ? oldest : 'use_path_style = true'}
  }
}
module "network" { source = "../modules/network" }
output "ids" { value = module.network.ids }
`;
}

test('workspaces on AWS are scanned under every engine, and nothing of them is changed', async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const s3 = new S3Client({ ...moto.client, forcePathStyle: true });
  const dynamo = new DynamoDBClient(moto.client);
  await s3.send(new CreateBucketCommand({ Bucket: 'state' }));
  await s3.send(
    new PutBucketVersioningCommand({ Bucket: 'state', VersioningConfiguration: { Status: 'Enabled' } }),
  );
  await dynamo.send(
    new CreateTableCommand({
      TableName: 'locks',
      BillingMode: 'PAY_PER_REQUEST',
      KeySchema: [{ AttributeName: 'LockID', KeyType: 'HASH' }],
      AttributeDefinitions: [{ AttributeName: 'LockID', AttributeType: 'S' }],
    }),
  );
  const settings = {
    scanning: { engineFolders: [path.dirname(ROOTS.oldest)] },
    sources: [{ path: '.', workspaces: [{ match: 'tofu', engine: 'tofu' }] }],
  };
  const folder = tempFolder({
    'modules/network/main.tf': NETWORK,
    'driftline.yaml': JSON.stringify(settings),
  });
  const env = { ...labEnvironment(moto.endpoint), DRIFTLINE_DATA_DIR: dataFolder() };

  const ids: { group: string; subnet: string }[] = [];
  for (const [name, program] of Object.entries(ROOTS)) {
    writeFiles(folder, { [`${name}/main.tf`]: rootCode(name, moto.endpoint) });
    const engine = execa({
      cwd: path.join(folder, name),
      env: { ...env, TF_DATA_DIR: tempFolder() },
      extendEnv: false,
    });
    await engine`${program} init`;
    if (name === 'newest') await engine`${program} workspace new blue`;
    const { stdout } = await engine`${program} apply -auto-approve -no-color`;
    ids.push({ group: /sg-\w+/.exec(stdout)![0], subnet: /subnet-\w+/.exec(stdout)![0] });
  }
  writeFiles(folder, { 'unapplied/main.tf': rootCode('unapplied', moto.endpoint) });
  const everything = async () => [
    folderDigests(folder),
    await bucketContents(s3, 'state'),
    (await dynamo.send(new ScanCommand({ TableName: 'locks' }))).Items,
  ];
  const before = await everything();
  const scan = async (...args: string[]) => {
    const { stdout, exitCode } = await driftline(['scan', folder, '--json', ...args], { env });
    const results = (JSON.parse(stdout as string) as { workspaces: Result[] }).workspaces;
    return { exitCode, results };
  };

  const untouched = await scan();
  expect(
    untouched.results.flatMap(({ findings }) => findings.filter(({ actionable }) => actionable)),
  ).toEqual([]);
  expect(untouched.results.map(({ name, status, reason }) => [name, status, reason])).toEqual([
    ['newest:blue', 'clean', null],
    ['oldest', 'clean', null],
    ['tofu', 'clean', null],
    ['unapplied', 'unknown', 'missing-state'],
  ]);
  expect(untouched.exitCode).toBe(1);

  const inConsole = async (parameters: Record<string, string>) => {
    expect((await moto.call('ec2', parameters)).ok).toBe(true);
  };
  for (const { group, subnet } of ids) {
    await inConsole({ Action: 'DeleteSubnet', SubnetId: subnet });
    const rule = { IpProtocol: 'tcp', FromPort: '22', ToPort: '22', 'IpRanges.1.CidrIp': '0.0.0.0/0' };
    const permission = Object.entries(rule).map(([key, value]) => [`IpPermissions.1.${key}`, value]);
    await inConsole({
      Action: 'AuthorizeSecurityGroupIngress',
      GroupId: group,
      ...Object.fromEntries(permission),
    });
  }
  const changed = await scan('--workspace', '!unapplied');
  expect(changed.exitCode).toBe(2);
  expect(changed.results).toHaveLength(3);
  for (const { findings } of changed.results) {
    const real = findings.filter(({ actionable }) => actionable);
    expect(real.toSorted((a, b) => a.address.localeCompare(b.address))).toMatchObject([
      { address: 'module.network.aws_security_group.web', cause: 'out-of-band-change', nextApply: 'leaves' },
      { address: 'module.network.aws_subnet.a', cause: 'deleted-outside', nextApply: 'creates' },
    ]);
  }
  expect(await everything()).toEqual(before);
});
