// Time and memory of `driftline explain`, beside Node reading the same file. Run: npx tsx bench/explain.ts
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { CLI } from '#test/cli';
import { corpusCase } from '#test/corpus';
import { tempFolder } from '#test/folders';

const ROUNDS = 3;
const REPORT = `data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`;

/** Copies of a real plan, each in a module instance of its own and with ids and secrets of its own. */
function enlarged(number: string, resources: number): string {
  const plan = JSON.parse(readFileSync(corpusCase(number).file(), 'utf8'));
  const state = plan.prior_state.values.root_module;
  const copies = (list: unknown[] = []) => {
    const text = JSON.stringify(list);
    return Array.from({ length: Math.ceil(resources / plan.resource_changes.length) }, (_, copy) =>
      JSON.parse(
        text
          .replaceAll(/"address":"/g, `$&module.m[${copy}].`)
          .replaceAll(/(?<=-[\da-f]{12})[\da-f]{5}\b/g, copy.toString(16).padStart(5, '0'))
          .replaceAll(/shop-|FAKE-SECRET-|sec-tf-/g, `$&${copy}-`),
      ),
    ).flat();
  };
  const root_module = { resources: copies(state.resources) };
  const big = {
    ...plan,
    planned_values: { root_module },
    resource_drift: copies(plan.resource_drift),
    resource_changes: copies(plan.resource_changes),
    prior_state: { values: { root_module } },
    configuration: { root_module: { module_calls: { m: { module: plan.configuration.root_module } } } },
  };
  return path.join(tempFolder({ 'plan.json': JSON.stringify(big) }), 'plan.json');
}

function measure(args: string[]) {
  const runs = Array.from({ length: ROUNDS }, () => {
    const { stderr, durationMs } = execaSync(process.execPath, ['--import', REPORT, ...args], {
      stdout: 'ignore',
    });
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
    return { wall: durationMs, cpu: (userCPUTime + systemCPUTime) / 1000, memory: maxRSS / 1024 };
  });
  const least = (key: 'wall' | 'cpu' | 'memory') => Math.round(Math.min(...runs.map((run) => run[key])));
  return { 'wall ms': least('wall'), 'CPU ms': least('cpu'), 'peak MB': least('memory') };
}

const ordinary = corpusCase('04');
const inputs: Record<string, () => string[]> = {
  ordinary: () => [ordinary.file()],
  'ordinary, with --dir': () => [ordinary.file(), '--dir', ordinary.dir],
  '10,000 with noise': () => [enlarged('01', 10_000)],
  '10,000 with replacements': () => [enlarged('10', 10_000)],
  '10,000 with secrets': () => [enlarged('11', 10_000)],
  '10,000 re-keyed': () => [enlarged('07', 10_000)],
  '30,000 with replacements': () => [enlarged('10', 30_000)],
};
const rows = Object.entries(inputs)
  .filter(([name]) => name.includes(process.argv[2] ?? ''))
  .map(([input, make]) => {
    const [file = '', ...options] = make();
    const own = measure([CLI, 'explain', file, ...options, '--json']);
    const baseline = measure(['-e', `JSON.parse(fs.readFileSync(${JSON.stringify(file)}, 'utf8'))`]);
    const size = Number((statSync(file).size / 1e6).toFixed(1));
    return {
      input,
      MB: size,
      ...own,
      'CPU / JSON.parse': Number((own['CPU ms'] / baseline['CPU ms']).toFixed(1)),
    };
  });
console.table(rows);
