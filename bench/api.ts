// The 95th percentile of each API list, on its first page and deep in it, with a large fleet.
import { openStore } from '#store/open';
import { AWS } from '#test/builders';
import { launchDaemon } from '#test/daemon';
import { tempFolder } from '#test/folders';
import { labEnvironment } from '#test/lab';
import { LARGE, seedLargeFleet } from './support/large-fleet.ts';

const SAMPLES = 40;
const DEEP_PAGES = 40;

const dataDir = tempFolder();
await using store = await openStore(dataDir, '');
await seedLargeFleet(store.url);
const daemon = await launchDaemon([tempFolder(), '--role', 'api'], {
  ...labEnvironment(),
  DRIFTLINE_DATA_DIR: dataDir,
});

async function percentile95(path: string) {
  const times: number[] = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    const start = performance.now();
    await daemon.get(path);
    times.push(performance.now() - start);
  }
  return Math.round(times.toSorted((a, b) => a - b)[Math.ceil(SAMPLES * 0.95) - 1]!);
}

/** The list's last page, or its page after 40,000 rows. Null for a list of one page. */
async function deepPage(path: string) {
  const at = (cursor: string) => `${path}${path.includes('?') ? '&' : '?'}cursor=${cursor}`;
  let cursor = '';
  for (let page = 0; page < DEEP_PAGES; page++) {
    const limit = page === 0 ? 100 : 1000;
    const { nextCursor } = await daemon.get(`${at(cursor)}&limit=${limit}`);
    if (!nextCursor) break;
    cursor = nextCursor;
  }
  return cursor ? at(cursor) : null;
}

const { paths } = await daemon.get('openapi.json');
const plain = Object.keys(paths)
  .filter(
    (path) =>
      paths[path].get && path.startsWith('/api/') && !/\{|events|openapi|preview|reports\//.test(path),
  )
  .map((path) => path.replace('/api/v1/', ''));
const [{ id }] = (await daemon.get('workspaces?status=drifted')).items;
const filtered = [
  'workspaces?sort=status',
  'workspaces?sort=lastScan&order=desc&team=payments',
  'workspaces?search=cluster-4',
  `workspaces?provider=${AWS}&sort=providerVersion`,
  `workspaces/${id}/timeline`,
  'findings?actionable=true&followers=false&snoozed=false',
  'findings?state=all&sort=newest',
  'findings?team=ml&severity=critical',
  'findings?cause=unexplained&state=all',
  'findings?search=r9999',
  'findings?search=nothing-has-this&state=all',
  'findings?assignee=on-call',
  'scans?status=unknown',
  `scans?workspaceId=${id}`,
  'overview/trend?range=1y',
];

const rows = [];
for (const path of [...plain, ...filtered]) {
  const deep = await deepPage(path);
  rows.push({
    path,
    'first page, ms': await percentile95(path),
    'deep page, ms': deep && (await percentile95(deep)),
  });
}
console.log(
  `${LARGE.workspaces} workspaces, ${LARGE.findings} findings, ${LARGE.workspaces * LARGE.days} scans`,
);
console.table(rows);
await daemon.stop();
