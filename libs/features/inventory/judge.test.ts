import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InventorySettings } from '#config/sections/inventory';

import { attachedFindings } from './attached.ts';
import { Holdings, readStateContents } from './holdings.ts';
import { judgeScope } from './judge.ts';
import { STACK_RESOURCES, SYSTEM_TAGS, type CloudObject, type Values } from './objects.ts';
import { reconcile, type Entry } from './reconcile.ts';

const HERE = { account: '111111111111', region: 'eu-west-2' };
const arn = (rest: string, account = HERE.account, region = HERE.region) =>
  `arn:aws:x:${region}:${account}:${rest}`;

function holdings(resources: [string, Values][]) {
  const state = resources.map(([type, attributes], index) => ({
    ...{ mode: 'managed', type, name: `r${index}`, instances: [{ attributes }] },
    provider: `provider["registry.terraform.io/hashicorp/${type.split('_')[0]}"]`,
  }));
  return new Holdings(readStateContents('app', JSON.stringify({ resources: state })).held);
}

const object = (type: string, id: string, attributes: Values = {}, name = id): CloudObject => ({
  ...{ type, id, name, identity: null },
  attributes: { id, ...attributes },
});

function judge(
  objects: CloudObject[],
  held: [string, Values][] = [],
  { ignore = [] as object[], failed = '', scope = HERE } = {},
) {
  const types = new Set([...objects.map(({ type }) => type), failed]);
  const lists = [...types].map((type) => ({
    type,
    objects: objects.filter((one) => one.type === type),
    failure: type === failed ? { type, reason: 'access-denied', message: '' } : null,
  }));
  const rules = InventorySettings.parse({ ignore }).ignore;
  return judgeScope({ scope, lists, holdings: holdings(held), rules }, types);
}

const RULE = 'aws_vpc_security_group_ingress_rule';
const SSH = {
  security_group_id: 'sg-1',
  ip_protocol: 'tcp',
  from_port: 22,
  to_port: 22,
  cidr_ipv4: '0.0.0.0/0',
};
const INLINE_SSH = { protocol: '6', from_port: 22, to_port: 22, cidr_blocks: ['10.0.0.0/8', '0.0.0.0/0'] };
const DEFAULT_GROUP = object('aws_security_group', 'sg-1', { name: 'default' });
const RECORD = { zone_id: 'Z1', type: 'A', name: 'shop.example.com' };
const SUBSCRIPTION = '/subscriptions/00000000-0000-0000-0000-000000000001';

