import { expect, test } from 'vitest';
import { casesOf } from '#test/corpus';
import { analyseSketch } from '#test/plans';
import { reverted } from '#test/stories';
import { analyse } from '../analyse.ts';

const findingsOf = (name: string) =>
  analyse(
    casesOf('more-types')
      .find((one) => one.name === name)!
      .alone(),
  ).findings;

const findingOn = (name: string, address: string, cause = 'out-of-band-change') =>
  findingsOf(name).find((one) => one.address === address && one.cause === cause)!;

test('an apply that takes back only some of the drift is not said to take back all', () => {
  const { summary, warnings, fixes } = findingOn('data-edited', 'aws_rds_cluster.orders');
  expect(summary).toMatch(/the next apply reverts only backup_retention_period and deletion_protection\.$/);
  expect(warnings).toContain('The plan does not touch cluster_members. Check it after the apply.');
  expect(fixes.map(({ title }) => title)).toEqual([
    expect.stringMatching(/^Revert cluster_members by hand/),
    "To keep it: set backup_retention_period to the cloud's value",
    'To keep it: declare the entry of cluster_members as its own resource, and import it',
    "To keep it: set deletion_protection to the cloud's value",
  ]);
});

test('a port opened beside a changed tag is to be imported, not written into the group', () => {
  const group = reverted('aws_security_group.a', { tags: { team: 'a' } }, { tags: { team: 'b' } });
  const cloud = { ...group.cloud, ingress: [{ from_port: 22, to_port: 22, cidr_blocks: ['0.0.0.0/0'] }] };
  const [finding] = analyseSketch([{ ...group, state: { ...group.state, ingress: [] }, cloud }]).findings;
  expect(finding?.summary).toBe(
    'ingress and tags changed outside Terraform; the next apply reverts only tags.',
  );
  expect(finding?.fixes.map(({ kind }) => kind)).toEqual(['revert', 'import', 'accept']);
  expect(finding?.fixes[0]?.code).toMatch(/^aws ec2 revoke-security-group-ingress /);
});

test('noise beside a replacement is not blamed for it', () => {
  const { summary } = findingOn('data-code-changed', 'aws_glue_catalog_table.events', 'representation-only');
  expect(summary).toBe('Only the form of storage_descriptor.columns differs.');
});

test('a size that the cloud may scale can be ignored', () => {
  const { fixes } = findingOn('apps-edited', 'aws_ecs_service.api');
  expect(fixes.at(-1)).toMatchObject({ kind: 'ignore', code: 'ignore_changes = [desired_count]' });
});

test.each([
  ['apps-edited', 'aws_cognito_identity_pool.main'],
  ['apps-edited', 'aws_iam_policy_attachment.audit'],
  ['edge-edited', 'aws_ec2_transit_gateway.hub'],
  ['edge-edited', 'aws_wafv2_web_acl.api'],
])('in %s, the edit of %s is an exposure', (name, address) => {
  expect(findingOn(name, address).harm).toBe('exposure');
});

test('where an apply reverts only part, the next step names the rest', () => {
  const bucket = reverted('aws_s3_bucket.a', { tags: { team: 'a' } }, { tags: { team: 'b' } });
  const cloud = { ...bucket.cloud, policy: '{"Statement":[{"Effect":"Allow","Principal":"*"}]}' };
  const [finding] = analyseSketch([{ ...bucket, state: { ...bucket.state, policy: '' }, cloud }]).findings;
  expect(finding?.fixes[0]?.title).toBe('Revert policy by hand in the cloud: an apply reverts only tags');
});

test('a deleted object shows its last plain values, and no secret', () => {
  const state = {
    id: 'db-1',
    size: 20,
    password: 'correct-horse-battery',
    script: 'a\nb',
    tags: { Name: 'orders' },
  };
  const [finding] = analyseSketch([
    { address: 'aws_db_instance.a', state, cloud: null, action: 'create', planned: {} },
  ]).findings;
  expect(Object.fromEntries(finding!.lastValues!.map(({ path, value }) => [path, value]))).toEqual({
    id: 'db-1',
    size: 20,
    password: '(sensitive)',
    'tags["Name"]': 'orders',
  });
});
