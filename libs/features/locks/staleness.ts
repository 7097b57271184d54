import { median } from 'es-toolkit';
import type { Severity } from '#contracts/finding';
import type { HeldLock } from '#contracts/lock';
import type { StateHeader } from '#contracts/state';
import { spanInWords } from '#util/time';

/** A lock's time comes from its holder's clock, which may be this far from ours. */
const CLOCK_ALLOWANCE_MS = 5 * 60_000;

/** A holder's clock that runs ahead must not keep its lock young. */
export function heldSince({ createdAt }: HeldLock, firstSeenAt: Date): Date {
  return createdAt && new Date(createdAt) < firstSeenAt ? new Date(createdAt) : firstSeenAt;
}

export function isStale(since: Date, now: Date, staleAfterMs: number): boolean {
  return now.getTime() - since.getTime() > staleAfterMs + CLOCK_ALLOWANCE_MS;
}

/** How much a lock matters once it is stale. */
export function severityOf({ benign, holderAlive }: HeldLock): Severity {
  if (benign) return 'low';
  return holderAlive === false ? 'high' : 'medium';
}

export interface Circumstances {
  lock: HeldLock;
  since: Date;
  firstSeenAt: Date;
  now: Date;
  /** How long this workspace's earlier locks were seen to last, leaving out the stale ones. */
  usualDurationsMs: number[];
  /** Null where it could not be read. */
  header: StateHeader | null;
  stateWrittenAt: Date | null;
}

/** Locks have no heartbeat, so age alone does not prove a holder dead. This is what else is known. */
export function evidenceOn(circumstances: Circumstances): string[] {
  const { lock, since, now } = circumstances;
  const age = spanInWords(now.getTime() - since.getTime());
  return [
    lock.createdAt
      ? `Held for ${age}.`
      : `First seen ${age} ago. The backend does not record when it was taken.`,
    ...lock.facts,
    usualLength(circumstances.usualDurationsMs),
    stateMovement(circumstances),
  ];
}

function usualLength(durationsMs: number[]): string {
  if (durationsMs.length === 0) return 'No earlier lock was seen here, so its usual length is not known.';
  const longest = spanInWords(Math.max(...durationsMs));
  if (durationsMs.length === 1) return `The one ordinary lock seen here lasted ${longest}.`;
  return `Locks here usually last ${spanInWords(median(durationsMs))}, and the longest of the last ${durationsMs.length} took ${longest}.`;
}

function stateMovement({ lock, header, stateWrittenAt, firstSeenAt, now }: Circumstances): string {
  if (stateWrittenAt) {
    const ago = spanInWords(now.getTime() - stateWrittenAt.getTime());
    const by = header?.writtenBy ? ` by ${header.writtenBy}` : '';
    return `State has moved since it was taken, and was last written ${ago} ago${by}.`;
  }
  if (!header) return 'There is no readable state to tell whether it has moved.';
  if (header.writtenAt && lock.createdAt) return 'State has not moved since it was taken.';
  return `State has not moved since the lock was first seen, ${spanInWords(now.getTime() - firstSeenAt.getTime())} ago.`;
}
