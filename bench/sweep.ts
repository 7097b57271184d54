// What a sweep costs beside the baseline (init, plan -refresh-only, show), with the AWS provider on moto.
//   --workspaces 10 --resources 20   the fleet
//   --sample 2                       workspaces on which the baseline and plan alone are timed
//   --rounds 3                       quiet sweeps, of which the median counts
//   --hold FILE, then --reuse FILE   builds the fleet and keeps serving it, for many runs while tuning
import { cpSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { globSync } from 'tinyglobby';
import { replay } from '#engine/relay/replay';
import { loadRecording } from '#scanning/probe/recordings';
import { CLI } from '#test/cli';
import { launchDaemon, type Daemon } from '#test/daemon';
import { tempFolder } from '#test/folders';
import { labEnvironment, PROVIDER_MIRROR } from '#test/lab';
import { withAwsFleet, type ServedFleet } from './support/aws-fleet.ts';
import { accounted, countRequests, cpuOfEndedChildren, cpuOfTree } from './support/cost.ts';

const text = (fallback: string) => ({ type: 'string', default: fallback }) as const;
const { values: flags } = parseArgs({
  options: {
    workspaces: text('10'),
    resources: text('20'),
    sample: text('2'),
    rounds: text('3'),
    hold: text(''),
    reuse: text(''),
  },
});

/** Workspaces for the daemon's full scans and for the provider alone. */
const SMALL_SAMPLE = 10;

interface Spent {
  cpu: number;
  /** Of each workspace scanned. */
  results: { status: string; via: string }[];
}

/** The fleet is quiet, so a probe that stood aside is worth a look. */
async function explainMisses(daemon: Daemon) {
  for (const { id, via } of (await daemon.get('scans?limit=1000')).items) {
    const reason =
      via === 'plan' &&
      /^(The engine must run|warning: Planning again).*/m.exec((await daemon.get(`scans/${id}`)).log);
    if (reason) console.log(reason[0]);
  }
}

async function compare(fleet: ServedFleet) {
  const cloud = await countRequests(fleet.endpoint);
  const env = {
    ...labEnvironment(cloud.endpoint),
    DRIFTLINE_DATA_DIR: tempFolder(),
    DRIFTLINE_KEY_DIR: tempFolder(),
  };
  const sample = fleet.names.slice(0, Number(flags.sample));
  const cores = pLimit(availableParallelism());
  const copy = tempFolder();
  cpSync(fleet.folder, copy, { recursive: true });

  /** Per workspace, from the round with the median CPU time. */
  async function measure(work: () => Promise<Spent>, rounds = 1) {
    const costs = [];
    for (let round = 0; round < rounds; round++) {
      const [started, requests] = [performance.now(), cloud.requests];
      const { cpu, results } = await work();
      const [wall, count] = [(performance.now() - started) / 1000, results.length];
      if (results.some(({ status }) => status !== 'clean'))
        throw new Error(`Not clean: ${JSON.stringify(results)}`);
      const probed = results.filter(({ via }) => via === 'probe').length / count;
      costs.push({
        cpu: cpu / count,
        wall: wall / count,
        calls: (cloud.requests - requests) / count,
        probed,
      });
    }
    return costs.toSorted((a, b) => a.cpu - b.cpu)[Math.floor(rounds / 2)]!;
  }

  const byEngine = (script: string) => async (): Promise<Spent> => {
    const runs = await cores.map(sample, (name) =>
      accounted(['sh', '-ec', script], { cwd: path.join(copy, name), env }),
    );
    return {
      cpu: runs.reduce((sum, { cpu }) => sum + cpu, 0),
      results: runs.map(() => ({ status: 'clean', via: 'plan' })),
    };
  };

  const byCli =
    (...options: string[]) =>
    async (): Promise<Spent> => {
      const { stdout, cpu } = await accounted(
        [process.execPath, CLI, 'scan', fleet.folder, '--json', ...options],
        { env },
      );
      return { cpu, results: JSON.parse(stdout).workspaces };
    };

  const byDaemon = (daemon: Daemon, full: boolean) => async (): Promise<Spent> => {
    const query = `workspaces?limit=${full ? SMALL_SAMPLE : 1000}&sort=name`;
    const list = async (): Promise<any[]> => (await daemon.get(query)).items;
    const before = cpuOfTree(daemon.pid);
    for (const { id } of await list()) await daemon.post(`workspaces/${id}/scan`, { full });
    while ((await list()).some(({ activity }) => activity !== 'idle'))
      await sleep(fleet.names.length > SMALL_SAMPLE ? 1000 : 250);
    return { results: await list(), cpu: cpuOfTree(daemon.pid) - before };
  };

  /** The provider's start and one read of each resource, counting the provider's time alone. */
  async function byProviderAlone(): Promise<Spent> {
    process.env.DRIFTLINE_KEY_DIR = env.DRIFTLINE_KEY_DIR;
    const [executable = ''] = globSync('**/5.84.0/*/*', { cwd: PROVIDER_MIRROR, absolute: true });
    const launch = { cwd: copy, env, signal: new AbortController().signal };
    const ids = readdirSync(path.join(env.DRIFTLINE_DATA_DIR, 'recordings')).slice(0, SMALL_SAMPLE);
    const sessions = ids.flatMap((id) => loadRecording(env.DRIFTLINE_DATA_DIR, id)!.sessions);
    const before = cpuOfEndedChildren();
    await cores.map(sessions, (session) =>
      replay(session, { source: session.source, executable, digest: '' }, launch),
    );
    return {
      cpu: cpuOfEndedChildren() - before,
      results: ids.map(() => ({ status: 'clean', via: 'probe' })),
    };
  }

  const plan = 'terraform plan -refresh-only -lock=false -out=plan';
  const rounds = Number(flags.rounds);
  const baseline = await measure(byEngine(`terraform init; ${plan}; terraform show -json plan >/dev/null`));
  const planAlone = await measure(byEngine(plan));
  const rows = {
    baseline,
    'plan alone': planAlone,
    'scan, first': await measure(byCli()),
    'scan --full': await measure(byCli('--full')),
    'scan, quiet': await measure(byCli(), rounds),
  } as Record<string, typeof baseline>;
  const daemon = await launchDaemon([fleet.folder], env);
  try {
    rows['daemon, full'] = await measure(byDaemon(daemon, true));
    rows['daemon, quiet'] = await measure(byDaemon(daemon, false), rounds);
    await explainMisses(daemon);
  } finally {
    await daemon.stop();
  }
  const limit = (rows['provider alone'] = await measure(byProviderAlone));

  const times = (ratio: number) => Number(ratio.toFixed(1));
  console.log(
    `Per workspace, of ${fleet.names.length}. The baseline and plan alone ran on ${sample.length}.`,
  );
  const table = Object.entries(rows).map(([name, { cpu, wall, calls, probed }]) => [
    name,
    {
      'CPU s': Number(cpu.toFixed(3)),
      'wall s': Number(wall.toFixed(3)),
      'x less CPU': times(baseline.cpu / cpu),
      'x less wall': times(baseline.wall / wall),
      'x less CPU than plan': times(planAlone.cpu / cpu),
      'x the limit': times(cpu / limit.cpu),
      'probed %': Math.round(probed * 100),
      'cloud calls': times(calls),
    },
  ]);
  console.table(Object.fromEntries(table));
}

await withAwsFleet(flags, compare);
