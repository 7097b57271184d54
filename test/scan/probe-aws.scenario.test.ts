import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { driftline } from '#test/cli';
import { dataFolder, tempFolder } from '#test/folders';
import { labEnvironment, startMoto } from '#test/lab';

// The alias names no session, so the provider makes a new name, and a new caller identity, on each start.
// The ingress rule comes from the plugin framework, which sends its tags in a new order each time.
const CODE = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}
provider "aws" {
  alias = "deploy"
  assume_role { role_arn = "arn:aws:iam::123456789012:role/deploy" }
}
data "aws_caller_identity" "own" {}
data "aws_caller_identity" "deploy" { provider = aws.deploy }
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Account = data.aws_caller_identity.deploy.account_id }
}
resource "aws_security_group" "web" {
  provider = aws.deploy
  vpc_id   = aws_vpc.main.id
}
resource "aws_vpc_security_group_ingress_rule" "https" {
  security_group_id = aws_security_group.web.id
  cidr_ipv4         = "10.0.0.0/8"
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  tags              = { for key in ["a", "b", "c", "d", "e", "f", "g", "h", "i"] : key => key }
}
output "caller" { value = data.aws_caller_identity.deploy.arn }
output "group" { value = aws_security_group.web.id }
`;

const CONFIG = `
defaults: { account: prod }
accounts:
  prod: { aws: { roleArn: "arn:aws:iam::123456789012:role/drift", accountId: "123456789012" } }
`;

test('the AWS provider is probed under rotating roles, and an opened port ends that', async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  // moto makes up a new id for each call under a role that does not exist.
  for (const RoleName of ['deploy', 'drift'])
    await moto.call('iam', { Action: 'CreateRole', RoleName, AssumeRolePolicyDocument: '{}' });
  const folder = tempFolder({ 'web/main.tf': CODE, 'driftline.yaml': CONFIG });
  const env = { ...labEnvironment(moto.endpoint), DRIFTLINE_DATA_DIR: dataFolder() };
  const terraform = execa({ cwd: path.join(folder, 'web'), env, extendEnv: false });
  await terraform`terraform init`;
  const { stdout } = await terraform`terraform apply -auto-approve -no-color`;

  // Each run assumes the account's role anew.
  const scan = async () =>
    JSON.parse((await driftline(['scan', folder, '--json'], { env })).stdout).workspaces[0];
  const first = await scan();
  expect(first).toMatchObject({ message: null, status: 'clean', via: 'plan' });
  expect(await scan()).toEqual({ ...first, via: 'probe' });

  const opened = await moto.call('ec2', {
    Action: 'AuthorizeSecurityGroupIngress',
    GroupId: /group = "(.*)"/.exec(stdout)![1]!,
    'IpPermissions.1.IpProtocol': 'tcp',
    'IpPermissions.1.FromPort': '22',
    'IpPermissions.1.ToPort': '22',
    'IpPermissions.1.IpRanges.1.CidrIp': '0.0.0.0/0',
  });
  expect(opened.ok).toBe(true);
  const drifted = await scan();
  expect(drifted.via).toBe('plan');
  expect(drifted.findings.filter(({ actionable }: any) => actionable)).toMatchObject([
    { address: 'aws_security_group.web', cause: 'out-of-band-change', attributes: ['ingress'] },
  ]);
});
