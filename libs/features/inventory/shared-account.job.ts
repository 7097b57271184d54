import { setTimeout as sleep } from 'node:timers/promises';
import type { JobContext } from '#features/scheduling/context.job';
import type { Lease } from '#features/scheduling/kind.task';
import { serves } from '#features/scheduling/assign';
import { liveWorkers } from '#features/scheduling/workers.store';
import { unique } from '#util/collections';
import { isListingBefore, listsSince, type RecentList } from './schedule.store.ts';
import type { FleetStates } from './states.job.ts';

const PAUSE_MS = 500;

export interface Turn {
  lease: Pick<Lease, 'token' | 'account'>;
  /** A list that began after this need not be made again. */
  since: Date;
}

/**
 * Several accounts of `driftline.yaml` can use one cloud account. This waits for those that began to list first,
 * and says which lists they have made.
 */
export async function listedByOthers(
  { db, signal }: JobContext,
  fleet: FleetStates,
  cloudAccount: string,
  { lease, since }: Turn,
): Promise<RecentList[]> {
  const users = unique(fleet.usersOf(cloudAccount).map(({ account }) => account ?? ''));
  const others = users.filter((name) => name !== lease.account);
  if (others.length === 0) return [];
  // Even where nothing can be shared: of two runs that overlap, the earlier one's lists would be dropped as old.
  while (await isListingBefore(db, others, lease.token)) await sleep(PAUSE_MS, undefined, { signal });
  // A worker that cannot read this account's states does not list what is attached to their objects.
  const isApart = (await liveWorkers(db)).some(
    (worker) => !serves(worker, lease.account) && others.some((name) => serves(worker, name)),
  );
  return isApart ? [] : listsSince(db, cloudAccount, since);
}
