// How long each page takes to be usable with a large fleet, and what it downloads. Needs `npm run build`.
// `tsx bench/pages.ts FOLDER` keeps the fleet there, for the next run and for bench/api.ts.
import { launchBrowser, openPage, settled } from '#test/browser';
import { ADMIN_TOKEN } from '#test/daemon';
import { LARGE } from './support/large-fleet.ts';
import { serveLargeFleet } from './support/large-site.ts';

const SAMPLES = 3;
const TARGET_MS = 1000;
const TARGET_KB = 300;

const daemon = await serveLargeFleet(process.argv[2], 1_000_000);
const browser = await launchBrowser();
const { page } = await openPage(browser);
const devtools = await page.context().newCDPSession(page);
await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
await page.goto(`${daemon.url}/#token=${ADMIN_TOKEN}`);
await settled(page);

/** One load with an empty cache: until nothing on the page is still loading, its charts included. */
async function load(path: string) {
  await page.goto('about:blank');
  await devtools.send('Network.clearBrowserCache');
  await page.goto(daemon.url + path, { waitUntil: 'commit' });
  await settled(page);
  const { ms, files } = await page.evaluate(() => ({
    ms: performance.now(),
    files: performance
      .getEntries()
      .filter((entry) => entry instanceof PerformanceResourceTiming)
      .map(({ name, transferSize }) => ({ name, transferSize })),
  }));
  if (await page.getByText(/could not be loaded|Not found/).count())
    throw new Error(`${path} shows an error.`);
  const { metrics } = await devtools.send('Performance.getMetrics');
  const kilobytes = (api: boolean) =>
    Math.round(
      files
        .filter(({ name }) => name.includes('/api/') === api)
        .reduce((sum, file) => sum + file.transferSize, 0) / 1000,
    );
  return {
    ms: Math.round(ms),
    'browser CPU ms': Math.round(metrics.find(({ name }) => name === 'TaskDuration')!.value * 1000),
    'code kB': kilobytes(false),
    'data kB': kilobytes(true),
  };
}

const details = [];
for (const list of [
  'workspaces?status=drifted',
  'findings',
  'scans',
  'shifts',
  'anomalies',
  'providers/canaries',
]) {
  const { items } = await daemon.get(list);
  details.push(`/${list.split('?')[0]}/${items[0].id}`);
}
const paths = [
  ...[
    '/',
    '/?range=1y',
    '/workspaces',
    '/workspaces?sort=severity&order=desc',
    '/findings',
    '/findings?search=r9999',
  ],
  ...[
    '/providers',
    '/providers?tab=matrix',
    '/inventory',
    '/inventory?type=aws_type_7&search=api',
    '/locks',
    '/anomalies',
    '/reports',
    '/rules',
    '/audit',
    '/system',
  ],
  ...details,
];

const rows = [];
for (const path of paths) {
  const loads = [];
  for (let sample = 0; sample < SAMPLES; sample++) loads.push(await load(path));
  rows.push({ path, ...loads.toSorted((a, b) => a.ms - b.ms)[Math.floor(SAMPLES / 2)]! });
}
await browser.close();
await daemon.stop();

console.log(
  `${LARGE.workspaces} workspaces, ${LARGE.findings} findings; the median of ${SAMPLES} loads, each with an empty cache`,
);
console.table(rows);
const missed = rows.filter((row) => row.ms >= TARGET_MS || row['code kB'] + row['data kB'] >= TARGET_KB);
console.log(`${missed.length} of ${rows.length} pages take ${TARGET_MS} ms or ${TARGET_KB} kB, or more.`);
process.exitCode = missed.length > 0 ? 1 : 0;
