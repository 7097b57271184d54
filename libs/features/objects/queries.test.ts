import { expect, test } from 'vitest';
import { analyseScan } from '#analysis/fleet/analyse-scan';
import { casesOf } from '#test/corpus';
import { recordedFleet } from '#test/recorded-fleet';
import { retire } from '#features/workspaces/membership.store';
import {
  findObjects,
  holdersOf,
  indexGaps,
  relativesAmong,
  scopesInUse,
  workspacesUsing,
} from './queries.ts';

const input = casesOf('more-types')
  .find(({ name }) => name === 'compute-untouched')!
  .withCode();
const { objects } = analyseScan({ ...input, salt: 'salt' }).learned;
const valuesOf = (type: string) => input.plan.state.find((one) => one.type === type)!.values;
const HERE = { account: '123456789012', region: 'eu-west-2' };

test('the index says who holds a listed object, in its own account only', async () => {
  const fleet = await recordedFleet();
  const { db } = fleet;
  await fleet.scan('app', { objects });
  const attachment = valuesOf('aws_iam_role_policy_attachment');
  const role = attachment.role as string;
  const holders = await holdersOf(db, [
    { ...HERE, type: 'aws_iam_role', values: { name: role } },
    { ...HERE, account: '999999999999', type: 'aws_iam_role', values: { name: role } },
    { ...HERE, type: 'aws_iam_user', values: { name: role } },
    {
      ...HERE,
      type: 'aws_iam_policy_attachment',
      values: { roles: [role], policy_arn: attachment.policy_arn! },
    },
    {
      ...HERE,
      type: 'aws_iam_role_policy_attachment',
      values: { role, policy_arn: 'arn:aws:iam::aws:policy/Other' },
    },
  ]);
  expect(holders.map((holder) => holder?.type ?? null)).toEqual([
    ...['aws_iam_role', null, null],
    ...['aws_iam_role_policy_attachment', null],
  ]);

  const relativesOf = await relativesAmong(db, [role, attachment.id as string]);
  const { children } = relativesOf([role], HERE);
  expect(children.map(({ type }) => type)).toContain('aws_iam_role_policy_attachment');
  const { parents } = relativesOf([attachment.id as string]);
  expect(parents.map(({ type }) => type)).toContain('aws_iam_role');
  expect(await workspacesUsing(db, 'iam', HERE)).toEqual(['app']);
  expect(await workspacesUsing(db, 'ec2', { ...HERE, region: 'us-west-1' })).toEqual([]);
  expect((await scopesInUse(db)).map(({ account, region }) => [account, region])).toEqual([
    [HERE.account, HERE.region],
    [HERE.account, null],
  ]);
});

test('the index follows a state, and names the states that it lacks', async () => {
  const fleet = await recordedFleet();
  const { db } = fleet;
  const arn = valuesOf('aws_iam_role').arn as string;
  const gaps = async () => (await indexGaps(db)).map(({ workspace, kind }) => `${workspace} ${kind}`);
  await fleet.scan('app', { objects });
  await fleet.scan('broken', { fails: true });
  await fleet.add('new');
  expect(await gaps()).toEqual(['broken unreadable', 'new unread']);
  await fleet.watch('app', { serial: 2 });
  expect(await gaps()).toContain('app unread');

  await fleet.scan('app', { objects: objects.filter((one) => one.arn !== arn), state: { serial: 2 } });
  expect(await gaps()).not.toContain('app unread');
  expect(await findObjects(db, [arn])).toEqual([]);
  await fleet.scan('new', { objects });
  expect(await findObjects(db, [arn])).toMatchObject([{ workspace: 'new' }]);
  await retire(db, ['new']);
  expect(await findObjects(db, [arn])).toEqual([]);
});
