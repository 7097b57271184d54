import { statSync } from 'node:fs';
import path from 'node:path';
import { mapKeys } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { checkInside } from '#config/module-folder';
import type { Workspace } from '#config/workspace';
import { headCommit } from '#engine/git';
import type { Attempt } from '../attempt.ts';
import { accountEnvironment, referencedSecrets } from './environment.ts';
import { placeOf, type Place } from '../inputs/place.ts';
import { namedSecrets } from './secrets.ts';
import type { RootModule } from './root.ts';

/** Lets the workspaces of one sweep share one start of git. */
const recentCommits = new LRUCache<string, string>({ max: 100, ttl: 10_000 });

export async function rootModuleOf(workspace: Workspace, attempt: Attempt): Promise<RootModule> {
  const { config, log, signal } = attempt;
  log.hide(() => referencedSecrets([config.accounts[workspace.account ?? ''], workspace.backendConfig]));
  log.hide(() => namedSecrets(workspace.backend.settings));
  const top = placeOf({ ...workspace, path: '.' });
  attempt.commit = await commitOf(top, signal);
  const variables = mapKeys(workspace.project?.variables ?? {}, (_, name) => `TF_VAR_${name}`);
  const environment = { ...variables, ...(await accountEnvironment(config, workspace.account)) };
  log.hide(() => namedSecrets(environment));
  if (workspace.engine === 'terragrunt') {
    return (await import('../terragrunt/prepare.ts')).prepareUnit(workspace, environment, attempt);
  }
  const place = placeOf(workspace);
  checkLocalState(workspace, place);
  const state = { backend: workspace.backend, cliWorkspace: workspace.cliWorkspace, folder: place.root };
  const constraints = workspace.engineVersion ? [workspace.engineVersion] : [];
  return { workspace, environment, state, place, constraints, digest: null, notes: [] };
}

function checkLocalState({ backend, cliWorkspace }: Workspace, { root, boundary, confined }: Place): void {
  if (!confined || backend.type !== 'local') return;
  const { path: file = 'terraform.tfstate', workspace_dir: others = 'terraform.tfstate.d' } =
    backend.settings as Record<string, string | undefined>;
  const written = cliWorkspace === 'default' ? file : path.join(others, cliWorkspace, 'terraform.tfstate');
  if (!path.isAbsolute(written)) checkInside(boundary, root, written);
}

/** A checkout lies in a folder that is named after its commit. */
async function commitOf({ boundary, confined }: Place, signal: AbortSignal): Promise<string | null> {
  if (confined) return path.basename(path.dirname(boundary));
  const git = statSync(path.join(boundary, '.git'), { throwIfNoEntry: false, bigint: true });
  if (!git) return null;
  // Git takes a lock in this folder to move HEAD, which changes its time. A linked work tree has only a file here.
  const key = `${boundary} ${git.mtimeNs}`;
  const commit = recentCommits.get(key) ?? (await headCommit(boundary, signal));
  if (commit && git.isDirectory() && !recentCommits.has(key)) recentCommits.set(key, commit);
  return commit;
}
