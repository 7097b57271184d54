import { CronExpressionParser } from 'cron-parser';
import { sha256 } from '#util/digest';
import { HOUR } from '#util/time';

/** Leaves room for a scan to start before its next turn comes. */
const SHARE_OF_INTERVAL = 0.9;

export type Repeat = { every: number } | { pattern: string; tz: string };

export function turnAfter(repeat: Repeat, time: Date): number {
  if ('every' in repeat) return time.getTime() + repeat.every;
  return CronExpressionParser.parse(repeat.pattern, { tz: repeat.tz, currentDate: time }).next().getTime();
}

/** A cron time is often chosen for its hour, so it is spread over an hour at most. */
function intervalAfter(repeat: Repeat, turn: Date): number {
  return 'every' in repeat ? repeat.every : Math.min(turnAfter(repeat, turn) - turn.getTime(), HOUR);
}

/** When a workspace is scanned in the turn that begins at `turn`. Each keeps its own place in the interval. */
export function spreadOverInterval(workspaceId: string, repeat: Repeat, turn: Date): Date {
  const place = Number.parseInt(sha256(workspaceId).slice(0, 8), 16) / 2 ** 32;
  return new Date(turn.getTime() + Math.floor(place * SHARE_OF_INTERVAL * intervalAfter(repeat, turn)));
}

/** The `at` of a scheduled scan, and the time `from` which another scan can stand in for it. In milliseconds. */
export function slotInTurn(workspaceId: string, repeat: Repeat, turn: Date): { at: number; from: number } {
  const at = spreadOverInterval(workspaceId, repeat, turn).getTime();
  return { at, from: at - (1 - SHARE_OF_INTERVAL) * intervalAfter(repeat, turn) };
}
