import type { z } from 'zod';
import type { Db } from '#db/database';
import type { Lane } from './assign.ts';
import type { JobContext } from './context.job.ts';

/** The lowest runs first. */
export const PRIORITY = { asked: 0, changed: 1, routine: 2, spare: 3 };

/** Where a task belongs in the queue. */
export interface TaskPlace {
  kind: string;
  /** Requests of one kind and key merge while they wait. Tasks with one key never run at once. */
  key: string;
  /** A task of a workspace follows it to another account, and is dropped when it leaves the fleet. */
  workspaceId?: string | null;
  /** Whose credentials and limits it uses. Null or empty for no account. */
  account: string | null;
  lane: Lane;
  priority: number;
}

export interface NewTask extends TaskPlace {
  /** Stored as JSON: ids and names, never secrets. */
  data?: unknown;
  attempt?: number;
  losses?: number;
  delayMs?: number;
}

/** The right to run one task. */
export interface Lease<Data = unknown> extends TaskPlace {
  token: string;
  workerId: string;
  workspaceId: string | null;
  account: string;
  /** The data of each distinct request that was merged into it, in no order. */
  requests: Data[];
  attempt: number;
  losses: number;
}

/** One kind of work that touches a cloud, a backend or a repository. `registry.job.ts` lists them. */
export interface TaskKind<Data = null, Value = unknown> {
  name: string;
  data: z.ZodType<Data>;
  /** The tasks that stored facts call for. It uses only the database, and is asked when those change and each minute. */
  due?: (context: JobContext) => Promise<NewTask[]>;
  /** The id of a source that must have been read since the task was asked for. */
  freshSource?(lease: Lease<Data>, sourceOfWorkspace: string | null): string | null;
  /** If it throws, it runs again after a pause. To store a result only once, call `endLease` in that transaction. */
  run(context: JobContext, lease: Lease<Data>): Promise<Value>;
  /** Called in place of `run` once the task has been lost three times, in the transaction that ends it. */
  giveUp?(db: Db, context: JobContext, lease: Lease<Data>): Promise<unknown>;
}

/** One light task for each of these accounts. */
export function accountTasks(kind: string, accounts: (string | null)[]): NewTask[] {
  return accounts.map((account) => ({
    kind,
    key: `${kind}:${account ?? ''}`,
    account,
    lane: 'light',
    priority: PRIORITY.routine,
  }));
}
