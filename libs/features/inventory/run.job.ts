import { lockUntilCommit } from '#db/database';
import { announce } from '#db/live';
import type { JobContext } from '#features/scheduling/context.job';
import { throttleAccount } from '#features/scheduling/tasks.store';
import { groupBy, unique } from '#util/collections';
import { matchesGlobs } from '#util/globs';
import { listAccount, type AccountRequest, type Narrowing } from './list.job.ts';
import { EVERY_TYPE, GLOBAL, OWNER_LISTS, type Scope } from './objects.ts';
import { applyChanges, recordAccount } from './record.job.ts';
import { listedByOthers, type Turn } from './shared-account.job.ts';
import { FleetStates } from './states.job.ts';
import { entriesOf, forgetLists, knownLists, saveUnread } from './store.ts';

export interface InventoryRequest
  extends Narrowing, Pick<AccountRequest, 'onProgress'>, Partial<Pick<Turn, 'since'>> {
  lease: Turn['lease'];
  /** The accounts and regions that these use are listed. */
  workspaceIds: string[];
  /** The states that have been read already. */
  fleet?: FleetStates;
  /** Why the fleet may have states that the context does not know. */
  doubt?: string | null;
}

export interface InventoryOutcome {
  scopes: Scope[];
  /** The reasons of the lists that failed. */
  failures: string[];
  /** An object was left `unknown`, which another try may settle. */
  inDoubt: boolean;
}

/** Removes lists that are no longer made, with their objects, and ends what was told of those. */
export async function retireLists(context: JobContext, lists: (Scope & { type: string })[]): Promise<void> {
  for (const [first, ...others] of groupBy(lists, ({ account, region }) => `${account} ${region}`).values()) {
    if (!first) continue;
    const scope = { account: first.account, region: first.region };
    const types = [first, ...others].map(({ type }) => type);
    await context.db.$transaction(async (db) => {
      await lockUntilCommit(db, `inventory ${scope.account}`);
      const changes = (await entriesOf(db, scope, types)).map((before) => ({
        before,
        after: null,
        unlisted: true,
      }));
      await applyChanges(db, context, scope.account, [[scope, changes]], []);
      await forgetLists(db, scope, types);
    });
  }
}

/** Lists the cloud accounts that some workspaces use, compares them with the fleet's states and stores the result. */
export async function runInventory(
  context: JobContext,
  request: InventoryRequest,
): Promise<InventoryOutcome> {
  const { db, config } = context;
  const { workspaceIds, cloudAccount, types, lease, since } = request;
  const fleet = request.fleet ?? (await FleetStates.open(context));
  await fleet.read(workspaceIds);
  const outcome: InventoryOutcome = { scopes: [], failures: [], inDoubt: false };

  const own = fleet
    .usesOf(workspaceIds)
    .filter(({ account }) => account !== null && account === (cloudAccount ?? account));
  for (const uses of groupBy(own, ({ name, account }) => `${name} ${account}`).values()) {
    const { name, account } = uses[0] ?? {};
    // What azapi manages is listed by azurerm.
    if (!account || name === 'azapi') continue;
    await fleet.readUsersOf(account);
    const more =
      name === 'aws' ? [...config.inventory.regions, ...(request.region ? [request.region] : [])] : [];
    const regions = unique([...uses.flatMap((use) => use.regions), ...more]).filter(
      (region) => region !== GLOBAL,
    );
    const shared = since ? await listedByOthers(context, fleet, account, { lease, since }) : [];
    const at = new Date();
    const listed = await listAccount(context, fleet, { ...request, account, uses, regions, shared });
    const inDoubt = await recordAccount(context, fleet, account, listed, at, request.doubt ?? null);
    outcome.inDoubt ||= inDoubt;
    for (const { scope, lists } of listed.scopes)
      if (lists.length > 0 || shared.some(({ region }) => region === scope.region))
        outcome.scopes.push(scope);
    outcome.failures.push(
      ...listed.scopes.flatMap(({ lists }) => lists.flatMap(({ failure }) => failure?.reason ?? [])),
    );
    if (types) continue;
    const isLeftOut = (type: string): boolean =>
      ![EVERY_TYPE, ...OWNER_LISTS].includes(type) && !matchesGlobs(config.inventory.types, type, true);
    await retireLists(
      context,
      (await knownLists(db, { account })).filter(({ type }) => isLeftOut(type)),
    );
  }

  if (outcome.failures.includes('throttled')) await throttleAccount(db, lease.account);
  const unread = [...fleet.unreadable.values()].map(({ workspace: _, ...state }) => state);
  await saveUnread(db, fleet.tried, unread);
  await announce(db, 'inventory');
  return outcome;
}
