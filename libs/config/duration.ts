import parseDuration from 'parse-duration';
import { z } from 'zod';

const DURATION = /^(\d+(\.\d+)?\s*(ms|s|m|h|d|w)\s*)+$/;

/** Milliseconds, or null where the text is no duration. */
export function durationMs(text: string): number | null {
  return DURATION.test(text) ? parseDuration(text) : null;
}

/** Written as `15m` or `1h30m`, read as milliseconds. */
export const Duration = z
  .string()
  .regex(DURATION, 'expected a duration such as 30s, 15m, 2h or 7d')
  .transform((text) => parseDuration(text) ?? 0);
