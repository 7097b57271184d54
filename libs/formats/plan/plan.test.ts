import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '#analysis/analyse';
import { gateMarkdown } from '#gate/formats/markdown';
import { gate } from '#gate/gate';
import { GateResult } from '#contracts/gate';
import { UserError } from '#util/errors';
import { corpusCase } from '#test/corpus';
import { planJson } from '#test/plans';
import { parseJson } from '../json.ts';
import { leftOut, parsePlan } from './plan.ts';

const real = readFileSync(corpusCase('03b').file(), 'utf8');

test.each([
  ['', 'is empty'],
  ['{"version":4,"serial":3,"lineage":"x","resources":[]}', 'is a state file'],
  ['{"format_version":"1.0","values":{}}', 'is a state, as `show -json` prints'],
  ['{"@level":"info","@message":"Terraform 1.5.7"}\n{"@level":"info"}\n', 'is the event stream'],
  ['\nTerraform will perform the following actions:\n', 'is a text plan'],
  [`[command]terraform show -json\n${real}`, 'has other output before the JSON'],
  [real.slice(0, 5000), 'cut off'],
  ['[]', 'is JSON, but not a plan'],
  ['{"format_version":"1.2","resource_changes":[{"address":"a.b"}]}', 'resource_changes.0.type is missing'],
  ['['.repeat(100_000), 'is nested more than 200 levels'],
])('says what the wrong file %# is, and how to make the right one', (text, what) => {
  expect(() => parsePlan(text, 'x.json')).toThrow(what);
  expect(() => parsePlan(text, 'x.json')).toThrow(/^x\.json .*terraform show -json tfplan/);
});

test('refuses a format from the future', () => {
  expect(() => parsePlan('{"format_version":"2.0","planned_values":{}}')).toThrow('plan format 2.x');
});

test('reads format 0.1, whose state leaves modules and keys out of addresses', () => {
  const resource = { mode: 'managed', type: 'aws_vpc', name: 'a', index: 0, provider_name: 'aws' };
  const module = {
    address: 'module.m',
    resources: [{ ...resource, address: 'aws_vpc.a', values: { id: 'v' } }],
  };
  const change = { actions: ['delete', 'create'], before: { cidr_block: 'a' }, after: { cidr_block: 'b' } };
  const plan = parsePlan(
    JSON.stringify({
      format_version: '0.1',
      resource_changes: [{ ...resource, address: 'module.m.aws_vpc.a[0]', change }],
      prior_state: { values: { root_module: { child_modules: [module] } } },
    }),
  );
  expect(leftOut(plan)).toEqual([]);
  expect(analyse({ name: '', plan }).findings).toMatchObject([
    { cause: 'config-change', attributes: ['cidr_block'], nextApply: 'replaces' },
  ]);
});

test('tells apart numbers that a double would round to one', () => {
  const text = planJson([{ address: 'x_thing.a', state: { size: 111 }, cloud: { size: 222 } }])
    .replaceAll('111', '9007199254740993')
    .replaceAll('222', '9007199254740992');
  expect(analyse({ name: '', plan: parsePlan(text) }).findings[0]?.diff).toMatchObject([
    { before: '9007199254740993', after: 9007199254740992 },
  ]);
});

test('parses any JSON as JSON.parse does', () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      expect(parseJson(text)).toEqual(JSON.parse(text));
    }),
    { numRuns: 500 },
  );
});

test('a plan cut off anywhere is an error that quotes none of it', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: real.trim().length - 1 }), (length) => {
      expect(() => parsePlan(real.slice(0, length))).toThrow(
        /^The plan is JSON that is (damaged or )?cut off\. Make/,
      );
    }),
  );
});

function places(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[value, key] as [any, string], ...places(inner)]);
}

test.each(['03b', '04c', '07', '08', '11'])(
  'plan %s with values swapped at random gives a result or a clear error',
  (number) => {
    const text = readFileSync(corpusCase(number).file(), 'utf8');
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(undefined, '__proto__', 'constructor', true, null),
    );
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(), odd), { minLength: 1, maxLength: 12 }), (edits) => {
        const document = JSON.parse(text);
        const all = places(document);
        for (const [at, value] of edits) {
          const [holder, key] = all[at % all.length]!;
          holder[key] = value;
        }
        try {
          const input = { name: '', plan: parsePlan(JSON.stringify(document)) };
          gateMarkdown(GateResult.parse(gate(input, { now: new Date() })));
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
        }
      }),
      { numRuns: process.env.DRIFTLINE_FULL_SIZE ? 5000 : 60 },
    );
  },
);

test('leaves out the one value that it is told not to read', () => {
  const text = '{"a":{"b":{"c":1}},"b":{"x":["}",12345678901234567890]},"c":12345678901234567891}';
  expect(parseJson(text, 'b')).toEqual({ a: { b: { c: 1 } }, b: {}, c: '12345678901234567891' });
  expect(() => parseJson(text.slice(0, 30), 'b')).toThrow(SyntaxError);
});

test('a template in JSON code is no constant', () => {
  const expressions = {
    size: { constant_value: '${var.size}', references: ['var.size'] },
    zone: { constant_value: 'a' },
  };
  const configuration = { root_module: { resources: [{ address: 'vm.a', expressions }] } };
  const { blocks } = parsePlan(JSON.stringify({ format_version: '1.2', planned_values: {}, configuration }));
  expect(blocks.get('vm.a')?.expressions).toEqual({
    size: { references: ['var.size'] },
    zone: { constant_value: 'a' },
  });
});
