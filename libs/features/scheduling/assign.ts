export interface WorkerCapacity {
  id: string;
  cache: string;
  /** Null where it serves every account. */
  accounts: string[] | null;
  slots: number;
}

/**
 * `engine` and `background` tasks share the limits, and the second get half of them at most, so that canaries and
 * workspaces that keep failing cannot hold up the rest. `light` tasks start no engine. They have the same limits
 * again for themselves, so that a lock is read while long scans run. So have `source` tasks, which fetch a repository.
 */
export const LANES = ['engine', 'background', 'light', 'source'] as const;
export type Lane = (typeof LANES)[number];

/** For each worker, in place of its slots and the fleet's limit, so that a few slow repositories hold up no other. */
const SOURCES_AT_ONCE = 16;

export function startsEngine({ lane }: { lane: Lane }): boolean {
  return lane === 'engine' || lane === 'background';
}

/** From this many losses on, a task may be what kills its worker, so a worker gets only one such at a time. */
export const SUSPECT_LOSSES = 2;

interface Load {
  key: string;
  /** Empty for no account. */
  account: string;
  lane: Lane;
  losses: number;
}

export interface Candidate extends Load {
  warmCache: string | null;
}

export interface Running extends Load {
  workerId: string;
}

export interface Limits {
  fleet: number;
  /** Accounts that are absent have no limit. */
  accounts: ReadonlyMap<string, number>;
}

export function serves(worker: Pick<WorkerCapacity, 'accounts'>, account: string | null): boolean {
  return worker.accounts === null || worker.accounts.includes(account ?? '');
}

function hasRoom(running: Running[], limit: number, task: Load): boolean {
  const taken = running.filter((other) =>
    startsEngine(task) ? startsEngine(other) : other.lane === task.lane,
  );
  const inBackground = taken.filter((task) => task.lane === 'background');
  return (
    taken.length < limit &&
    (task.lane !== 'background' || inBackground.length < Math.max(1, Math.floor(limit / 2)))
  );
}

export function withinLimits(running: Running[], limits: Limits, task: Load): boolean {
  const inAccount = running.filter(({ account }) => account === task.account);
  return (
    running.every(({ key }) => key !== task.key) &&
    (task.lane === 'source' || hasRoom(running, limits.fleet, task)) &&
    hasRoom(inAccount, limits.accounts.get(task.account) ?? Infinity, task)
  );
}

function isSuspect({ losses }: Load): boolean {
  return losses >= SUSPECT_LOSSES;
}

/** A source is read to one worker's disk, and its task's key starts with that worker's id. */
function canTake(worker: WorkerCapacity, taken: Running[], task: Load): boolean {
  if (isSuspect(task) && taken.some(isSuspect)) return false;
  return task.lane === 'source'
    ? task.key.startsWith(`${worker.id} `) && hasRoom(taken, worker.slots && SOURCES_AT_ONCE, task)
    : serves(worker, task.account) && hasRoom(taken, worker.slots, task);
}

/** Gives candidates, which come most urgent first, to workers: the warm one if it is free, else the least busy. */
export function assign<Task extends Candidate>(
  candidates: Task[],
  workers: WorkerCapacity[],
  alreadyRunning: Running[],
  limits: Limits,
): (Task & Running)[] {
  const running = [...alreadyRunning];
  const assigned: (Task & Running)[] = [];
  for (const task of candidates) {
    if (!withinLimits(running, limits, task)) continue;
    const free = workers
      .map((worker) => ({ ...worker, taken: running.filter(({ workerId }) => workerId === worker.id) }))
      .filter((worker) => canTake(worker, worker.taken, task))
      .toSorted((a, b) => a.taken.length / a.slots - b.taken.length / b.slots);
    const worker = free.find(({ cache }) => cache === task.warmCache) ?? free[0];
    if (!worker) continue;
    const assignment = { ...task, workerId: worker.id };
    running.push(assignment);
    assigned.push(assignment);
  }
  return assigned;
}
