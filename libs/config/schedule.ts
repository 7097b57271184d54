import { CronExpressionParser } from 'cron-parser';
import { z } from 'zod';
import { messageOf, tryOr } from '#util/errors';
import { didYouMean } from '#util/suggestion';
import { durationMs } from './duration.ts';

const SHORTEST_INTERVAL_MS = 1000;

function scheduleMistake(text: string): string | null {
  const interval = durationMs(text);
  if (interval !== null) return interval < SHORTEST_INTERVAL_MS ? 'the shortest interval is 1s' : null;
  const advice = 'Write cron with five fields, such as "0 * * * *", or a duration such as 15m';
  // The parser pads a short expression with wildcards, which would read "15" as a schedule.
  if (!text.startsWith('@') && text.trim().split(/\s+/).length < 5)
    return `"${text}" is no schedule. ${advice}`;
  try {
    CronExpressionParser.parse(text).next();
    return null;
  } catch (error) {
    return `"${text}" is no schedule (${messageOf(error)}). ${advice}`;
  }
}

/** Cron, or a duration. It stays text. */
export const Schedule = z.string().superRefine((text, context) => {
  const message = scheduleMistake(text);
  if (message) context.addIssue({ code: 'custom', message });
});

function isTimeZone(name: string): boolean {
  // Intl takes tens of milliseconds to start, which the default need not pay.
  return tryOr(() => name === 'UTC' || Boolean(new Intl.DateTimeFormat('en', { timeZone: name })), false);
}

export const TimeZone = z.string().refine(isTimeZone, {
  error: ({ input }) => {
    const zones = Intl.supportedValuesOf('timeZone');
    const byCity = zones.find((zone) => zone.toLowerCase().endsWith(`/${String(input).toLowerCase()}`));
    const advice = didYouMean(byCity ?? String(input), zones) ?? 'Use a name such as UTC or Europe/Berlin';
    return `"${String(input)}" is no time zone. ${advice}`;
  },
});
