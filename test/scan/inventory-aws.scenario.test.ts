import { readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { startMotoProxy, versionsFile } from '#test/aws-estate';
import { startCloudTrail } from '#test/cloudtrail';
import { tempFolder, writeFiles } from '#test/folders';
import { fencedEnvironment, inventory } from '#test/inventory';
import { startMoto } from '#test/lab';

const POLICY = JSON.stringify({
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }],
});
const TRUST = JSON.stringify({
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service: 'ec2.amazonaws.com' } }],
});
const CODE = `
provider "aws" {
  max_retries       = 1
  s3_use_path_style = true
}
resource "aws_iam_policy" "all" {
  for_each = toset(["a", "b"])
  name     = each.key
  policy   = ${JSON.stringify(POLICY)}
}
resource "aws_iam_role" "app" {
  name                = "app"
  assume_role_policy  = ${JSON.stringify(TRUST)}
  managed_policy_arns = [aws_iam_policy.all["a"].arn]
}
resource "aws_iam_user" "ci" {
  name = "ci"
}
resource "aws_iam_policy_attachment" "ci" {
  name       = "ci"
  users      = [aws_iam_user.ci.name]
  policy_arn = aws_iam_policy.all["b"].arn
}
resource "aws_security_group" "web" {
  name = "web"
  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}
resource "aws_security_group_rule" "out" {
  security_group_id = aws_security_group.web.id
  type              = "egress"
  from_port         = 53
  to_port           = 53
  protocol          = "udp"
  cidr_blocks       = ["10.0.0.2/32"]
}
`;
const CONFIG = `inventory:
  regions: [eu-west-2]
  types: [aws_iam_*, "*security_group*", aws_route_table, aws_kms_alias, aws_s3_bucket, aws_db_instance, aws_sqs_queue, aws_sns_topic, aws_kms_key]
`;
const STACK = JSON.stringify({
  Resources: { Topic: { Type: 'AWS::SNS::Topic', Properties: { TopicName: 'of-stack' } } },
});

