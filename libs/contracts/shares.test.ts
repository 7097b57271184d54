import { expect, test } from 'vitest';
import { managedShare, percentages } from './shares.ts';

test.each([
  [[1, 1, 1], '34% 33% 33%'],
  [[4999, 1, 0], '99% 1% 0%'],
  [[5000, 0], '100% 0%'],
  [[0, 0], '0% 0%'],
])('shares of %j add up, and only all is 100%', (parts, shares) => {
  expect(percentages(parts).join(' ')).toBe(shares);
});

test('the managed share is the figure that its legend gives', () => {
  const counts = { managed: 71, unmanaged: 4, unknown: 0, expected: 30 };
  expect([managedShare(counts), percentages([71, 4])[0]]).toEqual(['95%', '95%']);
  expect(managedShare({ ...counts, managed: 0, unmanaged: 0 })).toBe('–');
});
