// Plans and configuration at ten times the usual size, and past their limits under a memory cap.
// Run: npm run build:node && npx tsx bench/limits.ts
import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import path from 'node:path';
import { tempFolder } from '#test/folders';
import { cliCost } from './support/cli-cost.ts';
import { enlargedPlan } from './support/large-plan.ts';

const HEAP_MB = 128;

const fileOf = (name: string, text: string) => path.join(tempFolder({ [name]: text }), name);

function sparseFile(name: string, megabytes: number): string {
  const file = fileOf(name, '');
  truncateSync(file, megabytes * 2 ** 20);
  return file;
}

/** One root, one override for each, and an account for every ten. */
function estate(roots: number): string {
  const indexes = Array.from({ length: roots }, (_, index) => index);
  const accounts = indexes.slice(0, roots / 10).map((n) => `  a${n}: { env: { AWS_PROFILE: p${n} } }\n`);
  const overrides = indexes.map(
    (n) =>
      `      - { match: app${n}, account: a${n % (roots / 10)}, team: t${n % 7}, schedule: "${n % 60} * * * *" }\n`,
  );
  return tempFolder({
    'driftline.yaml': `accounts:\n${accounts.join('')}sources:\n  - path: .\n    workspaces:\n${overrides.join('')}`,
    ...Object.fromEntries(indexes.map((n) => [`app${n}/main.tf`, 'provider "aws" {}'])),
  });
}

const below = [];
for (const size of [200, 2000]) {
  const explained = await cliCost(['explain', enlargedPlan('10', size), '--json']);
  assert.equal(JSON.parse(explained.stdout).status, 'drifted');
  below.push({ input: `a plan of ${size} resources`, ...explained.cost });
  const discovered = await cliCost(['discover', estate(size), '--json'], 2);
  assert.equal(JSON.parse(discovered.stdout).workspaces.filter(({ team }: any) => team).length, size);
  below.push({ input: `a configuration of ${size} overrides`, ...discovered.cost });
}
console.table(below);

const planOf = (changes: string) =>
  fileOf('plan.json', `{"format_version":"1.2","resource_changes":[${changes}]}`);
const aliases = Array.from({ length: 9 }, (_, n) => `x-${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]\n`);
const hostile: [input: string, args: string[], refusal: RegExp][] = [
  ['a plan of 2 GB', ['explain', sparseFile('plan.json', 2048)], /limit of 256 MB/],
  ['a plan 5 million levels deep', ['explain', planOf('['.repeat(5e6))], /more than 200 levels/],
  ['a plan of 15 million objects', ['explain', planOf(`${'{},'.repeat(15e6)}{}`)], /more than 10,000,000/],
  ['a plan of 2 million wrong entries', ['explain', planOf(`${'0,'.repeat(2e6)}0`)], /not a valid plan/],
  ['a configuration of 2 GB', ['discover', sparseFile('driftline.yaml', 2048)], /limit of 1 MB/],
  [
    'a configuration 50,000 levels deep',
    ['discover', fileOf('driftline.yaml', `a: ${'['.repeat(5e4)}`)],
    /more than 32 levels/,
  ],
  [
    'a configuration of 500,000 values',
    ['discover', fileOf('driftline.yaml', `ignore: [${'0,'.repeat(5e5)}]`)],
    /more than 100,000 values/,
  ],
  [
    'a billion aliases',
    ['discover', fileOf('driftline.yaml', `x-0: &a0 [x]\n${aliases.join('')}`)],
    /aliases/,
  ],
];
const past = [];
for (const [input, args, refusal] of hostile) {
  const { stderr, exitCode, cost } = await cliCost(args, 1, [`--max-old-space-size=${HEAP_MB}`]);
  assert.equal(exitCode, 1);
  assert.match(stderr, refusal);
  past.push({ [`refused with a heap of ${HEAP_MB} MB`]: input, ...cost });
}
console.table(past);
