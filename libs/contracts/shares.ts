// Percentages, for pages and reports alike. The dashboard bundles this file, so of ours it imports only types.
import { sum, sumBy } from 'es-toolkit';
import type { ObjectCounts } from './inventory.ts';

/** Whole percentages that add up to 100: those that lose most by rounding down get the points left over. */
export function percentages(parts: number[]): string[] {
  const whole = sum(parts);
  const exact = parts.map((part) => (whole === 0 ? 0 : (part * 100) / whole));
  const left = whole === 0 ? 0 : 100 - sumBy(exact, Math.floor);
  // Only all is 100%.
  const claim = (index: number): number => ((exact[index] ?? 0) > 99 ? 0 : (exact[index] ?? 0) % 1);
  const raised = [...parts.keys()].toSorted((a, b) => claim(b) - claim(a)).slice(0, left);
  return exact.map((share, index) => `${Math.floor(share) + Number(raised.includes(index))}%`);
}

/** As a legend of all the parts gives it. */
export function shareOfFirst(parts: number[]): string {
  return (sum(parts) > 0 && percentages(parts)[0]) || '–';
}

/** What is expected to be in no state counts neither for nor against. */
export const IN_SHARE = ['managed', 'unmanaged', 'unknown'] as const;

export function managedShare(counts: ObjectCounts): string {
  return shareOfFirst(IN_SHARE.map((status) => counts[status]));
}
