import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { JobContext } from './context.job.ts';
import { endLease, moveLease, takeLease } from './leases.store.ts';
import { MOST_LOSSES } from './retry.ts';
import type { Lease, NewTask, TaskKind } from './kind.task.ts';
import { newWorker, scanSlots } from './worker-identity.job.ts';
import { holdPresence, saveWorker } from './workers.store.ts';

const BUSY_PAUSE_MS = 250;
const HEARTBEAT_MS = 30_000;

export function withData<Data>(kind: TaskKind<Data>, lease: Lease): Lease<Data> {
  return { ...lease, requests: kind.data.array().parse(lease.requests) };
}

/** Runs a leased task, or gives it up, and ends its lease. */
export async function runTask<Data>(
  context: JobContext,
  kind: TaskKind<Data>,
  lease: Lease<Data>,
): Promise<void> {
  if (lease.losses < MOST_LOSSES) {
    await kind.run(context, lease);
    await endLease(context.db, lease);
    return;
  }
  context.log.error({ task: lease.kind, key: lease.key }, 'A task was given up after three tries');
  await context.db.$transaction(async (db) => {
    if (await endLease(db, lease)) await kind.giveUp?.(db, context, lease);
  });
}

/** For a task whose work reaches several accounts: runs one piece at a time, each within its own account's limit. */
export function acrossAccounts(
  { db, config, signal }: JobContext,
  { token }: Lease,
): <Value>(account: string | null, work: () => Promise<Value>) => Promise<Value> {
  const slot = pLimit(1);
  return (account, work) =>
    slot(async () => {
      while (!(await moveLease(db, config, token, account ?? '')))
        await sleep(BUSY_PAUSE_MS, undefined, { signal });
      return work();
    });
}

/** A command's context, which can hold leases of its own. */
export type CommandContext = JobContext & { databaseUrl: string };

export type RunHere = <Data, Value>(kind: TaskKind<Data, Value>, task: NewTask) => Promise<Value>;

/** Does `work` for each item at once. The tasks that it runs wait for the limits that daemons keep too. */
export async function inCommand<Item, Value>(
  context: CommandContext,
  items: Item[],
  work: (item: Item, runHere: RunHere) => Promise<Value>,
): Promise<Value[]> {
  if (items.length === 0) return [];
  const { db, config, signal } = context;
  const worker = newWorker(context.dataDir, []);
  const register = (): Promise<void> => saveWorker(db, worker);
  await using _presence = await holdPresence(context.databaseUrl, worker.id, { onConnect: register });
  const heartbeat = setInterval(() => void register().catch(() => {}), HEARTBEAT_MS);
  const slots = pLimit(scanSlots(config));
  const accountSlots = new Map(
    Object.entries(config.accounts).map(([name, one]) => [name, pLimit(one.concurrency)]),
  );

  const runHere: RunHere = async (kind, task) => {
    for (const limit = accountSlots.get(task.account ?? '') ?? pLimit(1); ;) {
      const done = await limit(() =>
        slots(async () => {
          signal.throwIfAborted();
          const lease = await takeLease(db, config, worker.id, task);
          return (
            lease && {
              value: await kind.run(context, withData(kind, lease)).finally(() => endLease(db, lease)),
            }
          );
        }),
      );
      if (done) return done.value;
      await sleep(BUSY_PAUSE_MS, undefined, { signal });
    }
  };
  const all = items.map((item) => work(item, runHere));
  // Every engine has ended and cleaned up before a fault is passed on.
  await Promise.allSettled(all);
  clearInterval(heartbeat);
  return await Promise.all(all);
}

/** Runs what is due of one kind in the command's workspaces. */
export async function runDue<Data>(context: CommandContext, kind: TaskKind<Data>): Promise<void> {
  const due = (await kind.due?.(context)) ?? [];
  const own = due.filter(({ workspaceId }) => context.workspaces.has(workspaceId ?? ''));
  await inCommand(context, own, (task, runHere) => runHere(kind, task));
}