/** The first object is judged. The others were listed beside it. */
test.each<[string, CloudObject[], [string, Values][], string]>([
  [
    'an inline rule',
    [object(RULE, 'sgr-1', SSH)],
    [['aws_security_group', { id: 'sg-1', ingress: [INLINE_SSH] }]],
    'managed',
  ],
  [
    'an inline rule of the other direction',
    [object(RULE, 'sgr-1', SSH)],
    [['aws_security_group', { id: 'sg-1', egress: [INLINE_SSH] }]],
    'unmanaged',
  ],
  [
    'a rule of the older type',
    [object(RULE, 'sgr-1', SSH)],
    [['aws_security_group_rule', { ...INLINE_SSH, type: 'ingress', security_group_id: 'sg-1' }]],
    'managed',
  ],
  ['a rule added to a default group', [object(RULE, 'sgr-1', SSH), DEFAULT_GROUP], [], 'unmanaged'],
  [
    'a load balancer under its other name',
    [object('aws_lb', arn('lb'))],
    [['aws_alb', { arn: arn('lb') }]],
    'managed',
  ],
  [
    "a cluster's database",
    [object('aws_db_instance', 'one')],
    [['aws_rds_cluster_instance', { id: 'one' }]],
    'managed',
  ],
  [
    'the same name in another region',
    [object('aws_glue_job', 'app')],
    [['aws_glue_job', { id: 'app', arn: arn('app', HERE.account, 'us-east-1') }]],
    'unmanaged',
  ],
  [
    'the same name in another account',
    [object('aws_glue_job', 'app')],
    [['aws_glue_job', { id: 'app', arn: arn('app', '222222222222') }]],
    'unmanaged',
  ],
  [
    'a topic of which only the policy is managed',
    [object('aws_sns_topic', arn('t'))],
    [['aws_sns_topic_policy', { id: arn('t'), arn: arn('t') }]],
    'unmanaged',
  ],
  [
    'a bucket that another provider manages',
    [object('aws_s3_bucket', 'b', { arn: 'arn:aws:s3:::b' })],
    [['awscc_s3_bucket', { arn: 'arn:aws:s3:::b' }]],
    'managed',
  ],
  ...['NONE', 'AWS_IAM'].map((authorization_type): [string, CloudObject[], [string, Values][], string] => [
    `the public permission of a function whose URL has the authorization ${authorization_type}`,
    [
      object('aws_lambda_permission', 'p', {
        function_name: 'f',
        statement_id: 'FunctionURLAllowPublicAccess',
      }),
    ],
    [['aws_lambda_function_url', { function_name: 'f', authorization_type }]],
    authorization_type === 'NONE' ? 'managed' : 'unmanaged',
  ]),
  [
    "a stack's queue, under an older form of its URL",
    [
      object('aws_sqs_queue', 'https://sqs.eu-west-2.amazonaws.com/1/jobs', {}, 'jobs'),
      object(STACK_RESOURCES, 'https://eu-west-2.queue.amazonaws.com/1/jobs', { service: 'sqs' }),
    ],
    [],
    'cloudformation',
  ],
  [
    "a function's log group",
    [object('aws_cloudwatch_log_group', '/aws/lambda/app')],
    [['aws_lambda_function', { function_name: 'app' }]],
    'service',
  ],
  [
    'the log group of a function that is gone',
    [object('aws_cloudwatch_log_group', '/aws/lambda/old')],
    [],
    'unmanaged',
  ],
  [
    "an autoscaling group's instance",
    [object('aws_instance', 'i-1'), object('aws_autoscaling_group', 'web', { instances: ['i-1'] })],
    [],
    'service',
  ],
  [
    "a stack's role",
    [object('aws_iam_role', 'app'), object(STACK_RESOURCES, 'app', { service: 'iam' })],
    [],
    'cloudformation',
  ],
  [
    "a role named like a stack's bucket",
    [object('aws_iam_role', 'app'), object(STACK_RESOURCES, 'app', { service: 's3' })],
    [],
    'unmanaged',
  ],
  [
    "a fleet's instance",
    [
      object('aws_instance', 'i-1', { arn: arn('i-1') }),
      object(SYSTEM_TAGS, arn('i-1'), { arn: arn('i-1'), keys: ['aws:ec2:fleet-id'] }),
    ],
    [],
    'service',
  ],
  [
    "a controller's load balancer",
    [object('aws_lb', 'lb', { tags: { 'elbv2.k8s.aws/cluster': 'main' } })],
    [],
    'kubernetes',
  ],
  [
    'a subnet that a cluster may only use',
    [
      object('aws_subnet', 's', {
        tags: { 'kubernetes.io/cluster/main': 'shared', 'karpenter.sh/discovery': 'main' },
      }),
    ],
    [],
    'unmanaged',
  ],
  [
    "ExternalDNS's record",
    [
      object('aws_route53_record', 'a', RECORD, RECORD.name),
      object('aws_route53_record', 'txt', { records: ['heritage=external-dns'] }, `a-${RECORD.name}`),
    ],
    [],
    'kubernetes',
  ],
  [
    'a deployed revision',
    [object('aws_ecs_task_definition', 'app:9', { family: 'app', revision: 9 })],
    [['aws_ecs_task_definition', { id: 'app', family: 'app', revision: 2 }]],
    'service',
  ],
])('%s', (_, objects, held, expected) => {
  const [verdict] = judge(objects, held);
  expect(verdict?.owner ?? verdict?.status).toBe(expected);
});

test('a target is attached to the rule on its own bus', () => {
  const rules = ['default', 'orders'].map((event_bus_name): [string, Values] => [
    'aws_cloudwatch_event_rule',
    { name: 'same', event_bus_name },
  ]);
  const target = object('aws_cloudwatch_event_target', 't', { rule: 'same', event_bus_name: 'orders' });
  expect(judge([target], rules)).toMatchObject([{ address: 'aws_cloudwatch_event_rule.r1' }]);
});

test("Azure's ids match in any case, and a cluster's own group is the cluster's", () => {
  const ids = [
    'App/providers/Microsoft.Web/sites/a',
    'App/providers/Microsoft.Web/sites/b',
    'MC_app_main/providers/X/y/z',
  ];
  const objects = ids.map((id) => object('azurerm_linux_web_app', `${SUBSCRIPTION}/resourceGroups/${id}`));
  const scope = { account: SUBSCRIPTION.slice(15), region: 'global' };
  const verdicts = judge(objects, [['azurerm_app_service', { id: objects[0]!.id.toLowerCase() }]], { scope });
  expect(verdicts.map(({ owner, status }) => owner ?? status)).toEqual([
    'managed',
    'unmanaged',
    'kubernetes',
  ]);
});

