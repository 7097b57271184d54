import { z } from 'zod';
import { durationMs } from '#config/duration';
import type { Config } from '#config/schema';
import { announce } from '#db/live';
import type { JobContext } from '#features/scheduling/context.job';
import { endLease } from '#features/scheduling/leases.store';
import { PRIORITY, type NewTask, type TaskKind } from '#features/scheduling/kind.task';
import { inCommand, type CommandContext } from '#features/scheduling/run-task.job';
import { requestTasks } from '#features/scheduling/tasks.store';
import { groupBy, unique } from '#util/collections';
import { sha256 } from '#util/digest';
import { MINUTE } from '#util/time';
import type { Narrowing } from './list.job.ts';
import type { Scope } from './objects.ts';
import { retireLists, runInventory, type InventoryRequest } from './run.job.ts';
import { askedAt, dueAccounts, scheduleNext, typesTouchedByApplies } from './schedule.store.ts';
import { FleetStates } from './states.job.ts';
import { forgetDaysBefore, knownLists, newestList } from './store.ts';

const RETRY_AFTER_MS = 10 * MINUTE;
const RETRIES = 2;
const PASSING_FAULTS = ['throttled', 'cloud-unreachable', 'provider-crashed', 'provider-unavailable'];

const Data = z.object({
  cloudAccount: z.string().optional(),
  region: z.string().optional(),
  types: z.array(z.string()).optional(),
}) satisfies z.ZodType<Narrowing>;

const digestOf = ({ inventory }: Config): string => sha256(JSON.stringify(inventory));

/** A task that lists what the workspaces of an account of `driftline.yaml` use, or only the part that `data` names. */
export function inventoryRequest(
  account: string | null,
  data: Narrowing = {},
  priority = PRIORITY.routine,
): NewTask {
  return {
    kind: 'inventory',
    key: `inventory:${account ?? ''}`,
    account,
    lane: 'background',
    priority,
    data,
  };
}

const isWhole = ({ cloudAccount, region, types }: Narrowing): boolean => !(cloudAccount ?? region ?? types);

function merged(requests: Narrowing[]): Narrowing[] {
  if (requests.some(isWhole)) return [{}];
  return [...groupBy(requests, ({ cloudAccount, region }) => `${cloudAccount} ${region}`).values()].map(
    (alike) => ({
      ...alike[0],
      types: alike.every(({ types }) => types) ? unique(alike.flatMap(({ types = [] }) => types)) : undefined,
    }),
  );
}

async function dueTasks({ db, config }: JobContext): Promise<NewTask[]> {
  if (!config.inventory.enabled) return [];
  // The first scans of an account come first, and fill the index.
  const delay =
    durationMs(process.env.DRIFTLINE_INVENTORY_DELAY ?? '') ?? Math.min(config.inventory.every, MINUTE);
  const whole = await dueAccounts(db, digestOf(config), new Date(Date.now() + delay));
  const parts = (await typesTouchedByApplies(db)).filter(({ account }) => !whole.includes(account));
  return [
    ...whole.map((account) => inventoryRequest(account)),
    ...parts.map(({ account, ...data }) => inventoryRequest(account, data)),
  ];
}

export const inventoryTask: TaskKind<Narrowing> = {
  name: 'inventory',
  data: Data,
  due: dueTasks,
  async run(context, lease) {
    const { db, config } = context;
    const { account, attempt } = lease;
    const dueAt = new Date(Date.now() + config.inventory.every);
    const workspaceIds = [...context.workspaces.values()]
      .filter((one) => (one.account ?? '') === account)
      .map(({ id }) => id);
    const since = lease.requests.some(isWhole)
      ? ((await askedAt(db, lease.token, digestOf(config))) ??
        new Date(Date.now() - config.inventory.every / 2))
      : undefined;
    await announce(db, 'inventory');
    const again: NewTask[] = [];
    for (const request of merged(lease.requests)) {
      const { failures, inDoubt } = await runInventory(context, { ...request, workspaceIds, lease, since });
      if (attempt < RETRIES && (inDoubt || failures.some((reason) => PASSING_FAULTS.includes(reason))))
        again.push({ ...inventoryRequest(account, request), attempt: attempt + 1, delayMs: RETRY_AFTER_MS });
    }
    await db.$transaction(async (transaction) => {
      if (!(await endLease(transaction, lease))) return;
      if (lease.requests.some(isWhole)) await scheduleNext(transaction, account, digestOf(config), dueAt);
      // A waiting task would keep the schedule from asking for a whole list.
      if (config.inventory.every > RETRY_AFTER_MS) await requestTasks(transaction, again);
      await announce(transaction, 'inventory');
    });
  },
  giveUp: (db, { config }, { account }) =>
    scheduleNext(db, account, digestOf(config), new Date(Date.now() + config.inventory.every)),
};

export interface CommandRequest extends Pick<InventoryRequest, 'workspaceIds' | 'doubt' | 'onProgress'> {
  /** Called when the turn of an account of `driftline.yaml` has come. */
  onStart: (account: string) => void;
}

/** Lists in this process, with a lease for each account. `unreadable` has the ids of the workspaces whose states were not read. */
export async function listInCommand(
  context: CommandContext,
  request: CommandRequest,
): Promise<{ scopes: Scope[]; unreadable: string[] }> {
  const since = new Date();
  const fleet = await FleetStates.open(context);
  await fleet.read([...context.workspaces.keys()]);
  const byAccount = groupBy(request.workspaceIds, (id) => context.workspaces.get(id)?.account ?? '');
  const outcomes = await inCommand(context, [...byAccount], ([account, workspaceIds], runHere) =>
    runHere(
      {
        name: inventoryTask.name,
        data: Data,
        run(_, lease) {
          request.onStart(account);
          return runInventory(context, { ...request, workspaceIds, fleet, lease, since });
        },
      },
      inventoryRequest(account),
    ),
  );
  await announce(context.db, 'inventory');
  return { scopes: outcomes.flatMap(({ scopes }) => scopes), unreadable: [...fleet.unreadable.keys()] };
}

/** Forgets accounts and regions that no state has used for a week, and old history. */
export async function pruneInventory(context: JobContext): Promise<void> {
  const { db, config } = context;
  await forgetDaysBefore(db, new Date(Date.now() - config.retention.history));
  if (!config.inventory.enabled) return;
  const unusedMs = Math.max(7 * 24 * 60 * MINUTE, 3 * config.inventory.every);
  // Measured from the newest list, so that a daemon which was stopped for a week forgets nothing.
  const newest = await newestList(db);
  if (newest)
    await retireLists(
      context,
      await knownLists(db, { triedAt: { lt: new Date(newest.getTime() - unusedMs) } }),
    );
}
