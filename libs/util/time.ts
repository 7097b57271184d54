// In milliseconds.
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = [
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
] as const;

/** In the largest unit that counts at least two, such as `95 minutes` or `3 days`. */
export function spanInWords(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => milliseconds >= 2 * length) ?? [];
  if (unit) return `${Math.floor(milliseconds / size)} ${unit}s`;
  return milliseconds < MINUTE ? 'under a minute' : 'a minute';
}
