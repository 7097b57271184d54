import { MINUTE, SECOND } from '#util/time';

/** An older event is dropped, and the schedule finds its change. */
export const LATE_MS = 60 * MINUTE;
/** Events that come within this of each other make one scan, which waits no longer than the second figure. */
export const GATHER_MS = 200;
const LONGEST_GATHER_MS = 2 * SECOND;
/** So many changes within `STORM_WINDOW_MS`, over the whole fleet, are read together when they stop. */
export const STORM_CHANGES = 50;
export const STORM_WINDOW_MS = 10 * SECOND;
const LONGEST_STORM_MS = 2 * MINUTE;
/** A workspace that has had so many scans after events within `RECENT_MS` gets one a minute. */
const BUSY_SCANS = 20;
export const RECENT_MS = 15 * MINUTE;
/** Long enough for the lock watch to see the state that an apply wrote, and for that workspace to be read first. */
const AFTER_APPLY_MS = 90 * SECOND;
const LONGEST_APPLY_MS = 30 * MINUTE;
export const LOOK_AGAIN_MS = 5 * SECOND;

/**
 * Why a workspace is to be read.
 * - `object`: a call named some of its objects.
 * - `apply`: so did a call of Terraform's, or of one of Driftline's roles.
 * - `service`: a call named no known object, of a service that the workspace uses.
 * - `state`: an apply of its own has ended.
 */
export type ChangeKind = 'object' | 'apply' | 'service' | 'state';

/** When a workspace's waiting changes of one kind were received. */
export interface Waiting {
  kind: ChangeKind;
  oldest: Date;
  newest: Date;
}

export interface Circumstances {
  now: Date;
  /** In a storm, when the `STORM_CHANGES`th newest change was received. */
  stormAt: Date | null;
  /** Whether any workspace of its account is locked, and so may be writing to this one's objects. */
  accountLocked: boolean;
  /** Its scans after events within `RECENT_MS`, newest first. */
  recent: { startedAt: Date; partial: boolean }[];
}

/** How long these changes should still wait for their scan; zero when they are due. */
export function waitFor({ kind, oldest, newest }: Waiting, circumstances: Circumstances): number {
  const { now, stormAt, accountLocked, recent } = circumstances;
  const left = (from: Date | undefined, ms: number): number =>
    // Never more than `ms`, should the clock have been set back.
    from ? Math.min(ms, from.getTime() + ms - now.getTime()) : 0;
  if (kind === 'state') return 0;
  const waits = [
    Math.min(left(newest, GATHER_MS), left(oldest, LONGEST_GATHER_MS)),
    stormAt ? Math.min(left(stormAt, STORM_WINDOW_MS), left(oldest, LONGEST_STORM_MS)) : 0,
    recent.length >= BUSY_SCANS ? left(recent[0]?.startedAt, MINUTE) : 0,
  ];
  if (kind === 'service') waits.push(left(recent.find(({ partial }) => !partial)?.startedAt, RECENT_MS));
  if (kind === 'apply') {
    const quiet = Math.max(left(newest, AFTER_APPLY_MS), accountLocked ? MINUTE : 0);
    waits.push(Math.min(quiet, left(oldest, LONGEST_APPLY_MS)));
  }
  return Math.max(0, ...waits);
}

/** A new object takes a moment to show in a list, and no type is listed more than once a minute. */
export function waitForList(lastListedAt: Date, now: Date): number {
  return Math.min(MINUTE, Math.max(LONGEST_GATHER_MS, lastListedAt.getTime() + MINUTE - now.getTime()));
}
