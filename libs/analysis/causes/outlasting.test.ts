import { expect, test } from 'vitest';
import { replacedFor, type Sketch } from '#test/plans';
import { watched, type Since } from '#test/watched';

const applied = { applied: true };
const deployed = { applied: true, merged: true };
const pool = (plan: object = {}, state: object = {}): Sketch => ({
  address: 'acme_pool.a',
  state: { id: 'a', flow: 'old', size: 1, ...state },
  plan: { flow: 'new', ...plan },
  sets: { flow: [], size: [] },
});
const other = (name: string, cloud?: Sketch['cloud']): Sketch => ({
  address: 'acme_team.b',
  state: { id: 'b', name },
  ...(cloud && { cloud }),
});
const unmade: Sketch = { address: 'acme_queue.c', plan: { name: 'c' } };
const toMake: Sketch = {
  address: 'acme_pool.a',
  plan: { flow: 'new', size: 1 },
  sets: { flow: [], size: [] },
};
const replaced = (id: string): Sketch => ({ ...pool({}, { id }), ...replacedFor('flow') });

test.each<[string, [Sketch[], Since, string | null][]]>([
  [
    'a change that two applies leave is perpetual, until the code asks for another',
    [
      [[pool()], {}, null],
      [[pool()], applied, 'survived-apply'],
      [[pool()], {}, 'survived-apply'],
      [[pool()], deployed, 'perpetual'],
      [[pool()], { merged: true }, 'perpetual'],
      [[pool({ flow: 'newer' })], { merged: true }, null],
    ],
  ],
  [
    'new code beside a perpetual change is unapplied code',
    [
      [[pool()], {}, null],
      [[pool()], applied, 'survived-apply'],
      [[pool()], applied, 'perpetual'],
      [[pool({ size: 2 })], { merged: true }, null],
      [[pool({}, { size: 2 })], applied, 'survived-apply'],
    ],
  ],
  [
    'a change that is planned as soon as its object is made is no change by hand',
    [
      [[other('b'), toMake], {}, null],
      [[other('b'), pool()], applied, 'survived-apply'],
      [[other('b'), pool()], applied, 'perpetual'],
    ],
  ],
  [
    'a replacement is perpetual once it was made, and never before',
    [
      [[replaced('a')], {}, null],
      [[replaced('a')], applied, null],
      [[replaced('a')], applied, null],
      [[replaced('b')], applied, 'perpetual'],
    ],
  ],
  [
    'refresh-only applies do not count',
    [
      [[pool(), other('b', { name: 'c' })], {}, null],
      [[pool(), other('c')], applied, null],
      [[pool(), other('d')], applied, null],
    ],
  ],
  [
    'applies that leave something to create do not count',
    [
      [[pool(), unmade], {}, null],
      [[pool(), unmade], applied, null],
      [[pool(), unmade], deployed, null],
    ],
  ],
])('%s', (_, steps) => {
  const scan = watched();
  const found = steps.map(([sketches, since]) =>
    scan(sketches, since)
      .findings.filter(({ address }) => address === 'acme_pool.a')
      .map(({ cause, pattern }) => [cause, pattern]),
  );
  expect(found).toEqual(steps.map(([, , pattern]) => [['config-change', pattern]]));
});
