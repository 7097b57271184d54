// What it costs to hear of a change by its event, beside the engine alone, with the AWS provider on moto. Linux only.
//   alert   from a port opened in the cloud to Slack, and a scheduled scan that finds the same
//   hour    an hour of 100 such workspaces with 20 changes, scaled up from this fleet
//   storm   --events 10000 calls within a minute, on objects all over the fleet
//   --workspaces 1 --resources 200, or --reuse FILE from `sweep.ts --hold FILE`
import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { median } from 'es-toolkit';
import { stringify } from 'yaml';
import { loadConfig } from '#config/load';
import { LockReader } from '#features/locks/read.job';
import { resolveFleet } from '#scanning/fleet';
import { launchDaemon } from '#test/daemon';
import { aMessage, aQueue, TERRAFORM } from '#test/events';
import { tempFolder } from '#test/folders';
import { eventually, labEnvironment, startMoto } from '#test/lab';
import { serveLoopback } from '#test/loopback';
import { withAwsFleet, type ServedFleet } from './support/aws-fleet.ts';
import { accounted, countRequests, cpuOfTree } from './support/cost.ts';
import { startMemoryQueue } from './support/memory-queue.ts';

const text = (fallback: string) => ({ type: 'string', default: fallback }) as const;
const { values: flags, positionals: parts } = parseArgs({
  allowPositionals: true,
  options: {
    workspaces: text('1'),
    resources: text('200'),
    rounds: text('5'),
    events: text('10000'),
    hold: text(''),
    reuse: text(''),
    /** The storm's calls are Terraform's own. */
    apply: { type: 'boolean', default: false },
  },
});

type Cost = Record<'seconds' | 'cpu' | 'calls', number>;
const round = (value: number) => Number(value.toPrecision(3));
const rounded = (cost: Record<string, number>) =>
  Object.fromEntries(Object.entries(cost).map(([name, value]) => [name, round(value)]));
const medianOf = (costs: Cost[]): Cost => ({
  seconds: median(costs.map(({ seconds }) => seconds)),
  cpu: median(costs.map(({ cpu }) => cpu)),
  calls: median(costs.map(({ calls }) => calls)),
});

