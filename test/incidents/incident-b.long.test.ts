import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  appliedWorkspaces,
  LOCK_FILE,
  lockFileFor,
  startRegressionProxy,
  versionsFile,
} from '#test/aws-estate';
import { AWS } from '#test/builders';
import { driftline } from '#test/cli';
import { ADMIN_TOKEN, startDaemon } from '#test/daemon';
import { testStore } from '#test/database';
import { folderDigests, tempFolder, writeFiles } from '#test/folders';
import { eventually, labEnvironment, startMoto } from '#test/lab';
import { applyPatch, commitAll, PIPELINE, UPGRADING_PIPELINE } from '#test/shifts';
import { startSlack } from '#test/slack';

const FULL_SIZE = process.env.DRIFTLINE_FULL_SIZE === '1';
const PATIENCE_SECONDS = FULL_SIZE ? 3000 : 500;

interface Size {
  instances: number;
  attachments: number;
  /** Resources that the regression leaves alone, beside a VPC, a subnet and a target group. */
  bystanders: number;
}

/** Each plan with this provider takes seconds, so the small size has only the sibling that is spared. */
const REPOSITORIES: Record<string, Size> = FULL_SIZE
  ? {
      shop: { instances: 118, attachments: 96, bystanders: 43 },
      search: { instances: 4, attachments: 4, bystanders: 0 },
      billing: { instances: 3, attachments: 1, bystanders: 0 },
      edge: { instances: 0, attachments: 0, bystanders: 2 },
    }
  : {
      shop: { instances: 3, attachments: 2, bystanders: 1 },
      edge: { instances: 0, attachments: 0, bystanders: 1 },
    };

const stack = (name: string, { instances, attachments, bystanders }: Size) => `
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}
resource "aws_subnet" "app" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.0.0/20"
}
resource "aws_lb_target_group" "app" {
  name     = "${name}"
  port     = 443
  protocol = "TCP"
  vpc_id   = aws_vpc.main.id
}
resource "aws_instance" "app" {
  count         = ${instances}
  ami           = "ami-03cf127a"
  instance_type = "m6i.xlarge"
  subnet_id     = aws_subnet.app.id
}
resource "aws_lb_target_group_attachment" "app" {
  count            = ${attachments}
  target_group_arn = aws_lb_target_group.app.arn
  target_id        = aws_instance.app[count.index].id
}
resource "aws_cloudwatch_log_group" "app" {
  count = ${bystanders}
  name  = "/${name}/\${count.index}"
}
`;

