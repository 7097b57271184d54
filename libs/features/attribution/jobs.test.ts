import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { analyse } from '#analysis/analyse';
import { Config } from '#config/schema';
import type { Finding } from '#contracts/finding';
import { readFinding } from '#features/findings/queries';
import { saveFindings } from '#features/findings/store';
import type { Store } from '#db/open';
import { aWorkspace } from '#test/builders';
import { startCloudTrail } from '#test/cloudtrail';
import { corpusCase } from '#test/corpus';
import { openTestStore } from '#test/database';
import { labEnvironment } from '#test/lab';
import { attributeChanges } from './jobs.ts';

const minute = (count: number) => new Date(Date.UTC(2027, 0, 1, 9, count));
const [resize] = analyse(corpusCase('02').alone()).findings as [Finding];
const [widened] = analyse(corpusCase('12').alone()).findings as [Finding];
const region = 'eu-west-2';
const RESIZE = {
  eventName: 'ModifyInstanceAttribute',
  at: minute(20),
  region,
  resources: [resize.objectId!],
  requestParameters: {
    instanceId: resize.objectId,
    instanceType: { value: 't3.large' },
    userData: 'FAKE-SECRET',
  },
};

let store: Store;
let count = 0;
beforeAll(async () => void (store = await openTestStore()));
afterAll(() => store[Symbol.asyncDispose]());

/** A finding that a scan at 10:00 opened, an hour after a clean one. */
async function opened(finding: Finding, others: string[] = []) {
  const { db } = store;
  const trail = await startCloudTrail();
  const workspace = aWorkspace({ name: `w${count++}`, account: 'prod' });
  const { id, name, path, cliWorkspace, engine, schedule, timezone } = workspace;
  const source = { sourceId: '', sourceName: '', backend: 'local' };
  await db.workspace.create({
    data: { id, name, path, cliWorkspace, engine, schedule, timezone, ...source },
  });
  const changes = { opened: [{ finding, ignoredBy: null }], changed: [], resolved: [] };
  const [row] = await saveFindings(db, id, changes, { at: minute(60), before: minute(0) });
  const env = labEnvironment(trail.url);
  const more = others.map((accountId) => [
    accountId,
    { env: { ...env, AWS_ACCESS_KEY_ID: accountId }, aws: { accountId } },
  ]);
  const config = Config.parse({ accounts: { prod: { env }, ...Object.fromEntries(more) } });
  const rest = {
    dataDir: '',
    dashboardUrl: '',
    log: pino({ enabled: false }),
    signal: new AbortController().signal,
  };
  return {
    trail,
    attributionAt: async (now: Date) => {
      await attributeChanges({ db, config, workspaces: new Map([[id, workspace]]), ...rest }, now);
      return (await readFinding(db, String(row!.id))).attribution;
    },
  };
}

test('names the caller of the matching call, and nobody else', async () => {
  const { trail, attributionAt } = await opened(resize);
  const other = { ...RESIZE, userIdentity: { type: 'IAMUser', userName: 'network-team' } };
  trail.record(RESIZE);
  trail.record({ ...other, at: minute(-5) });
  trail.record({ ...other, at: minute(30), errorCode: 'Client.UnauthorizedOperation' });
  trail.record({ ...other, at: minute(31), userAgent: 'APN/1.0 HashiCorp/1.0 Terraform/1.5.7' });
  trail.record({ ...other, at: minute(32), eventName: 'CreateTags', requestParameters: { tagSet: {} } });
  for (let n = 0; n < 110; n++)
    trail.record({ ...other, at: minute(40), eventName: 'DescribeInstances', readOnly: true });

  const attribution = await attributionAt(minute(61));
  expect(attribution).toMatchObject({
    status: 'found',
    actor: 'role Admin, session on-call through the console at 2027-01-01 09:20 UTC',
  });
  expect(attribution?.events.map(({ matches }) => matches)).toEqual([true, false, false]);
  expect(JSON.stringify(attribution)).not.toContain('FAKE-SECRET');
  expect([trail.lookups.length, trail.settings.throttled]).toEqual([3, 0]);
});