async function setUp(fleet: ServedFleet) {
  const [cloud, queueServer] = await Promise.all([
    countRequests(fleet.endpoint),
    parts.includes('storm') ? startMemoryQueue() : startMoto(),
  ]);
  const sqs = await countRequests(queueServer.endpoint);
  const queue = aQueue(queueServer);
  await queue.create();
  const posts: { at: number; text: string }[] = [];
  const slack = await serveLoopback(({ body }) => {
    posts.push({ at: performance.now(), text: String(body) });
    return [200, 'ok'];
  });
  const config = {
    defaults: { schedule: '0 0 29 2 *' },
    sources: [{ path: fleet.folder }],
    inventory: { enabled: false },
    events: [{ sqs: { queueUrl: queue.url } }],
    notifications: [{ slack: { webhookUrl: slack.origin }, match: { kind: 'drift' } }],
  };
  const folder = tempFolder({ 'driftline.yaml': stringify(config) });
  const env = {
    ...labEnvironment(cloud.endpoint),
    AWS_ENDPOINT_URL_SQS: sqs.endpoint,
    DRIFTLINE_KEY_DIR: tempFolder(),
  };
  const daemon = await launchDaemon([folder], env);
  const idle = () =>
    eventually(async () => {
      const { items } = await daemon.get('workspaces?limit=1000');
      const busy = items.some(({ activity, lastScanAt }: any) => activity !== 'idle' || !lastScanAt);
      const waiting = (await queue.size()) + (await daemon.get('system/event-sources')).waiting;
      if (busy || waiting > 0 || items.length < fleet.names.length)
        throw new Error('The daemon is still busy');
    }, 400);

  const copy = tempFolder();
  cpSync(fleet.folder, copy, { recursive: true });
  async function byEngine(script: string): Promise<Cost> {
    const [started, requests] = [performance.now(), cloud.requests];
    const { cpu } = await accounted(['sh', '-ec', script], { cwd: path.join(copy, fleet.names[0]!), env });
    return { seconds: (performance.now() - started) / 1000, cpu, calls: cloud.requests - requests };
  }

  /** `work` may say when what it waited for happened. The cost is all that the daemon does until it is idle. */
  async function byDaemon(work: () => Promise<unknown>): Promise<Cost> {
    const [started, requests, cpu] = [performance.now(), cloud.requests, cpuOfTree(daemon.pid)];
    const ended = await work();
    await idle();
    const seconds = ((typeof ended === 'number' ? ended : performance.now()) - started) / 1000;
    return { seconds, cpu: cpuOfTree(daemon.pid) - cpu, calls: cloud.requests - requests };
  }

  const asConsole = (service: string, path: string, body?: Record<string, string>) =>
    fetch(`${fleet.endpoint}/${path}`, {
      headers: {
        authorization: `AWS4-HMAC-SHA256 Credential=lab-access-key/20270101/us-east-1/${service}/aws4_request`,
      },
      ...(body && { method: 'POST', body: new URLSearchParams(body) }),
    });
  const states: any[] = await Promise.all(
    fleet.names.map(async (name) => (await asConsole('s3', `states/${name}`)).json()),
  );
  const idsOf = (type: RegExp, of = states): string[] =>
    of
      .flatMap(({ resources }) => resources)
      .filter((resource) => resource.mode === 'managed' && type.test(resource.type))
      .flatMap(({ instances }) => instances.map(({ attributes }: any) => attributes.id));
  const groups = idsOf(/^aws_security_group$/, states.slice(0, 1));

  /** Opens or closes SSH in the cloud, and gives the event of that call. */
  async function ssh(verb: 'Authorize' | 'Revoke', index: number): Promise<string> {
    const [Action, GroupId] = [`${verb}SecurityGroupIngress`, groups[index % groups.length]!];
    const rule = { IpProtocol: 'tcp', FromPort: '22', ToPort: '22', 'IpRanges.1.CidrIp': '0.0.0.0/0' };
    const fields = Object.entries(rule).map(([name, value]) => [`IpPermissions.1.${name}`, value]);
    await asConsole('ec2', '', { Action, GroupId, ...Object.fromEntries(fields) });
    return aMessage(Action, { groupId: GroupId, ipPermissions: { items: [{ ipProtocol: 'tcp' }] } });
  }

  const scan = (workspace: string) => daemon.post('scans', { workspace });
  const stop = () =>
    daemon
      .stop()
      .then(slack.stop)
      .then(() => queueServer.stop());
  return {
    fleet,
    folder,
    env,
    cloud,
    sqs,
    queue,
    posts,
    daemon,
    idle,
    byEngine,
    byDaemon,
    idsOf,
    ssh,
    scan,
    stop,
  };
}
type Bench = Awaited<ReturnType<typeof setUp>>;

async function eventToSlack({ queue, posts, byDaemon, ssh }: Bench): Promise<Cost> {
  const costs: Cost[] = [];
  for (let index = 0; index < Number(flags.rounds); index++) {
    const [opened, earlier] = [await ssh('Authorize', index), posts.length];
    const alerted = () => posts.slice(earlier).find((post) => post.text.includes('session on-call'))!.at;
    try {
      costs.push(await byDaemon(() => queue.send(opened).then(() => eventually(alerted))));
    } finally {
      const closed = await ssh('Revoke', index);
      await byDaemon(() => queue.send(closed));
    }
    // Slack takes one message a second.
    await sleep(2000);
  }
  return medianOf(costs);
}

async function alert(bench: Bench) {
  const { fleet, byEngine, byDaemon, ssh, scan } = bench;
  await byEngine('terraform init');
  const plans = [];
  for (let index = 0; index < 3; index++) plans.push(await byEngine('terraform plan -lock=false'));
  const plan = medianOf(plans);
  const event = await eventToSlack(bench);
  await ssh('Authorize', 0);
  const scheduled = await byDaemon(() => scan(fleet.names[0]!)).finally(() => ssh('Revoke', 0));
  await scan(fleet.names[0]!);
  const row = (cost: Cost) =>
    rounded({
      ...cost,
      'x the time of a plan': cost.seconds / plan.seconds,
      'x fewer calls': plan.calls / cost.calls,
    });
  console.table({
    'a bare plan': row(plan),
    'event to Slack': row(event),
    'a whole scan finds it': row(scheduled),
  });
}