test('incident B: from the canary to a verified recovery', { timeout: PATIENCE_SECONDS * 3000 }, async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const endpoint = await startRegressionProxy(moto.endpoint);
  const slack = await startSlack();
  const names = Object.keys(REPOSITORIES);
  const hit = names.filter((name) => REPOSITORIES[name]!.instances > 0).toSorted();
  const total = (field: keyof Size) => names.reduce((sum, name) => sum + REPOSITORIES[name]![field], 0);
  const [roots, followers] = [total('instances'), total('attachments')];
  const effect = `would replace ${roots + followers} resources in ${hit.length} workspace`;
  const workspaceOf = (name: string) => `${name}/app`;

  const sources = names.map((name) => ({ name, path: name }));
  const config = { defaults: { schedule: '7d' }, sources, notifications: [{ slack: slack.webhook() }] };
  const folder = tempFolder({ 'driftline.yaml': JSON.stringify(config) });
  const repository = (name: string) => path.join(folder, name);
  const codes = Object.fromEntries(names.map((name) => [name, stack(name, REPOSITORIES[name]!)]));
  const [applied, upgraded] = await Promise.all([
    appliedWorkspaces(endpoint, '5.83.1', codes),
    lockFileFor('~> 5.83'),
  ]);
  for (const { name, files } of applied) {
    writeFiles(path.join(repository(name), 'app'), { ...files, 'versions.tf': versionsFile('~> 5.83') });
    writeFiles(repository(name), { [PIPELINE]: UPGRADING_PIPELINE });
    await commitAll(repository(name), 'Start');
  }
  const untouched = folderDigests(folder);
  const daemon = await startDaemon([folder], {
    ...labEnvironment(endpoint),
    DRIFTLINE_KEY_DIR: tempFolder(),
    DATABASE_URL: (await testStore()).url,
  });
  const once = (route: string, expected: object) =>
    eventually(async () => {
      const answer = await daemon.get(route);
      expect(answer).toMatchObject(expected);
      return answer;
    }, PATIENCE_SECONDS);
  const scanAll = async (which: string[]) => {
    const { items } = await daemon.get('workspaces');
    const chosen = items.filter((one: any) => which.map(workspaceOf).includes(one.name));
    for (const { id } of chosen) await daemon.post(`workspaces/${id}/scan`);
  };
  const told = (pattern: string) =>
    eventually(() => {
      const posts = slack.posts.filter(({ text }) => text.includes(pattern));
      expect(posts).not.toEqual([]);
      return posts;
    });

  // The canary warns while every workspace is still clean on its locked version.
  const counts = { waiting: 0, affected: hit.length, unaffected: 1, failed: 0 };
  const [canary] = (await once('providers/canaries', { items: [{ version: '5.84.0', counts }] })).items;
  expect(canary.title).toContain(`aws 5.84.0 ${effect}`);
  await told(`aws 5.84.0 ${effect}`);
  expect(canary.advice[0]).toContain('The next pipeline run can install 5.84.0');
  await once('workspaces', { items: names.map(() => ({ status: 'clean' })) });
  await once('anomalies', { items: [] });
  expect(folderDigests(folder)).toEqual(untouched);

  // The pipeline's init -upgrade takes it all the same, and nothing is committed.
  for (const name of names) writeFiles(repository(name), { [`app/${LOCK_FILE}`]: upgraded });
  await scanAll(names);
  const moved = { affected: hit.map(workspaceOf), unaffected: ['edge/app'], notMoved: [] };
  const [{ id }] = (
    await once('shifts', { items: [{ provider: AWS, from: ['5.83.1'], to: '5.84.0', ...moved }] })
  ).items;
  const shift = await daemon.get(`shifts/${id}`);
  expect(shift.impact).toMatchObject({
    roots,
    followers,
    confidence: 'proven',
    signatures: [{ type: 'aws_instance', attribute: 'subnet_id', pattern: 'id-to-arn', resources: roots }],
  });
  expect(shift.advice.join()).toContain('Do not apply with -refresh-only');
  expect(shift.exposures).toMatchObject(hit.map(() => ({ kind: 'init-upgrade', file: PIPELINE, line: 5 })));
  await once(`shifts/${id}/workspaces?standing=unaffected`, { items: [{ why: 'It has no aws_instance.' }] });
  await told(`aws 5.83.1 to 5.84.0 ${effect}`);
  const kinds = new Set((await daemon.get('anomalies')).items.map(({ kind }: any) => kind));
  expect([kinds.has('plan-changed-without-commit'), kinds.has('mass-replacement')]).toEqual([
    true,
    FULL_SIZE,
  ]);
  expect(slack.posts.filter(({ text }) => /Drift in|though its code|The next apply of/.test(text))).toEqual(
    [],
  );

  // A hold, which the gate honours even for a plan that does nothing.
  const tomorrow = new Date(Date.now() + 86_400_000).toISOString();
  const held = { provider: 'aws', version: '5.84.0', owner: 'on-call', reason: 'Replaces instances' };
  const hold = await daemon.post('providers/holds', { ...held, reconveneAt: tomorrow });
  const gate = async () => {
    const plan = { format_version: '1.2', terraform_version: '1.15.5', planned_values: {}, errored: false };
    const args = ['gate', '-', '--dir', path.join(repository('shop'), 'app'), '--server', daemon.url];
    const env = { ...labEnvironment(), DRIFTLINE_TOKEN: ADMIN_TOKEN };
    const { exitCode, stdout, stderr } = await driftline(args, { env, input: JSON.stringify(plan) });
    return { exitCode, output: `${stdout}${stderr}` };
  };
  expect(await gate()).toMatchObject({ exitCode: 2, output: expect.stringContaining('on-call') });

  const { markdown } = await daemon.get(`shifts/${id}/reproduction`);
  const replaced = REPOSITORIES.shop!.instances + REPOSITORIES.shop!.attachments;
  expect(markdown).toContain(`| 5.84.0 | \`plan\` | ${replaced} | 0 | ${replaced} |`);
  expect(markdown).toContain('| 5.83.1 | `plan` | 0 | 0 | 0 |');
  expect(markdown).toContain('| 5.84.0 | `plan -refresh=false` | 0 | 0 | 0 |');
  expect(markdown).toMatch(/- "subnet-0+1"\n\+ "arn:aws:ec2:us-east-1:0+2:subnet\/subnet-0+1"/);

  // The pin, and the recovery.
  const { patches, notes } = await daemon.get(`shifts/${id}/patch`);
  expect([patches.map(({ source }: any) => source), notes]).toEqual([hit, []]);
  for (const { source, diff } of patches) await applyPatch(repository(source), diff);
  await scanAll(hit);
  await once(`shifts/${id}`, { status: 'resolved', recovery: 'verified', reverted: hit.map(workspaceOf) });
  const checks = ['plan-empty', 'ids-unchanged', 'serial-unmoved', 'lock-file-untouched'];
  const recovery = { checks: checks.map((check) => ({ check, passed: true })) };
  await once(`shifts/${id}/workspaces?standing=reverted`, { items: hit.map(() => ({ recovery })) });
  await once('anomalies', { items: [] });
  await told('the recovery is verified');
  expect(await gate()).toMatchObject({ exitCode: 0 });

  const pin = {
    provider: 'aws',
    version: '5.83.1',
    workspaces: hit.map(workspaceOf),
    owner: 'platform-team',
  };
  await daemon.post(`providers/holds/${hold.id}/release`, { note: 'Pinned and verified' });
  await daemon.post('providers/pins', { ...pin, link: 'https://example.test/issues/1', reviewAt: tomorrow });
  await once('providers/pins', {
    items: [{ status: 'needed', summary: expect.stringContaining('would still change') }],
  });
  const actions = (await daemon.get('audit')).items.map(({ action }: any) => action);
  expect(actions).toEqual(expect.arrayContaining(['hold.place', 'hold.release', 'pin.create']));
});
