import fc from 'fast-check';
import { expect, test } from 'vitest';
import { largestSeries } from './series.ts';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

test('the series add up to each point, and no two share a colour', () => {
  const name = fc.oneof(fc.string({ maxLength: 1 }), fc.constant('constructor'));
  fc.assert(
    fc.property(fc.array(fc.dictionary(name, fc.nat(1000))), (points) => {
      const series = largestSeries(points, (label) => ({ label }));
      expect(points.map((_, at) => sum(series.map(({ values }) => values[at])))).toEqual(
        points.map((point) => sum(Object.values(point))),
      );
      expect(new Set(series.map(({ tone }) => tone)).size).toBe(series.length);
    }),
  );
});
