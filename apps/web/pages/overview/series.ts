import { sumBy } from 'es-toolkit';
import type { Tone } from '../../text/vocabulary.ts';
import type { Series } from '../../ui/chart.tsx';

const TONES: Tone[] = ['info', 'doubt', 'warning', 'success', 'caution', 'danger'];

/** A series for each of the largest keys, as many as there are colours, and one for all the rest. */
export function largestSeries(
  points: Partial<Record<string, number>>[],
  lookOf: (key: string) => Pick<Series, 'label' | 'to'>,
): Series[] {
  const counts = points.map((point) => new Map(Object.entries(point)));
  const totals = new Map<string, number>();
  for (const point of counts)
    for (const [key, value = 0] of point) totals.set(key, (totals.get(key) ?? 0) + value);
  const keys = [...totals].toSorted(([, a], [, b]) => b - a).map(([key]) => key);
  const sumOf = (some: string[]): number[] =>
    counts.map((point) => sumBy(some, (key) => point.get(key) ?? 0));
  const series = keys
    .slice(0, TONES.length)
    .map((key, index) => ({ ...lookOf(key), tone: TONES[index] ?? 'neutral', values: sumOf([key]) }));
  const rest = keys.slice(TONES.length);
  return rest.length > 0
    ? [...series, { label: `${rest.length} more`, tone: 'neutral', values: sumOf(rest) }]
    : series;
}
