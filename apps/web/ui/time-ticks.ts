const MINUTE_MS = 60_000;
const DAY_MINUTES = 1440;
const MOST_TICKS = 8;
const STEPS_MINUTES = [
  1,
  2,
  5,
  10,
  15,
  30,
  60,
  120,
  180,
  360,
  720,
  ...[1, 2, 7, 14, 30, 60].map((days) => days * DAY_MINUTES),
];

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

/** Round local times between two moments, and how to write them. */
export function timeTicks(from: number, to: number): { ticks: number[]; format: (at: number) => string } {
  const least = (to - from) / MINUTE_MS / MOST_TICKS;
  const step =
    STEPS_MINUTES.find((minutes) => minutes >= least) ?? Math.ceil(least / DAY_MINUTES) * DAY_MINUTES;
  const ticks: number[] = [];
  // Counted on the wall clock from midnight, so that a clock change does not move them off the hour.
  for (let minutes = 0, at = 0; at <= to; minutes += step) {
    at = new Date(from).setHours(0, minutes, 0, 0);
    if (at >= from && at <= to && !ticks.includes(at)) ticks.push(at);
  }
  // The first minute of a new fleet may hold no round time.
  if (ticks.length === 0) ticks.push(from);
  return { ticks, format: (at) => (new Date(at).setHours(0, 0, 0, 0) === at ? DAY : CLOCK).format(at) };
}
