import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePath } from '#formats/attribute-path';
import type { TrailCall } from '#formats/trail-event';
import { aFinding } from '#test/builders';
import { aMessage } from '#test/events';
import { adds, isRoutine, namesOf } from './calls.ts';
import { typesAddedBy } from './lists.ts';
import { parseMessage } from './message.ts';
import { eventFor, outlineOf } from './outline.ts';
import { waitFor, type ChangeKind, type Circumstances } from './timing.ts';

const aCall = (...call: Parameters<typeof aMessage>) => parseMessage(aMessage(...call)) as TrailCall;

describe('a message', () => {
  test('is read the same through an SNS topic, and with a byte order mark', () => {
    const body = aMessage('DeleteSubnet', { subnetId: 'subnet-1' });
    expect(parseMessage(body)).toMatchObject({
      service: 'ec2',
      account: '123456789012',
      region: 'us-east-1',
    });
    expect(parseMessage(JSON.stringify({ Type: 'Notification', Message: body }))).toEqual(parseMessage(body));
    expect(parseMessage(`\uFEFF${body}\r\n`)).toEqual(parseMessage(body));
  });

  test('of any shape is read without a fault, and gives only names that can be looked up', () => {
    const bodies = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.json(),
      fc
        .tuple(
          fc.jsonValue({ stringUnit: 'binary' }),
          fc.constantFrom('requestParameters', 'resources', 'userIdentity'),
        )
        .map(([value, field]) => aMessage('ModifyThing', {}, { [field]: { name: value } })),
    );
    fc.assert(
      fc.property(bodies, (body) => {
        const call = parseMessage(body);
        const kept = typeof call === 'string' ? [] : [namesOf(call), outlineOf(call, [])];
        expect(JSON.stringify(kept)).not.toMatch(/(?<!\\)\\u(0000|d[89a-f])/);
      }),
    );
  });
});

test.each([
  [
    'AuthorizeSecurityGroupIngress',
    { groupId: 'sg-1', ipPermissions: { items: [{ ipProtocol: 'tcp' }] } },
    ['sg-1'],
  ],
  [
    'CreateTags',
    { resourcesSet: { items: [{ resourceId: 'i-1' }] }, tagSet: { items: [{ key: 'a', value: 'b' }] } },
    ['i-1'],
  ],
  ['ModifySecurityGroupRules', { ModifySecurityGroupRulesRequest: { GroupId: 'sg-1' } }, ['sg-1']],
  [
    'DeleteVpcEndpoints',
    { DeleteVpcEndpointsRequest: { VpcEndpointId: { tag: 1, content: 'vpce-1' } } },
    ['vpce-1'],
  ],
  ['PutParameter', { name: '/app/key', value: 'hunter2', overwrite: true }, ['/app/key']],
  ['ModifyDBInstance', { dBInstanceIdentifier: 'main', masterUserPassword: 'hunter2' }, ['main']],
  [
    'SetQueueAttributes',
    { queueUrl: 'https://sqs.example/1/q', attributes: { Policy: '{}' } },
    ['https://sqs.example/1/q'],
  ],
  ['ChangeResourceRecordSets', { hostedZoneId: '/hostedzone/Z1' }, ['Z1']],
  ['UpdateService', { cluster: 'main', service: 'web', desiredCount: 3 }, ['main', 'web']],
  ['RunInstances', { subnetId: 'subnet-1', groupSet: { items: [{ groupId: 'sg-1' }] } }, []],
])('%s names its objects and no other value', (action, parameters, names) => {
  expect(namesOf(aCall(action, parameters))).toEqual(names);
});

test('calls that only use an object are routine, and tags add nothing', () => {
  const actions = [
    'CreateLogStream',
    'CreateLogGroup',
    'PutImage',
    'PutImageTagMutability',
    'CreateTags',
    'AttachRolePolicy',
  ];
  const calls = actions.map((action) => aCall(action, {}));
  expect(calls.map(isRoutine)).toEqual([true, false, true, false, false, false]);
  expect(calls.slice(-2).map(adds)).toEqual([false, true]);
});

const LISTED = `instance vpc vpc_endpoint subnet eip ebs_volume route route_table route_table_association security_group
  vpc_security_group_ingress_rule iam_role iam_group iam_policy iam_role_policy iam_role_policy_attachment db_instance
  iam_user_group_membership s3_bucket s3_bucket_policy dynamodb_table cloudwatch_log_group lambda_function lb
  lb_target_group autoscaling_group ssm_parameter cloudwatch_event_rule rds_cluster ecs_cluster`;

