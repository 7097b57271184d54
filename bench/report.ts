// The weekly report for 5,000 workspaces with a year of history, through the built command.
import assert from 'node:assert/strict';
import { Report } from '#contracts/report';
import { driftline } from '#test/cli';
import { openTestStore } from '#test/database';
import { LARGE, seedLargeFleet } from './support/large-fleet.ts';

const ROUNDS = 3;
const TARGET_SECONDS = 5;

await using store = await openTestStore();
await seedLargeFleet(store.url);

const report = async (...args: string[]) => {
  const run = await driftline(['report', ...args], { env: { DATABASE_URL: store.url } });
  assert.equal(run.exitCode, 0, String(run.stderr));
  return run;
};

const { coverage, drift, from, to } = Report.parse(JSON.parse(String((await report('--json')).stdout)));
const opened = await store.db.finding.count({
  where: { actionable: true, root: null, firstSeenAt: { gte: from, lt: to } },
});
assert.deepEqual([coverage.workspaces, coverage.unscanned, drift.opened], [LARGE.workspaces, 0, opened]);

async function medianSeconds(args: string[]): Promise<number> {
  const seconds = [];
  for (let round = 0; round < ROUNDS; round++) {
    seconds.push((await report(...args)).durationMs / 1000);
  }
  return seconds.toSorted((a, b) => a - b)[Math.floor(ROUNDS / 2)]!;
}

const cases: Record<string, string[]> = {
  'last week, html': ['--format', 'html'],
  'the running week, json': ['--week', 'current', '--json'],
  'one team, md': ['--team', 'network'],
};
const results: Record<string, number> = {};
for (const [name, args] of Object.entries(cases)) results[name] = await medianSeconds(args);
await store.db.$executeRaw`TRUNCATE "Scan"`;
results['a week whose scans are gone, csv'] = await medianSeconds(['--format', 'csv']);

console.log(
  `${LARGE.workspaces} workspaces, ${LARGE.findings} findings, ${LARGE.days} days; median of ${ROUNDS}`,
);
console.table(
  Object.entries(results).map(([name, seconds]) => ({ name, seconds: Number(seconds.toFixed(2)) })),
);
if (Object.values(results).some((seconds) => seconds >= TARGET_SECONDS)) process.exitCode = 1;