test('the real AWS provider finds what was made by hand, and nothing else', async () => {
  const [moto, trail] = await Promise.all([startMoto(), startCloudTrail()]);
  onTestFinished(() => moto.stop());
  const refused = new Map<string, string>();
  const endpoint = await startMotoProxy(moto.endpoint, ({ action, headers }, answer) => {
    const code = refused.get(action ?? String(headers['x-amz-target']));
    if (!code) return answer;
    return [
      400,
      action ? `<ErrorResponse><Error><Code>${code}</Code></Error></ErrorResponse>` : `{"__type":"${code}"}`,
    ];
  });
  const fenced = await fencedEnvironment(endpoint);
  const env = { ...fenced.env, ...trail.env };
  const fleet = tempFolder({
    'driftline.yaml': CONFIG,
    'app/main.tf': CODE,
    'app/versions.tf': versionsFile('5.84.0'),
  });
  const terraform = execa({ cwd: path.join(fleet, 'app'), env, extendEnv: false });
  await terraform`terraform init`;
  await terraform`terraform apply -auto-approve`;
  const call = async (service: string, Action: string, parameters: Record<string, string>) => {
    const answer = await moto.call(service, {
      Action,
      Version: service === 'ec2' ? '2016-11-15' : '2010-05-08',
      ...parameters,
    });
    const text = await answer.text();
    if (!answer.ok) throw new Error(text);
    return text;
  };

  // What a new account in an organisation has, and a stack.
  const role = (RoleName: string, Path = '/') =>
    call('iam', 'CreateRole', { RoleName, Path, AssumeRolePolicyDocument: TRUST });
  await role('AWSServiceRoleForSupport', '/aws-service-role/support.amazonaws.com/');
  await role('AWSReservedSSO_Admin_0123456789abcdef', '/aws-reserved/sso.amazonaws.com/');
  await role('OrganizationAccountAccessRole');
  await call('iam', 'PutRolePolicy', {
    RoleName: 'OrganizationAccountAccessRole',
    PolicyName: 'Admin',
    PolicyDocument: POLICY,
  });
  await call('iam', 'PutRolePolicy', {
    RoleName: 'AWSServiceRoleForSupport',
    PolicyName: 'Own',
    PolicyDocument: POLICY,
  });
  await call('cloudformation', 'CreateStack', { StackName: 'legacy', TemplateBody: STACK });
  // Provider 4 gave a database its name as its id, and provider 5 gives it another.
  const stateFile = path.join(fleet, 'app', 'terraform.tfstate');
  const state = JSON.parse(readFileSync(stateFile, 'utf8'));
  for (const [identifier, id] of [
    ['old', 'old'],
    ['new', 'db-4WQXJ7ZK2M'],
  ] as const) {
    await call('rds', 'CreateDBInstance', {
      DBInstanceIdentifier: identifier,
      Engine: 'postgres',
      DBInstanceClass: 'db.t3.micro',
    });
    state.resources.push({
      ...state.resources[0],
      type: 'aws_db_instance',
      name: identifier,
      instances: [{ schema_version: 2, attributes: { id, identifier } }],
    });
  }
  writeFiles(fleet, { 'app/terraform.tfstate': JSON.stringify(state) });

  const quiet = await inventory(fleet, env);
  expect(quiet).toMatchObject({ exitCode: 0, actionable: [], failed: [] });
  expect(Object.fromEntries(quiet.unmanaged.map(({ name, owner }: any) => [name, owner]))).toMatchObject({
    AWSReservedSSO_Admin_0123456789abcdef: 'service',
    OrganizationAccountAccessRole: 'default',
    default: 'default',
    'of-stack': 'cloudformation',
  });

  const admin = 'arn:aws:iam::123456789012:policy/a';
  await call('iam', 'AttachUserPolicy', { UserName: 'ci', PolicyArn: admin });
  const key = await call('iam', 'CreateAccessKey', { UserName: 'ci' });
  await call('iam', 'CreateUser', { UserName: 'intruder' });
  await call('iam', 'AttachUserPolicy', { UserName: 'intruder', PolicyArn: admin });
  const group = /sg-\w+/.exec(
    await call('ec2', 'CreateSecurityGroup', { GroupName: 'open', GroupDescription: 'open' }),
  )![0];
  await call('ec2', 'AuthorizeSecurityGroupIngress', {
    GroupId: group,
    IpProtocol: 'tcp',
    FromPort: '22',
    ToPort: '22',
    CidrIp: '0.0.0.0/0',
  });
  await call('sqs', 'CreateQueue', { QueueName: 'jobs' });
  const kms = {
    authorization: 'AWS4-HMAC-SHA256 Credential=lab-access-key/20270101/us-east-1/kms/aws4_request',
  };
  await fetch(moto.endpoint, {
    method: 'POST',
    headers: { ...kms, 'x-amz-target': 'TrentService.CreateKey' },
    body: '{}',
  });
  await fetch(`${moto.endpoint}/exports`, { method: 'PUT' });
  trail.record({
    eventName: 'CreateBucket',
    eventSource: 's3.amazonaws.com',
    at: new Date(),
    resources: ['exports'],
  });

  for (const userName of ['ci', 'someone-else']) {
    const userIdentity = { type: 'IAMUser', userName: `admin-of-${userName}` };
    const requestParameters = { userName, policyArn: admin };
    trail.record({
      eventName: 'AttachUserPolicy',
      eventSource: 'iam.amazonaws.com',
      at: new Date(),
      userIdentity,
      requestParameters,
    });
  }

  const found = await inventory(fleet, env);
  const outline = ({ actionable }: any) =>
    actionable
      .map(
        (one: any) =>
          `${one.severity} ${one.type} ${one.attachedTo?.address ?? one.name.replace(/^(sgr|[\da-f]{8})-.*/, 'unnamed')}`,
      )
      .toSorted();
  expect(found.exitCode).toBe(2);
  expect(outline(found)).toEqual([
    'high aws_iam_access_key aws_iam_user.ci',
    'high aws_iam_user intruder',
    'high aws_iam_user_policy_attachment a',
    'high aws_iam_user_policy_attachment aws_iam_user.ci',
    'high aws_security_group open',
    'high aws_vpc_security_group_ingress_rule unnamed',
    'medium aws_kms_key unnamed',
    'medium aws_s3_bucket exports',
    'medium aws_sqs_queue jobs',
  ]);
  expect(found.actionable.find(({ id }: any) => id === 'exports').madeBy).toContain(
    'role Admin, session on-call through the console',
  );
  expect(found.actionable.find(({ id }: any) => id === `ci/${admin}`).madeBy).toMatch(/^admin-of-ci /);
  expect(found.stdout).not.toContain(/<SecretAccessKey>(.*?)</.exec(key)![1]);

  refused.set('ListAccessKeys', 'AccessDenied').set('ListUsers', 'AccessDenied');
  refused.set('ListTopics', 'Throttling').set('TrentService.DescribeKey', 'AccessDeniedException');
  const failing = await inventory(fleet, env);
  expect(failing.exitCode).toBe(1);
  expect(Object.fromEntries(failing.failed.map(({ type, reason }: any) => [type, reason]))).toEqual({
    aws_iam_access_key: 'access-denied',
    aws_iam_user: 'access-denied',
    aws_sns_topic: 'throttled',
    aws_kms_key: 'access-denied',
  });
  expect(outline(failing)).toEqual(outline(found));
  expect(fenced.strays).toEqual([]);
});
