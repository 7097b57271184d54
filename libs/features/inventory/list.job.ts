import type { AwsSession } from '#cloud/aws/session';
import { declaredAccountId } from '#cloud/aws-account';
import type { Workspace } from '#config/workspace';
import { runsRemotely } from '#scanning/experiments/remote';
import { asAccount, asWorkspace, type Launcher } from '#scanning/inventory/launch';
import type { JobContext } from '#features/scheduling/context.job';
import { withConnection, type Connection } from '#scanning/inventory/connection';
import { problemOf } from '#scanning/inventory/failures';
import { ScopeLister } from '#scanning/inventory/list-scope';
import { groupBy, unique } from '#util/collections';
import { matchesGlobs } from '#util/globs';
import { cloudOf } from './clouds/registry.ts';
import type { ProviderUse } from './holdings.ts';
import { judgeScope } from './judge.ts';
import { EVERY_TYPE, GLOBAL, type Scope, type TypeList } from './objects.ts';
import type { RecentList } from './schedule.store.ts';
import type { FleetStates } from './states.job.ts';
import { entriesOf } from './store.ts';

/** Workspaces whose settings are tried, until one reaches the account. */
const MOST_TRIES = 3;

/** Leave a field out for all. Nothing that is not listed is closed. */
export interface Narrowing {
  /** The cloud's own id of one account. */
  cloudAccount?: string;
  /** Global types are listed whichever is given. */
  region?: string;
  types?: string[];
}

export interface Progress extends Scope {
  done: number;
  total: number;
}

export interface ScopeLists {
  scope: Scope;
  lists: TypeList[];
  /** Those of `lists` that are to be stored. The others only explain them. */
  types: Set<string>;
}

export interface AccountLists {
  scopes: ScopeLists[];
  session: AwsSession | null;
}

export interface AccountRequest extends Narrowing {
  account: string;
  /** Of one provider in that account, the best to start it with first. */
  uses: ProviderUse[];
  regions: string[];
  /** What is known of the lists that other credentials make of the account. */
  shared: RecentList[];
  onProgress?: (progress: Progress) => void;
}

async function listScope(
  context: JobContext,
  connection: Connection,
  fleet: FleetStates,
  scope: Scope,
  request: AccountRequest,
): Promise<ScopeLists> {
  const all = ScopeLister.typesIn(connection, scope);
  const allowed = all.filter((type) => matchesGlobs(context.config.inventory.types, type, true));
  const made = request.shared.filter(({ region, isDone }) => region === scope.region && isDone);
  const types = allowed.filter(
    (type) => (request.types?.includes(type) ?? true) && !made.some((list) => list.type === type),
  );
  const explaining = types
    .flatMap((type) => cloudOf(type).rules(type).needs ?? [])
    .filter((type) => all.includes(type));
  const wanted = unique([...types, ...explaining]);
  const stored = await entriesOf(context.db, scope, types, 'unmanaged');
  const open = groupBy(
    stored.map(({ type, objectId, identity }) => ({ type, id: objectId, identity })),
    ({ type }) => type,
  );
  const lister = new ScopeLister(connection, { scope, holdings: fleet.holdings, open });
  let done = 0;
  const lists = await Promise.all(
    wanted.map((type) =>
      lister.list(type).finally(() => request.onProgress?.({ ...scope, done: ++done, total: wanted.length })),
    ),
  );
  const found = { scope, lists, types: new Set(types) };
  if (types.length === 0) return found;

  // These take a call for each stack, so they wait for an object that has no other explanation.
  const judged = judgeScope(
    { scope, lists, holdings: fleet.holdings, rules: context.config.inventory.ignore },
    found.types,
  );
  if (judged.some(({ status }) => status === 'unmanaged'))
    lists.push(...(await Promise.all(Object.keys(connection.extra.owners).map((type) => lister.list(type)))));
  return found;
}

/** First as the workspaces themselves reach the account, then on the credentials that are configured for it. */
function waysTo(
  { config, workspaces }: JobContext,
  { account, uses }: AccountRequest,
): { workspace: Workspace; launcher: Launcher }[] {
  const users = uses.flatMap((use) => {
    const workspace = workspaces.get(use.workspaceId);
    return workspace ? { use, workspace } : [];
  });
  // The credentials of a workspace that HCP Terraform plans are kept there.
  const local = users.filter(({ workspace }) => !runsRemotely(workspace));
  const ways = local
    .slice(0, MOST_TRIES)
    .map(({ workspace, use }) => ({ workspace, launcher: asWorkspace(workspace, use, account) }));
  const [first] = users;
  if (first?.use.name !== 'aws') return ways;
  const named = Object.keys(config.accounts).find(
    (name) => declaredAccountId(config.accounts[name]?.aws) === account,
  );
  if (named === undefined && local.length > 0) return ways;
  return [
    ...ways,
    {
      workspace: first.workspace,
      launcher: asAccount(named ?? first.workspace.account, first.workspace, first.use, account),
    },
  ];
}

/** Lists one cloud account, with one provider process for all of its regions. */
export async function listAccount(
  context: JobContext,
  fleet: FleetStates,
  request: AccountRequest,
): Promise<AccountLists> {
  const { account, regions, region } = request;
  const scopes = [GLOBAL, ...regions.filter((one) => one === (region ?? one))].map((one) => ({
    account,
    region: one,
  }));
  let problem = null;
  for (const way of waysTo(context, request)) {
    try {
      const found = await withConnection(way, { account, regions }, context, async (connection) => {
        const listed: ScopeLists[] = [];
        for (const scope of scopes) listed.push(await listScope(context, connection, fleet, scope, request));
        return { scopes: listed, session: connection.session };
      });
      if (found) return found;
      problem ??= { reason: 'unsupported', message: 'This release of the provider has no lists.' };
    } catch (error) {
      context.signal.throwIfAborted();
      if (problem === null || problem.reason === 'unsupported') problem = problemOf(error);
      if (problem.reason === 'timeout') break;
    }
  }
  problem ??= { reason: 'unsupported', message: 'Its credentials are kept in HCP Terraform.' };
  const lists = [{ type: EVERY_TYPE, objects: [], failure: { type: EVERY_TYPE, ...problem } }];
  const isCovered = (scope: Scope): boolean => {
    const known = request.shared.filter((list) => list.region === scope.region);
    return known.length > 0 && known.every(({ isDone }) => isDone);
  };
  return {
    scopes: scopes.map((scope) => ({
      scope,
      lists: isCovered(scope) ? [] : lists,
      types: new Set<string>(),
    })),
    session: null,
  };
}