test.each([
  ['ec2', 'RunInstances', 'instance'],
  ['ec2', 'CreateVolume', 'ebs_volume'],
  ['ec2', 'CreateRouteTable', 'route_table'],
  ['ec2', 'CreateSecurityGroup', 'security_group'],
  ['ec2', 'AllocateAddress', 'eip'],
  ['ec2', 'AuthorizeSecurityGroupIngress', 'vpc_security_group_ingress_rule'],
  ['ec2', 'CreateTags', null],
  ['ec2', 'DeleteSubnet', null],
  ['iam', 'CreateGroup', 'iam_group'],
  ['iam', 'PutRolePolicy', 'iam_role_policy'],
  ['iam', 'AttachRolePolicy', 'iam_role_policy_attachment'],
  ['iam', 'AddUserToGroup', 'iam_user_group_membership'],
  ['s3', 'PutBucketPolicy', 's3_bucket_policy'],
  ['dynamodb', 'CreateTable', 'dynamodb_table'],
  ['logs', 'CreateLogGroup', 'cloudwatch_log_group'],
  ['lambda', 'CreateFunction20150331', 'lambda_function'],
  ['elasticloadbalancing', 'CreateLoadBalancer', 'lb'],
  ['autoscaling', 'CreateAutoScalingGroup', 'autoscaling_group'],
  ['rds', 'CreateDBInstance', 'db_instance'],
  ['rds', 'CreateDBCluster', 'rds_cluster'],
  ['events', 'PutRule', 'cloudwatch_event_rule'],
])('%s %s calls for the list of %s', (service, action, type) => {
  const call = aCall(action, {}, { eventSource: `${service}.amazonaws.com` });
  const listed = LISTED.split(/\s+/).map((name) => `aws_${name}`);
  expect(typesAddedBy(call, listed)).toEqual(type ? [`aws_${type}`] : []);
});

const tags = (key: string) => ({
  resourcesSet: { items: [{ resourceId: 'i-1' }] },
  tagSet: { items: [{ key, value: 'hunter2' }] },
});

test.each([
  [
    'instance_type',
    'ModifyInstanceAttribute',
    { instanceId: 'i-1', instanceType: { value: 'hunter2' } },
    true,
  ],
  ['instance_type', 'ModifyInstanceAttribute', { instanceId: 'i-1', userData: 'hunter2' }, false],
  ['instance_type', 'CreateTags', tags('Owner'), false],
  ['tags.Owner', 'CreateTags', tags('Owner'), true],
  ['tags.Owner', 'CreateTags', tags('Backup'), false],
  ['tags.Owner', 'TagResource', { resourceArn: 'i-1', tags: { Owner: 'hunter2' } }, true],
])('from its outline alone, a change of %s by %s %j is a match: %s', (path, action, parameters, matches) => {
  const attribute = String(parsePath(path)[0]);
  const finding = aFinding({
    type: 'aws_instance',
    attributes: [attribute],
    diff: [{ ...aFinding().diff[0]!, attribute, path }],
    locator: { names: ['i-1'], service: 'ec2', region: null, account: null },
  });
  const outline = outlineOf(aCall(action, parameters), ['i-1']);
  expect(JSON.stringify(outline)).not.toMatch(/hunter2|Owner|Backup/);
  expect(eventFor(finding, outline)).toMatchObject({ matches, who: 'role Admin, session on-call' });
});

const now = new Date('2027-01-01T12:00:00Z');
const ago = (seconds: number) => new Date(now.getTime() - seconds * 1000);
const scans = (count: number, partial: boolean) =>
  Array.from({ length: count }, () => ({ startedAt: ago(20), partial }));

test.each<[string, ChangeKind, [oldest: number, newest: number], Partial<Circumstances>, number]>([
  ['a lone event waits for others', 'object', [0, 0], {}, 0.2],
  ['and then no longer', 'object', [1, 1], { recent: scans(19, true) }, 0],
  ['a steady stream does not put its scan off for ever', 'object', [2, 0], {}, 0],
  ['a storm is waited out', 'object', [60, 30], { stormAt: ago(3) }, 7],
  ['but only for two minutes', 'object', [120, 0], { stormAt: ago(0) }, 0],
  ['a busy workspace gets a scan a minute', 'object', [5, 5], { recent: scans(20, true) }, 40],
  ['an unknown object costs a probe', 'service', [5, 5], { recent: scans(3, true) }, 0],
  ['but one in 15 minutes', 'service', [5, 5], { recent: scans(1, false) }, 880],
  ["Terraform's calls wait for its state", 'apply', [40, 30], {}, 60],
  ['and for any lock in the account', 'apply', [400, 300], { accountLocked: true }, 60],
  ['for half an hour at most', 'apply', [1800, 0], { accountLocked: true }, 0],
  ['the end of an apply waits for nothing', 'state', [0, 0], { stormAt: ago(0), recent: scans(20, true) }, 0],
  ['a clock that was set back adds no wait', 'object', [-9000, -9000], {}, 0.2],
])('%s', (_, kind, [oldest, newest], more, seconds) => {
  const circumstances = { now, stormAt: null, accountLocked: false, recent: [], ...more };
  expect(waitFor({ kind, oldest: ago(oldest), newest: ago(newest) }, circumstances)).toBe(seconds * 1000);
});