test("finds a change to a Global Accelerator in us-west-2, whatever the account's region", async () => {
  const acceleratorArn = 'arn:aws:globalaccelerator::123456789012:accelerator/1234abcd';
  const { trail, attributionAt } = await opened({
    ...resize,
    type: 'aws_globalaccelerator_accelerator',
    objectId: acceleratorArn,
    attributes: ['enabled'],
    locator: {
      ...resize.locator!,
      service: 'globalaccelerator',
      account: '123456789012',
      region: null,
      names: [acceleratorArn],
    },
  });
  trail.record({
    eventName: 'UpdateAccelerator',
    eventSource: 'globalaccelerator.amazonaws.com',
    at: minute(20),
    region: 'us-west-2',
    requestParameters: { acceleratorArn, enabled: false },
  });
  expect(await attributionAt(minute(61))).toMatchObject({ status: 'found' });
  expect(new Set(trail.lookups.map((one) => one.region))).toEqual(new Set(['us-west-2']));
});

test('waits for an event that comes late, and asks no more once it is final', async () => {
  const { trail, attributionAt } = await opened(resize);
  expect(await attributionAt(minute(62))).toMatchObject({ status: 'waiting', actor: null, final: false });
  trail.record(RESIZE);
  expect(await attributionAt(minute(63))).toMatchObject({ status: 'waiting' });
  expect(await attributionAt(minute(125))).toMatchObject({ status: 'found', final: true });
  const asked = trail.lookups.length;
  await attributionAt(minute(500));
  expect(trail.lookups).toHaveLength(asked);
});

test('says so when nothing matches, with the time that AWS Config has', async () => {
  const { trail, attributionAt } = await opened(resize);
  trail.settings.configTimes = [minute(22)];
  expect(await attributionAt(minute(125))).toMatchObject({
    status: 'no-match',
    actor: null,
    summary:
      'CloudTrail has no call that matches this change. AWS Config recorded a change at 2027-01-01 09:22 UTC.',
  });
});

test('finds a call that is not indexed by resource, and IAM calls in us-east-1', async () => {
  const { trail, attributionAt } = await opened(widened);
  const requestParameters = { policyArn: widened.objectId, policyDocument: '{}' };
  const call = {
    eventName: 'CreatePolicyVersion',
    eventSource: 'iam.amazonaws.com',
    at: minute(10),
    requestParameters,
  };
  trail.record({
    ...call,
    userAgent: 'aws-cli/2.15.0',
    userIdentity: { type: 'IAMUser', userName: 'deploy' },
  });
  trail.record({ ...call, requestParameters: { ...requestParameters, policyArn: 'another' } });
  expect((await attributionAt(minute(61)))?.actor).toBe('deploy through the CLI at 2027-01-01 09:10 UTC');
});

test('says which permission is missing, tries again, and keeps a name that it has', async () => {
  const { trail, attributionAt } = await opened(resize);
  trail.record(RESIZE);
  trail.settings.denied = true;
  expect(await attributionAt(minute(61))).toMatchObject({
    status: 'denied',
    summary: expect.stringContaining('cloudtrail:LookupEvents'),
  });
  trail.settings.denied = false;
  expect(await attributionAt(minute(63))).toMatchObject({ status: 'found' });
  trail.settings.denied = true;
  expect(await attributionAt(minute(70))).toMatchObject({
    status: 'found',
    checkedAt: minute(70).toISOString(),
  });
});

test("asks in the object's own account, or says that it has no credentials there", async () => {
  const elsewhere = { ...resize, locator: { ...resize.locator!, account: '222222222222' } };
  const alone = await opened(elsewhere, ['333333333333']);
  expect(await alone.attributionAt(minute(125))).toMatchObject({
    status: 'denied',
    summary: expect.stringContaining('AWS account 222222222222'),
  });
  const { trail, attributionAt } = await opened(elsewhere, ['333333333333', '222222222222']);
  trail.record(RESIZE);
  expect(await attributionAt(minute(125))).toMatchObject({ status: 'found' });
});
