// `driftline gate` on plans that are all moves, against a plan of as many no-ops.
// Run: npm run build:node && npx tsx bench/gate.ts
import assert from 'node:assert/strict';
import path from 'node:path';
import { corpusCase } from '#test/corpus';
import { tempFolder } from '#test/folders';
import { created, deleted, named, rekeyed, relisted } from '#test/move-plans';
import { planJson, type Sketch } from '#test/plans';
import { cliCost } from './support/cli-cost.ts';

const names = (count: number) => Array.from({ length: count }, (_, index) => `item-${index}`);
const SETTINGS = Object.fromEntries(names(20).map((name) => [name, `value of ${name}`]));

const SHAPES: Record<string, (size: number) => Sketch[]> = {
  'no change': (size) => relisted('aws_ebs_volume.a', named(names(size)), named(names(size))),
  'count to for_each': (size) => rekeyed(names(size / 4)),
  'index shift': (size) => relisted('aws_ebs_volume.a', named(names(size)), named(names(size).slice(1))),
  'all alike': (size) =>
    names(size / 2).flatMap((name, index) => [
      deleted(`aws_eip.a[${index}]`, {}),
      created(`aws_eip.a["${name}"]`, {}),
    ]),
};

async function measure(file: string, ...options: string[]) {
  const { stdout, cost } = await cliCost(['gate', file, '--json', ...options], 2);
  const { verdict, moves, findings } = JSON.parse(stdout);
  assert.equal(verdict, findings.length > 0 ? 'refused' : 'pass');
  return { verdict, moves: moves.length, ...cost };
}

const real = corpusCase('08');
console.table({
  'real plan': await measure(real.file()),
  'real plan with code': await measure(real.file(), '--dir', real.dir, '--base-dir', real.baseDir),
});

const rows = [];
for (const size of [1000, 10_000]) {
  let baseline;
  for (const [shape, sketches] of Object.entries(SHAPES)) {
    const filled = sketches(size).map(({ state, plan, ...rest }) => ({
      ...rest,
      state: state && { ...SETTINGS, ...state },
      plan: plan && { ...SETTINGS, ...plan },
    }));
    const row = await measure(path.join(tempFolder({ 'plan.json': planJson(filled) }), 'plan.json'));
    baseline ??= row.cpuMs;
    rows.push({ size, shape, ...row, 'CPU against no change': Number((row.cpuMs / baseline).toFixed(1)) });
  }
}
console.table(rows);
