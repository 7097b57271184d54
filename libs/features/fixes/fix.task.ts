import type { Config } from '#config/schema';
import { identifySource } from '#config/sources';
import type { Workspace } from '#config/workspace';
import type { JobContext } from '#features/scheduling/context.job';
import type { TaskKind } from '#features/scheduling/kind.task';
import { GIVEN_UP } from '#features/scheduling/retry';
import { acrossAccounts } from '#features/scheduling/run-task.job';
import type { FixOptions, ProvenFix } from '#scanning/fixes/repository';
import { UserError } from '#util/errors';
import { deliver, openDelivery, withContents } from './deliver.job.ts';
import { openProver } from './prepare.job.ts';
import { markLookedAt, saveRequest, upkeepOf } from './pull-requests.store.ts';
import { keyOfTarget, NOTHING, type Selection } from './selection.ts';
import { fixTaskFor, FixWork, workspacesBeyond } from './store.ts';
import { pendingIn, type Pending } from './pending.store.ts';

const ACTOR = 'Driftline';
const CHECK_EVERY_MS = 10 * 60_000;

function optedIn({ sources }: Config): string[] {
  return sources
    .filter((source) => 'pullRequests' in source && source.pullRequests === 'auto')
    .map((source) => identifySource(source).id);
}

/** `limit` moves the task's lease to the account of each workspace that it plans. */
type FixContext = JobContext & Pick<FixOptions, 'limit'>;

async function prove(context: FixContext, workspace: Workspace, selection: Selection): Promise<ProvenFix> {
  const beyond = await workspacesBeyond(context.db, workspace.source.id, [...context.workspaces.keys()]);
  const prover = await openProver(context, (one) => (one === workspace ? selection : NOTHING), {
    outOfReach: beyond.map((other) => ({ ...workspace, varFiles: [], backendConfig: [], ...other })),
    limit: context.limit,
  });
  const [fix] = await prover.prove([workspace]);
  if (!fix || fix.problems.length > 0) throw new UserError(fix?.problems.join('\n'));
  return fix;
}

function selectionOf(pending: Pending[]): Selection {
  return {
    ...NOTHING,
    chosen: pending.flatMap(({ selection }) => selection.chosen ?? []),
    addresses: pending.flatMap(({ selection }) => selection.addresses ?? []),
  };
}

async function settle(pending: Pending[], { result }: ProvenFix): Promise<void> {
  for (const one of pending) {
    const isProven = result.fixed.some((target) => keyOfTarget(target) === one.key);
    const isGone = !isProven && !result.leftOut.some((target) => keyOfTarget(target) === one.key);
    const problem = isGone
      ? 'A new plan no longer shows this finding. Scan the workspace to close it.'
      : undefined;
    await one.settle({ state: isProven ? 'proven' : 'refused', result, problem });
  }
}

/** What the user can mend is the answer to their request, and is not tried again. */
async function orProblem(
  context: JobContext,
  work: () => Promise<unknown>,
  tell: (problem: string) => Promise<unknown>,
): Promise<void> {
  try {
    await work();
  } catch (error) {
    context.signal.throwIfAborted();
    if (!(error instanceof UserError)) throw error;
    await tell(error.message);
  }
}

async function fail(pending: Pending[], problem: string): Promise<void> {
  // A patch that could not be delivered is still proven.
  for (const one of pending)
    await one.settle({ state: one.state === 'publishing' ? 'proven' : 'failed', problem });
}

async function publishAsked(context: FixContext, workspace: Workspace, pending: Pending[]): Promise<void> {
  const delivery = await openDelivery(context, workspace);
  const fix = await prove(context, workspace, withContents(delivery, selectionOf(pending)));
  await deliver(context, delivery, fix, ACTOR);
  await settle(pending, fix);
}

/** Follows the forge and the drift: notes a merge, and updates, closes or, where opted in, opens the request. */
async function keepUp(context: FixContext, workspace: Workspace): Promise<void> {
  const { db, config } = context;
  const isAutomatic = optedIn(config).includes(workspace.source.id);
  const [upkeep] = await upkeepOf(db, optedIn(config), workspace.id);
  if (!upkeep) return;
  await orProblem(
    context,
    async () => {
      const delivery = await openDelivery(context, workspace);
      if (upkeep.hasChanged && (delivery.open || (isAutomatic && upkeep.hasDrift))) {
        const rest = isAutomatic ? { acceptExposure: false, ignore: false } : null;
        await deliver(
          context,
          delivery,
          await prove(context, workspace, withContents(delivery, { ...NOTHING, rest })),
          ACTOR,
        );
      }
      await markLookedAt(db, workspace.id, upkeep.digest);
    },
    async (note) => {
      context.log.warn({ workspace: workspace.name }, `Its pull request was left as it is. ${note}`);
      await saveRequest(db, workspace.id, { note, failed: true });
    },
  );
}

/** Proves and delivers what was asked for in one workspace, and keeps its pull request true. */
export const fixTask: TaskKind<FixWork> = {
  name: 'fix',
  data: FixWork,
  freshSource: (_, source) => source,
  async due({ db, config }) {
    if (config.forges.length === 0) return [];
    const all = await upkeepOf(db, optedIn(config));
    const due = all.filter(({ hasChanged, hasDrift, isOpen, hasFailed, checkedAt }) => {
      const isRested = Date.now() - (checkedAt?.getTime() ?? 0) > CHECK_EVERY_MS;
      return (hasChanged && (isOpen || hasDrift) && (isRested || !hasFailed)) || (isOpen && isRested);
    });
    return due.map(({ workspaceId, account }) => fixTaskFor(workspaceId, account, 'upkeep'));
  },
  async run(job, lease) {
    const { workspaceId, requests } = lease;
    const inAccount = acrossAccounts(job, lease);
    const context: FixContext = { ...job, limit: ({ account }, plan) => inAccount(account, plan) };
    const workspace = context.workspaces.get(workspaceId ?? '');
    const pending = await pendingIn(context.db, workspaceId ?? '');
    if (!workspace)
      return fail(
        pending,
        'The worker could not read this workspace from its source. The system page says why.',
      );
    for (const state of ['preparing', 'publishing']) {
      const own = pending.filter((one) => one.state === state);
      if (own.length === 0) continue;
      const work = async (): Promise<void> =>
        state === 'publishing'
          ? publishAsked(context, workspace, own)
          : settle(own, await prove(context, workspace, selectionOf(own)));
      await orProblem(context, work, (problem) => fail(own, problem));
    }
    if (requests.includes('upkeep')) await keepUp(context, workspace);
  },
  async giveUp(db, _, { workspaceId }) {
    for (const one of await pendingIn(db, workspaceId ?? ''))
      await one.settle({ state: 'failed', problem: GIVEN_UP });
    await saveRequest(db, workspaceId ?? '', { note: GIVEN_UP, failed: true });
  },
};
