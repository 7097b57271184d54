import { expect, test } from 'vitest';
import { parseTrailEvent } from '#formats/trail-event';
import { aFinding } from '#test/builders';
import { concerns, couldCause } from './match.ts';

function call(eventName: string, more: object = {}) {
  const record = { eventName, eventTime: '2027-01-01T09:00:00Z', eventSource: 'ec2.amazonaws.com', ...more };
  return parseTrailEvent(JSON.stringify(record))!;
}

const locator = { names: ['it'], service: 'ec2', region: null, account: '111111111111' };

test.each<[string, string, string, object, boolean]>([
  ['aws_security_group', 'ingress', 'AuthorizeSecurityGroupIngress', {}, true],
  ['aws_security_group', 'ingress', 'ModifySecurityGroupRules', {}, true],
  ['aws_security_group', 'ingress', 'AuthorizeSecurityGroupEgress', {}, false],
  ['aws_security_group', 'ingress', 'RunInstances', { groupSet: {} }, false],
  ['aws_instance', 'instance_type', 'ModifyInstanceAttribute', { instanceType: {} }, true],
  ['aws_instance', 'instance_type', 'ModifyInstanceAttribute', { disableApiTermination: {} }, false],
  ['aws_instance', 'instance_type', 'StopInstances', { instancesSet: {} }, false],
  ['aws_instance', 'tags', 'DeleteTags', {}, true],
  ['aws_route_table', 'route', 'CreateRoute', { routeTableId: 'it' }, true],
  ['aws_route_table', 'route', 'AssociateRouteTable', { routeTableId: 'it' }, false],
  ['aws_iam_policy', 'policy', 'AttachRolePolicy', { policyArn: 'it' }, false],
  ['aws_s3_bucket', 'policy', 'PutBucketPolicy', {}, true],
  ['aws_s3_bucket_policy', 'policy', 'PutBucketPolicy', { bucketPolicy: {} }, true],
  [
    'aws_s3_bucket_versioning',
    'versioning_configuration',
    'PutBucketVersioning',
    { VersioningConfiguration: {} },
    true,
  ],
  ['aws_kms_key', 'enable_key_rotation', 'DisableKeyRotation', {}, true],
  ['aws_cloudwatch_log_group', 'retention_in_days', 'DeleteRetentionPolicy', {}, true],
  [
    'aws_sqs_queue',
    'visibility_timeout_seconds',
    'SetQueueAttributes',
    { attributes: { VisibilityTimeout: '5' } },
    true,
  ],
  ['aws_sns_topic', 'display_name', 'SetTopicAttributes', { attributeName: 'DisplayName' }, true],
  ['aws_instance', '', 'TerminateInstances', {}, true],
  ['aws_instance', '', 'DetachVolume', {}, false],
  ['aws_s3_bucket', '', 'DeleteBucketPolicy', {}, false],
  ['aws_s3_bucket_cors_configuration', '', 'DeleteBucketCors', {}, true],
  ['aws_security_group_rule', '', 'RevokeSecurityGroupIngress', {}, true],
  ['aws_kms_key', '', 'ScheduleKeyDeletion', {}, true],
])('%s %s by %s', (type, attribute, action, requestParameters, expected) => {
  const cause = attribute ? 'out-of-band-change' : 'deleted-outside';
  const finding = aFinding({ type, cause, attributes: attribute ? [attribute] : [], locator });
  expect(couldCause(finding, call(action, { requestParameters }))).toBe(expected);
});

test('the same name in another service or account is another object', () => {
  const calls = [{}, { eventSource: 'iam.amazonaws.com' }, { recipientAccountId: '222222222222' }];
  expect(calls.map((more) => concerns(aFinding({ locator }), call('Update', more)))).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  [{ userIdentity: { type: 'Root' }, userAgent: 'console.amazonaws.com' }, 'the root user', 'console'],
  [
    { userIdentity: { type: 'AWSService', invokedBy: 'autoscaling.amazonaws.com' } },
    'autoscaling.amazonaws.com',
    'aws-service',
  ],
  [
    {
      userIdentity: {
        arn: 'arn:aws:sts::1:assumed-role/Ci/run-7',
        sessionContext: { sourceIdentity: 'on-call' },
      },
      userAgent: 'Boto3/1.34',
    },
    'on-call (role Ci)',
    'automation',
  ],
  [{}, null, 'unknown'],
])('reads the caller of record %#', (record, who, via) => {
  expect(call('Update', record).event).toMatchObject({ who, via });
});
