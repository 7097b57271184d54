import { expect, test } from 'vitest';
import type { IndexedObject } from '#analysis/fleet/indexed-object';
import { Config } from '#config/schema';
import { saveIndex } from '#features/objects/store';
import { saveWorkspaces, setPaused } from '#features/workspaces/store';
import { aSnapshot, aWorkspace } from '#test/builders';
import { testStore } from '#test/database';
import { aMessage, TERRAFORM } from '#test/events';
import { takeMessages } from './intake.job.ts';
import { parseMessage } from './message.ts';
import { circumstancesOf } from './queries.ts';
import { queueSource } from './source.ts';
import { polledAccounts } from './trail.task.ts';

const ACCOUNT = '123456789012';
const GROUP = 'sg-0123456789';
const of = (service: string) => ({ eventSource: `${service}.amazonaws.com` });

function anObject(
  type: string,
  service: string,
  id: string,
  more: Partial<IndexedObject> = {},
): IndexedObject {
  const place = { account: ACCOUNT, region: 'us-east-1' };
  return {
    address: `${type}.it`,
    provider: 'aws',
    type,
    service,
    ...place,
    id,
    arn: null,
    names: [id],
    parents: [],
    declares: [],
    ...more,
  };
}

const FLEET = {
  network: [anObject('aws_security_group', 'ec2', GROUP)],
  rules: [anObject('aws_vpc_security_group_ingress_rule', 'ec2', 'sgr-0123456789', { parents: [GROUP] })],
  roles: [anObject('aws_iam_role', 'iam', 'web', { region: null })],
  buckets: [anObject('aws_s3_bucket', 's3', 'web', { region: 'eu-west-2' })],
};

async function fleet() {
  const { db } = await testStore();
  await saveWorkspaces(
    db,
    Object.keys(FLEET).map((name) => aWorkspace({ id: name, name })),
  );
  for (const [id, objects] of Object.entries(FLEET))
    await saveIndex(db, id, { objects, state: aSnapshot().state, readAt: new Date() });
  await db.inventoryList.create({
    data: { account: ACCOUNT, region: 'us-east-1', type: 'aws_subnet', triedAt: new Date(0) },
  });
  const config = Config.parse({
    accounts: { prod: { aws: { roleArn: `arn:aws:iam::${ACCOUNT}:role/ops/drift` } } },
  });
  const take = (...bodies: string[]) =>
    takeMessages({ db, config }, queueSource('queue'), bodies.map(parseMessage));

  /** What the messages call for, and nothing from before. */
  async function after(...bodies: string[]) {
    await db.$executeRaw`TRUNCATE "CloudChange", "Task"`;
    await take(...bodies);
    const changes = await db.cloudChange.findMany({ orderBy: { workspaceId: 'asc' } });
    const tasks = await db.task.findMany({ orderBy: { key: 'asc' } });
    const scans = tasks.filter(({ kind }) => kind === 'changes').map(({ key }) => key);
    expect(scans).toEqual([...new Set(changes.map(({ workspaceId }) => workspaceId))]);
    const lists = tasks.filter(({ kind }) => kind === 'inventory').flatMap(({ requests }) => requests);
    return [...changes.map(({ workspaceId, kind, ids }) => [workspaceId, kind, ...ids].join(' ')), ...lists];
  }
  return { db, take, after };
}

test('each call is read where it can show, and nowhere else', async () => {
  const { db, after } = await fleet();
  const opened = (more = {}) => aMessage('AuthorizeSecurityGroupIngress', { groupId: GROUP }, more);
  const both = (kind: string) => [`network ${kind} ${GROUP}`, `rules ${kind} sgr-0123456789`];
  expect(await after(opened())).toEqual(both('object'));
  expect(await after(aMessage('DeleteTags', { resourceId: 'sgr-0123456789' }))).toEqual(both('object'));
  expect(
    await after(opened({ awsRegion: 'eu-west-1' }), opened({ recipientAccountId: '999999999999' })),
  ).toEqual([]);

  expect(await after(aMessage('UpdateRole', { roleName: 'web' }, of('iam')))).toEqual(['roles object web']);
  expect(await after(aMessage('DeleteBucket', { bucketName: 'web' }, of('s3')))).toEqual([
    'buckets object web',
  ]);

  const ownRole = { userIdentity: { arn: `arn:aws:sts::${ACCOUNT}:assumed-role/drift/driftline` } };
  expect(await after(opened(TERRAFORM))).toEqual(both('apply'));
  expect(await after(opened(ownRole))).toEqual(both('apply'));

  const unknown = () => aMessage('DeleteVolume', { volumeId: 'vol-0123456789' });
  expect(await after(unknown(), unknown())).toEqual(['network service', 'rules service']);
  expect(await after(aMessage('CreateSubnet', {}), aMessage('CreateSubnet', {}, TERRAFORM))).toEqual([
    { cloudAccount: ACCOUNT, region: 'us-east-1', types: ['aws_subnet'] },
  ]);

  await setPaused(db, 'rules', true);
  expect(await after(opened())).toEqual([`network object ${GROUP}`]);
});

test('two workers that get the same messages take each once, and many at once are a storm', async () => {
  const { db, take } = await fleet();
  const bodies = Array.from({ length: 50 }, () => aMessage('UpdateRole', { roleName: 'web' }, of('iam')));
  await take(...bodies.slice(0, 10));
  expect((await circumstancesOf(db, 'network')).stormAt).toBeNull();
  await Promise.all([take(...bodies), take(...bodies.toReversed())]);

  expect([await db.cloudChange.count(), await db.task.count()]).toEqual([50, 1]);
  expect((await db.eventSource.findFirstOrThrow()).counts).toEqual({ used: 50, repeated: 60 });
  expect((await circumstancesOf(db, 'network')).stormAt).toBeInstanceOf(Date);
});

test('CloudTrail is polled where each service of the fleet logs its calls', async () => {
  const { db } = await fleet();
  const regions = async () =>
    (await polledAccounts(db, Config.parse({ events: [{ cloudTrail: {} }] })))[0]!.regions.toSorted();
  expect(await regions()).toEqual(['eu-west-2', 'us-east-1']);
  const objects = [
    anObject('aws_globalaccelerator_accelerator', 'globalaccelerator', 'edge', { region: null }),
  ];
  await saveIndex(db, 'roles', { objects, state: aSnapshot().state, readAt: new Date() });
  expect(await regions()).toEqual(['eu-west-2', 'us-east-1', 'us-west-2']);
});
