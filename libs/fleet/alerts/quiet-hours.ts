import { DateTime } from 'luxon';
import type { QuietHours } from '#config/sections/notifications';
import { Severity, severityRank } from '#contracts/finding';

const SATURDAY = 6;

function isQuiet({ from, to, weekends, timezone }: QuietHours, defaultZone: string, now: Date): boolean {
  const local = DateTime.fromJSDate(now, { zone: timezone ?? defaultZone });
  if (weekends && local.weekday >= SATURDAY) return true;
  const minute = local.hour * 60 + local.minute;
  return from <= to ? minute >= from && minute < to : minute >= from || minute < to;
}

/** The severities that may be sent now. The others wait. */
export function audibleSeverities(quiet: QuietHours | undefined, defaultZone: string, now: Date): Severity[] {
  return Severity.options.slice(quiet && isQuiet(quiet, defaultZone, now) ? severityRank(quiet.below) : 0);
}
