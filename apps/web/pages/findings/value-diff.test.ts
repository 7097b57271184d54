import fc from 'fast-check';
import { expect, test } from 'vitest';
import { valueDiff } from './value-diff.ts';

const changed = (before: unknown, after: unknown) =>
  valueDiff(before, after).filter((hunk) => 'before' in hunk);

test('shows scalars whole, and tells a string from the value it spells', () => {
  expect(valueDiff('null', null)).toEqual([{ before: ['"null"'], after: ['null'] }]);
  expect(valueDiff('(sensitive)', '(sensitive)')).toEqual([
    { before: ['"(sensitive)"'], after: ['"(sensitive)"'] },
  ]);
});

test('finds the one changed line in a policy, whatever its layout and key order', () => {
  const before = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:Get*"]}]}';
  const after = JSON.stringify(
    { Statement: [{ Action: ['s3:*'], Effect: 'Allow' }], Version: '2012-10-17' },
    null,
    2,
  );
  expect(changed(before, after)).toEqual([
    { before: ['      Action = ["s3:Get*"]'], after: ['      Action = ["s3:*"]'] },
  ]);
});

test('shows the text itself when only the layout of a document differs', () => {
  expect(valueDiff('{"a":1}', '{ "a": 1 }')).toEqual([
    { before: ['"{\\"a\\":1}"'], after: ['"{ \\"a\\": 1 }"'] },
  ]);
});

test('keeps digits that a double would round', () => {
  const [hunk] = changed('{"id":9007199254740993,"a":1}', '{"id":9007199254740992,"a":2}');
  expect(hunk.before.join()).toContain('9007199254740993');
});

test('folds long stretches that did not change', () => {
  const lines = Array.from({ length: 50 }, (_, index) => `line ${index}`);
  const hunks = valueDiff(lines.join('\n'), lines.with(25, 'edited').join('\n'));
  expect(hunks.filter((hunk) => !('same' in hunk))).toEqual([
    { hidden: 22 },
    { before: ['line 25'], after: ['edited'] },
    { hidden: 21 },
  ]);
});

test('the hunks of two texts account for every line of each', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 2, maxLength: 40 });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const hunks: any[] = valueDiff(before.join('\n'), after.join('\n'));
      for (const [side, lines] of Object.entries({ before, after })) {
        const shown = hunks.flatMap((hunk) => hunk[side] ?? hunk.same ?? Array(hunk.hidden).fill(null));
        expect(shown.map((line, index) => line ?? lines[index])).toEqual(lines);
      }
    }),
  );
});