test('a failed list that could explain an object leaves it unknown', () => {
  for (const failed of ['aws_instance', STACK_RESOURCES])
    expect(judge([object('aws_ebs_volume', 'vol-1')], [], { failed })).toMatchObject([{ status: 'unknown' }]);
});

test('a rule must match in all that it names', () => {
  const bucket = object('aws_s3_bucket', 'cdk-assets/x', {
    tags: { Owner: 'a/b', Temporary: 'true', Empty: '' },
  });
  const ignores = (rule: object) => judge([bucket], [], { ignore: [rule] })[0]?.owner === 'rule';
  expect(
    [
      { name: 'cdk-*' },
      { type: 'aws_s3_*', account: 111111111111 },
      { tags: { Owner: 'a*', Temporary: true, Empty: '*' } },
    ].map(ignores),
  ).toEqual([true, true, true]);
  expect(
    [{ name: 'cdk-*', region: 'us-*' }, { tags: { Missing: '*' } }, { tags: { constructor: '*' } }].map(
      ignores,
    ),
  ).toEqual([false, false, false]);
  expect(() => ignores({ reason: 'everything' })).toThrow('a rule with none would ignore everything');
});

const circumstances = (listedBefore: boolean, type: string) => ({
  ...{ at: new Date(2), complete: new Set([type]), unread: new Set<string>(), doubt: null as string | null },
  listedAt: new Map(listedBefore ? [[type, new Date(1)]] : []),
});

test('at the first inventory, only an attachment that grants access needs action', () => {
  const found = (child: CloudObject, parent: [string, Values], listedBefore: boolean) => {
    const entries = reconcile([], judge([child], [parent]), circumstances(listedBefore, child.type));
    return attachedFindings(
      entries.map(({ after }) => after!),
      [],
    );
  };
  const record = object('aws_route53_record', 'Z1_shop_A', RECORD, RECORD.name);
  const zone: [string, Values] = ['aws_route53_zone', { id: 'Z1', name: 'example.com' }];
  const permission = object('aws_lambda_permission', 'app/all', { function_name: 'app', principal: '*' });
  expect(found(record, zone, false)).toMatchObject([{ address: 'aws_route53_zone.r0', actionable: false }]);
  expect(found(record, zone, true)).toMatchObject([
    { cause: 'undeclared', actionable: true, severity: 'low' },
  ]);
  expect(found(permission, ['aws_lambda_function', { function_name: 'app' }], false)).toMatchObject([
    {
      actionable: true,
      severity: 'high',
      harm: 'exposure',
      summary: expect.stringContaining('lets anyone call'),
    },
  ]);
});

test('through any sequence, a failed run opens and closes nothing, and a good one gives the truth', () => {
  const type = 'aws_glue_job';
  const ids = fc.subarray(['a', 'b', 'c', 'd']);
  const step = fc.record({ cloud: ids, state: ids, fault: fc.constantFrom('none', 'none', 'list', 'state') });
  const property = fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
    const stored = new Map<string, Entry>();
    const open = () =>
      [...stored.values()]
        .filter(({ actionable }) => actionable)
        .map(({ objectId }) => objectId)
        .toSorted();
    for (const { cloud, state, fault } of steps) {
      const before = open();
      const listed = fault === 'list' ? cloud.slice(0, 1) : cloud;
      const held = fault === 'state' ? [] : state;
      const now = {
        ...circumstances(true, type),
        ...(fault === 'list' && { complete: new Set<string>() }),
        ...(fault === 'state' && { unread: new Set(['app']), doubt: 'unread' }),
      };
      const judged = judge(
        listed.map((id) => object(type, id)),
        held.map((id) => [type, { id }]),
      );
      for (const change of reconcile([...stored.values()], judged, now)) {
        if (change.after) stored.set(change.after.objectId, change.after);
        else stored.delete(change.before!.objectId);
      }
      const isSettled = (id: string) =>
        fault === 'list' ? listed.includes(id) && held.includes(id) : !cloud.includes(id);
      expect(open()).toEqual(
        fault === 'none' ? cloud.filter((id) => !state.includes(id)) : before.filter((id) => !isSettled(id)),
      );
    }
  });
  fc.assert(property, { numRuns: 200 });
});