/** One look of the lock watch at one workspace, in this process. */
async function lockLook({ folder, env, cloud }: Bench): Promise<Cost> {
  Object.assign(process.env, env);
  setMaxListeners(0);
  const context: any = {
    config: loadConfig(folder),
    dataDir: tempFolder(),
    signal: new AbortController().signal,
  };
  const [workspace] = (await resolveFleet(context.config, context)).workspaces;
  const looks = () => {
    const reader = new LockReader(context);
    return Promise.all(Array.from({ length: 100 }, () => reader.look(workspace!)));
  };
  await looks();
  const [requests, used] = [cloud.requests, process.cpuUsage()];
  await looks();
  const { user, system } = process.cpuUsage(used);
  return { seconds: 0, cpu: (user + system) / 1e6 / 100, calls: (cloud.requests - requests) / 100 };
}

async function hour(bench: Bench) {
  const { fleet, sqs, byEngine, byDaemon, scan } = bench;
  const recipe = await byEngine(
    'terraform init; terraform plan -refresh-only -lock=false -out=p; terraform show -json p',
  );
  const event = await eventToSlack(bench);
  const quiet = [];
  for (let index = 0; index < 5; index++)
    quiet.push(await byDaemon(() => scan(fleet.names[index % fleet.names.length]!)));
  const polls = sqs.requests;
  const minute = await byDaemon(() => sleep(60_000));
  const shares: [string, Cost, number][] = [
    ['100 hourly scans', medianOf(quiet), 100],
    ['20 changes', event, 20],
    ['the lock watch', await lockLook(bench), 100 * 60],
    ['the idle daemon, with Postgres', { ...minute, calls: sqs.requests - polls }, 60],
  ];
  const rows = shares.map(
    ([name, { cpu, calls }, times]) => [name, { cpu: cpu * times, calls: calls * times }] as const,
  );
  const sum = (of: 'cpu' | 'calls') => rows.reduce((total, [, row]) => total + row[of], 0);
  const baseline = { cpu: recipe.cpu * 6000, calls: recipe.calls * 6000 };
  const sixHourly = (of: 'cpu' | 'calls') => baseline[of] / (sum(of) - (rows[0]![1][of] * 5) / 6);
  console.table({
    ...Object.fromEntries(rows.map(([name, row]) => [name, rounded(row)])),
    Driftline: rounded({ cpu: sum('cpu'), calls: sum('calls') }),
    'the baseline each minute': rounded(baseline),
    'times less': rounded({ cpu: baseline.cpu / sum('cpu'), calls: baseline.calls / sum('calls') }),
    'with scans every 6 hours': rounded({ cpu: sixHourly('cpu'), calls: sixHourly('calls') }),
  });
}

async function storm({ fleet, queue, daemon, byDaemon, idsOf, scan }: Bench) {
  const sweep = await byDaemon(() => Promise.all(fleet.names.map(scan)));
  const ids = idsOf(/^aws_(vpc|subnet|route_table|security_group)$/);
  const tagged = () =>
    aMessage(
      'CreateTags',
      { resourcesSet: { items: [{ resourceId: ids[randomInt(ids.length)] }] } },
      flags.apply ? TERRAFORM : {},
    );
  const scans = async () => (await daemon.get('scans?limit=1000')).items.length;
  const [earlier, batches] = [await scans(), Number(flags.events) / 50];
  const cost = await byDaemon(async () => {
    const started = performance.now();
    for (let batch = 0; batch < batches; batch++) {
      await sleep(Math.max(0, started + (batch * 60_000) / batches - performance.now()));
      await queue.send(...Array.from({ length: 50 }, tagged));
    }
  });
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${daemon.pid}/status`, 'utf8'))![1]) / 1024;
  console.table({
    'one sweep': rounded(sweep),
    'the storm': rounded({ ...cost, scans: (await scans()) - earlier }),
  });
  console.log(
    `The daemon's peak: ${Math.round(peak)} MB.`,
    (await daemon.get('system/event-sources')).sources[0].counts,
  );
}

await withAwsFleet(flags, async (fleet) => {
  const bench = await setUp(fleet);
  try {
    await bench.idle();
    for (const [name, part] of Object.entries({ alert, hour, storm }))
      if (parts.includes(name)) await part(bench);
  } finally {
    await bench.stop();
  }
});
