import { severityRank } from '#contracts/finding';
import type { HeldLock, LockReading, LockState } from '#contracts/lock';
import type { StateHeader } from '#contracts/state';
import { stateMark as markOf } from '#features/anomalies/state';
import { evidenceOn, heldSince, isStale, severityOf } from './staleness.ts';

/** Longer than this after a lock's last reading, there was time for another that was never seen. */
const WATCH_GAP_MS = 90_000;

const NOT_A_CAUSE = 'A lock can stop an apply but changes no plan, so it is not the cause of any finding.';

export interface Episode extends Pick<HeldLock, 'who' | 'operation' | 'engineVersion' | 'releasable'> {
  lockId: string;
  evidence: string[];
  severityRank: number;
  since: Date;
  firstSeenAt: Date;
  lastSeenAt: Date;
  stateWrittenAt: Date | null;
  staleAt: Date | null;
}

/** One look at a workspace's backend. */
export interface Observation {
  /** When the read began. */
  at: Date;
  reading: LockReading;
  /** Null where the state is missing or could not be read. */
  header: StateHeader | null;
}

export interface Known {
  open: Episode | null;
  stateMark: string | null;
  usualDurationsMs: number[];
}

export interface Step {
  state: LockState;
  stateMark: string | null;
  /** The open episode is over. `episode`, if there is one, is then another lock. */
  ended: boolean;
  episode: Episode | null;
  becameStale: boolean;
  /** Who wrote the state, if it has moved and the locks that were seen leave no doubt. */
  writer: string | null;
}

/** What one observation makes of what was known. */
export function advance(known: Known, observation: Observation, staleAfterMs: number): Step {
  const { reading, header } = observation;
  const stateMark = header ? markOf(header) : known.stateMark;
  const moved = known.stateMark !== null && stateMark !== known.stateMark;
  const lock = reading.state === 'held' ? reading.lock : null;
  const continued = lock && known.open?.lockId === lock.id ? known.open : null;
  const episode = lock && episodeOf(lock, continued, { ...known, ...observation, moved, staleAfterMs });
  return {
    state: episode?.staleAt ? 'stale' : reading.state,
    stateMark,
    // A lock that cannot be read may still be there.
    ended: known.open !== null && !continued && reading.state !== 'error',
    episode,
    becameStale: Boolean(episode?.staleAt && !continued?.staleAt),
    writer: moved ? writerOf(known.open, episode, observation) : null,
  };
}

function episodeOf(
  lock: HeldLock,
  before: Episode | null,
  {
    at,
    header,
    moved,
    usualDurationsMs,
    staleAfterMs,
  }: Known & Observation & { moved: boolean; staleAfterMs: number },
): Episode {
  const firstSeenAt = before?.firstSeenAt ?? at;
  const since = heldSince(lock, firstSeenAt);
  const writtenAt = header?.writtenAt ? new Date(header.writtenAt) : null;
  let stateWrittenAt = before?.stateWrittenAt ?? null;
  if (writtenAt && writtenAt > since) stateWrittenAt = writtenAt;
  else if (before && moved) stateWrittenAt = at;
  const staleAt = before?.staleAt ?? (isStale(since, at, staleAfterMs) ? at : null);
  const evidence = evidenceOn({
    lock,
    since,
    firstSeenAt,
    now: at,
    usualDurationsMs,
    header,
    stateWrittenAt,
  });
  return {
    lockId: lock.id,
    who: lock.who,
    operation: lock.operation,
    engineVersion: lock.engineVersion,
    releasable: lock.releasable,
    evidence: staleAt ? [...evidence, NOT_A_CAUSE] : evidence,
    severityRank: severityRank(severityOf(lock)),
    since,
    firstSeenAt,
    lastSeenAt: at,
    stateWrittenAt,
    staleAt,
  };
}

/** A plan writes nothing, and a write past a stale lock is someone going around it. */
function writerOf(before: Episode | null, now: Episode | null, { at, header }: Observation): string | null {
  const mayWrite = (episode: Episode | null): episode is Episode =>
    episode !== null && !episode.staleAt && episode.operation !== 'OperationTypePlan';
  if (mayWrite(now) && now.stateWrittenAt) return now.who;
  if (!mayWrite(before) || now?.lockId === before.lockId) return null;
  const writtenAt = new Date(header?.writtenAt ?? at);
  return writtenAt.getTime() - before.lastSeenAt.getTime() <= WATCH_GAP_MS ? before.who : null;
}
