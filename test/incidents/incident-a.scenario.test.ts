// The upgrade, the orphaned lock and the laptop apply. HCP Terraform is a loopback server that serves the
// real engine's plans, and the demo provider stands in for AWS.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { expect, onTestFinished, test } from 'vitest';
import { clockAhead } from '#test/backends/applies';
import { driftline } from '#test/cli';
import { startDaemon } from '#test/daemon';
import { DEMO_TYPES, DemoCloud, Estate } from '#test/demo';
import { tempFolder } from '#test/folders';
import { startHcp, TOKENS } from '#test/hcp/server';
import { eventually, labProgram } from '#test/lab';
import { startSlack } from '#test/slack';

const SIZE = { workspaces: 38, tags: 180, rules: 18, associations: 6, manual: 8 };
const HMAC_KEY = 'key-of-the-run-task';

const network = ({ tags, rules, associations, manual }: typeof SIZE) => `
resource "demo_subnet" "zone" {
  count      = ${tags}
  cidr_block = "10.0.\${count.index}.0/24"
  tags       = { Owner = "network-team" }
}
resource "demo_security_group_rule" "app" {
  count    = ${rules}
  protocol = "tcp"
  port     = 8000 + count.index
}
resource "demo_route_table_association" "private" {
  count     = ${associations}
  subnet_id = demo_subnet.zone[count.index].id
}
resource "demo_instance" "bastion" {
  count         = ${manual + 2}
  instance_type = "small"
}
`;
const SERVICE = 'resource "demo_instance" "app" {\n  instance_type = "small"\n}\n';
/** It owns no object, which its copies would share. */
const BYSTANDER = 'data "demo_account" "own" {}\n';
const POLICY = `environments:
  production: { noReplace: true, approvedProviders: { demo: 1.0.0 } }
  staging: {}
`;

