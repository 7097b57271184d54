import { expect, test } from 'vitest';
import { duration, relativeTime, someOf } from './format.ts';

test.each([
  [250, '250ms'],
  [59_999, '59s'],
  [3_600_000, '1h'],
  [3_659_000, '1h'],
  [12_000_000, '3h 20m'],
  [400 * 86_400_000 + 7_200_000, '400d 2h'],
])('%i ms is %s', (ms, text) => {
  expect(duration(ms)).toBe(text);
});

test('tells the past from the future', () => {
  expect([-7_200_000, -5000, 5000, 120_000].map((at) => relativeTime(at, 0))).toEqual([
    '2h ago',
    'just now',
    'any moment',
    'in 2m',
  ]);
});

test('a snooze of seven days reads as seven', () => {
  expect(relativeTime(7 * 86_400_000 - 90_000, 0)).toBe('in 7d');
});

test('counts the names that it leaves out, those the API cut too', () => {
  expect(someOf(['a', 'b', 'c', 'd'], 1500)).toBe('a, b, c and 1,497 more');
});
