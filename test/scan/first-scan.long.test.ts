import { expect, test } from 'vitest';
import { sharedEstate, toActOn } from '#test/shared-estate';

const trusting = (Principal: object) =>
  JSON.stringify({
    Version: '2012-10-17',
    Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal }],
  });
const LAMBDA = trusting({ Service: 'lambda.amazonaws.com' });

const CODE = `
locals {
  ports = []
  trust = ${JSON.stringify(LAMBDA)}
}
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_security_group" "dynamic" {
  vpc_id = aws_vpc.main.id
  dynamic "ingress" {
    for_each = local.ports
    content {
      protocol  = "tcp"
      from_port = ingress.value
      to_port   = ingress.value
    }
  }
}
resource "aws_security_group" "ignored" {
  name   = "ignored"
  vpc_id = aws_vpc.main.id
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = [aws_vpc.main.cidr_block]
  }
  lifecycle { ignore_changes = [ingress] }
}
resource "aws_subnet" "private" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
  lifecycle { ignore_changes = all }
}
resource "aws_iam_role" "app" {
  name               = "app"
  assume_role_policy = local.trust
  lifecycle { ignore_changes = [assume_role_policy] }
}
resource "aws_dynamodb_table" "orders" {
  name         = "orders"
  hash_key     = "id"
  billing_mode = "PAY_PER_REQUEST"
  attribute {
    name = "id"
    type = "S"
  }
  point_in_time_recovery { enabled = true }
  lifecycle { ignore_changes = [point_in_time_recovery] }
}
# moto does not keep this switch, so every plan sets it again.
resource "aws_cognito_identity_pool" "users" {
  identity_pool_name = "users"
  allow_classic_flow = true
}
output "ids" {
  value = { dynamic = aws_security_group.dynamic.id, ignored = aws_security_group.ignored.id, subnet = aws_subnet.private.id }
}`;

test('a first scan finds what no plan shows, and later ones tell a diff that no apply ends', async () => {
  const estate = await sharedEstate(process.env.TRUTH_PROVIDER);
  const { ids, call, rest } = estate;
  await estate.add('app', { 'main.tf': CODE });
  async function setOpen(isOpen: boolean) {
    for (const GroupId of [ids.dynamic!, ids.ignored!])
      await call('ec2', {
        Action: isOpen ? 'AuthorizeSecurityGroupIngress' : 'RevokeSecurityGroupIngress',
        GroupId,
        'IpPermissions.1.IpProtocol': 'tcp',
        'IpPermissions.1.FromPort': '22',
        'IpPermissions.1.ToPort': '22',
        'IpPermissions.1.IpRanges.1.CidrIp': '0.0.0.0/0',
      });
    const subnet = { SubnetId: ids.subnet!, 'MapPublicIpOnLaunch.Value': String(isOpen) };
    await call('ec2', { Action: 'ModifySubnetAttribute', ...subnet });
    const PolicyDocument = isOpen ? trusting({ AWS: '*' }) : LAMBDA;
    await call('iam', { Action: 'UpdateAssumeRolePolicy', RoleName: 'app', PolicyDocument });
    const backups = {
      TableName: 'orders',
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: !isOpen },
    };
    await rest('dynamodb', 'POST', '/', JSON.stringify(backups), {
      'x-amz-target': 'DynamoDB_20120810.UpdateContinuousBackups',
      'content-type': 'application/x-amz-json-1.0',
    });
  }
  const deploy = (name: string) => {
    estate.merge('app', { [`${name}.tf`]: `resource "aws_sns_topic" "${name}" {}` });
    return estate.apply('app');
  };
  const endless = 'app aws_cognito_identity_pool.users allow_classic_flow';

  await setOpen(true);
  await estate.apply('app');
  const scan = await estate.install();
  expect(toActOn(await scan())).toEqual([
    endless,
    'app aws_dynamodb_table.orders point_in_time_recovery',
    'app aws_iam_role.app assume_role_policy',
    'app aws_security_group.dynamic ingress',
    'app aws_security_group.ignored ingress',
    'app aws_subnet.private map_public_ip_on_launch',
  ]);

  await setOpen(false);
  await deploy('first');
  expect(toActOn(await scan())).toEqual([endless]);
  await deploy('second');
  const [result] = await scan();
  expect(result?.findings.filter(({ actionable }) => actionable)).toMatchObject([{ pattern: 'perpetual' }]);
});