test('incident A: one shift, one message, the stale lock, the laptop apply and the refused run', async () => {
  const estate = new Estate(labProgram('terraform-oldest', 'terraform'));
  const [hcp, slack] = await Promise.all([startHcp(estate.engine, estate.env), startSlack()]);
  onTestFinished(hcp.stop);
  const { org } = hcp;
  const services = Array.from({ length: SIZE.workspaces - 2 }, (_, index) => `prod-service-${index}`);
  const codes = new Map([
    ['staging-network', network({ ...SIZE, tags: 3, rules: 1, associations: 1, manual: 0 })],
    ['prod-network', network(SIZE)],
    [services[0]!, SERVICE],
    [services[1]!, BYSTANDER],
  ]);
  const roots = new Map(
    [...codes].map(([name, code]) => [name, estate.write(name, code, { cloud: new DemoCloud() })]),
  );
  await pLimit(2).map(roots.values(), (root) => root.apply());
  // The services that never move are copies of one, so that the engine makes their plan once.
  org.plansMade = new Map();
  for (const name of new Set([...roots.keys(), ...services])) {
    const { folder } = roots.get(name) ?? roots.get(services[1]!)!;
    const settings = { 'auto-apply': name === 'prod-network', 'working-directory': 'infra' };
    org.adopt(name, folder, settings);
  }
  const source = {
    hcp: org.name,
    hostname: hcp.hostname,
    token: '${HCP_TOKEN}',
    runTask: { hmacKey: '${RUN_TASK_KEY}', policy: 'policy.yaml' },
    workspaces: [
      { match: 'prod-*', environment: 'production' },
      { match: 'staging-*', environment: 'staging' },
    ],
  };
  const config = {
    defaults: { schedule: '0 0 29 2 *' },
    sources: [source],
    resourceTypes: DEMO_TYPES,
    notifications: [{ slack: slack.webhook() }],
  };
  const folder = tempFolder({ 'driftline.yaml': JSON.stringify(config), 'policy.yaml': POLICY });
  const env = { ...estate.env, ...hcp.env, HCP_TOKEN: TOKENS.admin, RUN_TASK_KEY: HMAC_KEY };
  const run = async (command: string, more = {}) => {
    const { stdout, exitCode } = await driftline([command, folder, '--json'], { env: { ...env, ...more } });
    return { exitCode, ...JSON.parse(stdout) };
  };

  const quiet = await run('scan');
  expect(quiet.workspaces.map(({ status, message }: any) => message ?? status)).toEqual(
    Array(SIZE.workspaces).fill('clean'),
  );
  expect(quiet).toMatchObject({ exitCode: 0, shifts: [], anomalies: [] });

  // The upgrade reaches staging, whose run stalls behind an orphaned lock.
  const upgrade = (name: string, commit?: string | null) => {
    roots.get(name)!.lock('1.3.0');
    org.upload(name, roots.get(name)!.folder, commit);
  };
  const [staging, production] = [roots.get('staging-network')!, roots.get('prod-network')!];
  upgrade('staging-network');
  org.lock('staging-network', org.user('former-contractor'));
  const stalled = (org.workspace('staging-network').links['current-run'] = org.run(
    'staging-network',
    'pending',
  ));
  await driftline(['scan', folder, '--workspace', 'staging-*'], { env });
  expect((await run('locks')).exitCode).toBe(0);
  // Someone applies part of it from a laptop, and the upgrade goes on to two more workspaces.
  await staging.apply('-target=demo_subnet.zone');
  org.writeState(
    'staging-network',
    readFileSync(path.join(staging.folder, 'terraform.tfstate'), 'utf8'),
    'release-engineer',
  );
  for (let index = 0; index < SIZE.manual; index++)
    await production.change(`demo_instance.bastion[${index}]`, { instance_type: 'large' });
  await production.change('demo_security_group_rule.app[0]', { port: 22 });
  org.plansMade.clear();
  upgrade('prod-network');
  upgrade(services[0]!);

  const morning = await run('scan');
  expect(morning.shifts).toMatchObject([
    {
      from: ['1.0.0'],
      to: '1.3.0',
      affected: ['prod-network', 'staging-network'],
      unaffected: [services[0]],
      notMoved: services.slice(1).toSorted(),
      firstSeen: { workspace: { name: 'staging-network' } },
    },
  ]);
  const { findings, notes } = morning.workspaces.find(({ name }: any) => name === 'prod-network');
  const count = (cause: string, attribute: string) =>
    findings.filter((one: any) => one.cause === cause && one.attributes.includes(attribute)).length;
  expect(new Set(findings.filter((one: any) => one.actionable).map((one: any) => one.address)).size).toBe(
    SIZE.tags + SIZE.rules + SIZE.associations + SIZE.manual,
  );
  expect(findings.slice(0, SIZE.associations)).toMatchObject(
    Array.from({ length: SIZE.associations }, () => ({
      type: 'demo_route_table_association',
      cause: 'provider-change',
      nextApply: 'replaces',
      harm: 'traffic',
    })),
  );
  expect(count('provider-change', 'tags_all')).toBe(SIZE.tags);
  expect(count('provider-change', 'protocol')).toBe(SIZE.rules);
  expect(count('out-of-band-change', 'port')).toBe(1);
  expect(count('out-of-band-change', 'instance_type')).toBe(SIZE.manual);
  expect(notes).toContainEqual(expect.stringContaining('applies automatically'));
  expect(morning.anomalies.filter(({ kind }: any) => kind === 'write-outside-pipeline')).toMatchObject([
    { title: 'The state of staging-network was written outside a run, by release-engineer' },
  ]);

  const later = await run('locks', clockAhead(5 * 60));
  const [stale, ...others] = later.locks.filter(({ state }: any) => state !== 'free');
  expect([later.exitCode, others]).toEqual([2, []]);
  expect(stale).toMatchObject({ workspace: 'staging-network', state: 'stale', who: 'former-contractor' });
  expect(stale.evidence.join(' ')).toMatch(
    new RegExp(
      `5 hours.*No run owns this lock.*${stalled.id} is waiting.*by release-engineer.*not the cause`,
    ),
  );

  const daemon = await startDaemon([folder], env);
  await eventually(() => expect(slack.posts.map(({ title }) => title).join()).toContain('stale lock'));
  const aboutShift = slack.posts.filter(({ text }) => text.includes('/shifts/'));
  // One message for the whole morning's sweep. The other is from the earlier scan of staging alone.
  expect(aboutShift).toMatchObject([
    { title: expect.stringContaining('in 1 workspace') },
    {
      title: expect.stringMatching(/replace 7 resources.*in 2 workspaces/),
      text: expect.stringMatching(/association.*traffic[^]*tags_all[^]*First seen in staging-network/),
    },
  ]);

  const [lock] = (await daemon.get('locks?state=stale')).items;
  await daemon.post(`locks/episodes/${lock.episodeId}/release`, {
    lockId: lock.id,
    note: 'Its holder left last month.',
  });
  expect(org.workspace('staging-network').attributes.locked).toBe(false);
  expect((await daemon.get('audit?action=lock.release')).items[0]).toMatchObject({
    action: 'lock.release',
    note: 'Its holder left last month.',
  });

  const gate = async (name: string) => {
    const { runId, send } = await hcp.prepareRunTask(name, `${daemon.url}/hooks/hcp`);
    expect(await send(HMAC_KEY)).toBe(200);
    return eventually(() => ({
      ...hcp.taskResults.get(runId).attributes,
      details: JSON.stringify(hcp.taskResults.get(runId).relationships),
    }));
  };
  upgrade('prod-network', null);
  const refused = await gate('prod-network');
  expect(refused.status).toBe('failed');
  for (const rule of ['no-replace', 'approved-providers', 'vcs-only'])
    expect(refused.details).toContain(rule);
  expect((await gate(services[1]!)).status).toBe('passed');

  expect(
    hcp.queued().every(({ attributes }) => attributes['plan-only'] && attributes['auto-apply'] === false),
  ).toBe(true);
  expect(org.all('state-versions')).toHaveLength(SIZE.workspaces + 1);
  expect(hcp.downloads.filter(({ headers }) => headers.authorization)).toEqual([]);
  expect(daemon.output()).not.toMatch(/atlasv1|\/v1\/object\//);
});
