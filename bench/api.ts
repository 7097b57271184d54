// The 95th percentile of each API list with a large fleet, on its first page and deep in it.
// `tsx bench/api.ts FOLDER` keeps the fleet there, for the next run and for bench/pages.ts.
// `tsx bench/api.ts FOLDER CLI OTHER_FOLDER` also calls another release in turns, on the folder that its own run filled.
import { mean, sumBy } from 'es-toolkit';
import { AWS } from '#test/builders';
import { launchDaemon, type Daemon } from '#test/daemon';
import { tempFolder } from '#test/folders';
import { labEnvironment } from '#test/lab';
import { LARGE } from './support/large-fleet.ts';
import { serveLargeFleet } from './support/large-site.ts';

const SAMPLES = 20;
const DEEP_PAGES = 20;
const TARGET_MS = 100;

const [folder, otherCli, otherFolder = ''] = process.argv.slice(2);
const daemon = await serveLargeFleet(folder);
const other =
  otherCli &&
  (await launchDaemon(
    [tempFolder(), '--role', 'api'],
    { ...labEnvironment(), DRIFTLINE_DATA_DIR: otherFolder },
    [process.execPath, otherCli],
  ));

/** Of each call. They take turns, so that a busy moment slows all alike. */
async function percentiles95(calls: (() => Promise<unknown>)[]) {
  const times = calls.map((): number[] => []);
  for (let sample = 0; sample < SAMPLES; sample++) {
    for (const [index, call] of calls.entries()) {
      const start = performance.now();
      await call();
      times[index]!.push(performance.now() - start);
    }
  }
  return times.map((own) => own.toSorted((a, b) => a - b)[Math.ceil(SAMPLES * 0.95) - 1]!);
}

/** The list's page after some 20,000 rows, or one near its end. Null for a list of one page. */
async function deepPage(server: Daemon, path: string) {
  const at = (cursor: string) => `${path}${path.includes('?') ? '&' : '?'}cursor=${cursor}`;
  let cursor = (await server.get(path)).nextCursor;
  for (let page = 0; cursor && page < DEEP_PAGES; page++) {
    const { nextCursor } = await server.get(`${at(cursor)}&limit=1000`);
    if (!nextCursor) break;
    cursor = nextCursor;
  }
  return cursor && at(cursor);
}

const firstId = async (list: string): Promise<string> => (await daemon.get(list)).items[0].id;
const [workspace, shift, canary] = await Promise.all(
  ['workspaces?status=drifted', 'shifts', 'providers/canaries'].map(firstId),
);
const { paths } = await daemon.get('openapi.json');
const plain = Object.keys(paths)
  .filter((path) => paths[path].get && /^\/api\/v1\/(?!events|openapi|providers\/history)[^{]*$/.test(path))
  .filter((path) => !paths[path].get.parameters?.some(({ required }: any) => required))
  .map((path) => path.replace('/api/v1/', ''));
const filtered = [
  'workspaces?sort=status',
  'workspaces?sort=lastScan&order=desc&team=payments',
  'workspaces?search=cluster-4',
  `workspaces?provider=${AWS}&sort=providerVersion`,
  `workspaces/${workspace}/timeline`,
  'findings?actionable=true&followers=false&snoozed=false',
  'findings?state=all&sort=newest',
  'findings?state=resolved',
  'findings?actionable=false&ignored=false',
  'findings?team=ml&severity=critical',
  'findings?account=ml-staging&sort=newest',
  'findings?search=r9999&state=all',
  'findings?search=cluster-4',
  'findings?assignee=on-call',
  'findings?snoozed=true',
  'findings?report=current&counted=opened',
  'scans?status=unknown',
  'scans?status=unknown,pending',
  `scans?workspaceId=${workspace}`,
  'overview/trend?range=1y',
  `providers/history?workspaceId=${workspace}`,
  `providers/matrix?provider=${AWS}&version=5.84.0`,
  `providers/canaries/${canary}/runs?status=affected`,
  `shifts/${shift}/workspaces`,
  `shifts/${shift}/workspaces?standing=not-moved`,
  'locks?state=stale',
  'locks?team=ml',
  'anomalies?status=all',
  'audit?actor=operator-7',
];
/** These match nothing, so no early row ends the search. */
const fruitless = [
  'workspaces?search=nothing-has-this',
  'findings?search=nothing-has-this&state=all',
  'findings?cause=unexplained,state-edit&state=all&sort=newest',
  'findings?team=nobody&state=all',
  'findings?root=nothing&state=all',
  'findings?ignored=true',
  `scans?workspaceId=${workspace}&status=clean`,
  'providers/matrix?version=0.0.0',
  'anomalies?status=all&kind=new-lineage',
  'audit?subject=nothing-has-this',
  'audit?action=lock.',
  'deliveries?status=failed,pending',
];

const rows = [];
const pairs = { first: [] as number[][], deep: [] as number[][] };
for (const path of [...plain, ...filtered, ...fruitless]) {
  const { items } = await daemon.get(path);
  if (!plain.includes(path) && (items.length === 0) !== fruitless.includes(path))
    throw new Error(`${path} has ${items.length} items.`);
  // 0.1.0 ignores a filter that it does not know.
  const isShared = other && !path.includes('report=') && (await other.request('GET', path)).ok;
  const servers = isShared ? [daemon, other] : [daemon];
  const deepPaths = await Promise.all(servers.map((server) => deepPage(server, path)));
  const first = await percentiles95(servers.map((server) => () => server.get(path)));
  const deep = deepPaths.every(Boolean)
    ? await percentiles95(servers.map((server, at) => () => server.get(deepPaths[at])))
    : [];
  if (isShared) pairs.first.push(first);
  if (deep.length > 1) pairs.deep.push(deep);
  rows.push({
    path,
    items: items?.length ?? null,
    'first page, ms': Math.round(first[0]!),
    'deep page, ms': deep[0] ? Math.round(deep[0]) : null,
    ...(isShared && {
      'the other, ms': [first[1], deep[1]].flatMap((ms) => (ms ? Math.round(ms) : [])).join(', '),
    }),
  });
}
await Promise.all([daemon.stop(), other && other.stop()]);

console.log(
  `${LARGE.workspaces} workspaces, ${LARGE.findings} findings, ${LARGE.workspaces * LARGE.days} scans`,
);
console.table(rows);
if (other) {
  const ratios = (all: number[][]) => ({
    lists: all.length,
    'all together': (sumBy(all, ([own]) => own!) / sumBy(all, ([, theirs]) => theirs!)).toFixed(2),
    'geometric mean': Math.exp(mean(all.map(([own, theirs]) => Math.log(own! / theirs!)))).toFixed(2),
    slowest: (Math.max(...all.map(([own]) => own!)) / Math.max(...all.map(([, theirs]) => theirs!))).toFixed(
      2,
    ),
  });
  console.log('Time as a ratio to the other release:');
  console.table({ 'first pages': ratios(pairs.first), 'deep pages': ratios(pairs.deep) });
}
// No page calls `status`, which is not paged. `status.ts` times the command that does.
const missed = rows.filter(
  (row) => row.path !== 'status' && Math.max(row['first page, ms'], row['deep page, ms'] ?? 0) >= TARGET_MS,
);
console.log(`${missed.length} of ${rows.length} lists take ${TARGET_MS} ms or more.`);
process.exitCode = missed.length > 0 ? 1 : 0;
