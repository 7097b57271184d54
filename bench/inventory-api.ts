// The 95th percentile of the inventory's API with a million objects stored.
// `tsx bench/inventory-api.ts FOLDER` keeps them there, for the next run and for bench/pages.ts.
import { serveLargeFleet } from './support/large-site.ts';

const SAMPLES = 20;
const TARGET_MS = 100;
const [ACCOUNT, TYPE, OPEN] = ['account=100000000003', 'type=aws_type_7', 'status=unmanaged,unknown'];

const daemon = await serveLargeFleet(process.argv[2], 1_000_000);
const filters = [
  ...['', OPEN, 'status=managed', 'status=unknown', 'owner=service', 'owner=rule', 'region=nowhere'],
  ...[ACCOUNT, `${ACCOUNT}&${OPEN}`, `${TYPE}&region=eu-west-2`, `${TYPE}&${ACCOUNT}`],
  ...['attached=true', `attached=true&${TYPE}`, 'attached=true&status=managed'],
  ...['web', 'id-4321', 'web 4320', 'web api', 'nothing'].map((text) => `search=${text}`),
  // A quarter of all names have this word, and none of those is unmanaged or attached.
  ...[OPEN, 'attached=true', ACCOUNT, TYPE].map((filter) => `search=api&${filter}`),
  ...['search=jobs&owner=service', 'search=web&status=managed'],
  `cursor=${Buffer.from('[0,"500000"]').toString('base64url')}`,
];
const paths = [
  ...['', 'history=total', ACCOUNT, TYPE].map((filter) => `inventory?${filter}`),
  ...filters.map((filter) => `inventory/objects?${filter}`),
];
const rows = [];
for (const path of paths) {
  const times: number[] = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    const start = performance.now();
    await daemon.get(path);
    times.push(Math.round(performance.now() - start));
  }
  times.sort((a, b) => a - b);
  rows.push({ path, 'median ms': times[SAMPLES / 2], '95th ms': times[Math.ceil(SAMPLES * 0.95) - 1]! });
}
await daemon.stop();
console.table(rows);
const missed = rows.filter((row) => row['95th ms'] >= TARGET_MS);
console.log(`${missed.length} of ${rows.length} calls take ${TARGET_MS} ms or more.`);
process.exitCode = missed.length > 0 ? 1 : 0;
