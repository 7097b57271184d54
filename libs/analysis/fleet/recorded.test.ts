// Real plans, taken through the applies that would follow them.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Finding } from '#contracts/finding';
import { parsePlan, type Plan } from '#formats/plan/plan';
import { parseSchemas } from '#formats/schema/document';
import { readCode } from '#sources/code';
import { casesOf } from '#test/corpus';
import { judgedAlone } from '#test/judged-alone';
import { Recording } from '#test/other-providers';
import type { AnalysisInput } from '../context.ts';
import { inventoryOf } from '../objects.ts';
import { analyseScan } from './analyse-scan.ts';

/** Each plan's addresses to act on, as scans in a row find them with the state written in between. */
function scanAll(input: AnalysisInput, plans: Plan[]): string[][] {
  let history: AnalysisInput['history'];
  return plans.map((plan) => {
    const { result, learned } = analyseScan({ ...input, plan, history, baseCode: null, salt: 'salt' });
    const { seen } = learned;
    const since = { inputsChanged: false, stateChanged: true };
    history = {
      openFindings: result.findings,
      inventory: inventoryOf(plan),
      providers: input.providers ?? {},
      seen,
      ...since,
    };
    const acting = judgedAlone(result.findings, seen.entries).filter((one: Finding) => one.actionable);
    return [...new Set(acting.map(({ address }) => address))].toSorted();
  });
}

/** After a refresh-only apply. */
const absorbed = (plan: Plan): Plan => ({ ...plan, drift: [] });

test.each(Recording.some().map((one) => [one.name, one] as const))(
  'changes to %s stay open, and noise stays quiet',
  (_, recording) => {
    const [untouched, changed] = ['untouched.json', 'plan.json'].map((file) =>
      parsePlan(readFileSync(recording.file(file), 'utf8')),
    ) as [Plan, Plan];
    const schemas = parseSchemas(readFileSync(recording.file('schema.json'), 'utf8'), '', [
      ...changed.state,
      ...changed.drift,
    ]);
    const input = { name: '', plan: changed, schemas, code: readCode(recording.file('')) };
    const [before, seen, later, muchLater] = scanAll(input, [
      untouched,
      changed,
      absorbed(changed),
      absorbed(changed),
    ]);
    expect(before).toEqual([]);
    expect(later).toEqual(seen);
    expect(muchLater).toEqual(seen);
    expect(scanAll(input, [untouched, absorbed(changed)])[1]).toEqual(seen);
  },
);

const cases = [...casesOf('corpus'), ...casesOf('more-types')];

test.each(
  cases.filter(({ name }) => /untouched|clean-after/.test(name)).map((one) => [one.name, one] as const),
)('%s has nothing more to act on at a first scan, or after an apply', (_, one) => {
  const input = one.withCode();
  const faults = Object.keys(one.labels.emulator_faults ?? {});
  for (const found of scanAll(input, [input.plan, absorbed(input.plan)]))
    expect(found.filter((address) => !faults.includes(address))).toEqual([]);
});

test.each(
  cases.filter(({ name }) => /(?<!and)-edited$|opened$/.test(name)).map((one) => [one.name, one] as const),
)('the edits of %s are found, and stay open after an apply that repairs none', (_, one) => {
  const input = one.withCode();
  const real = one.labels.truth.filter(({ cause, real = true }) => real && cause === 'out-of-band-change');
  const [first, later] = scanAll(input, [input.plan, absorbed(input.plan)]);
  expect(first).toEqual(expect.arrayContaining(real.map(({ address }) => address)));
  expect(later).toEqual(first);
});
