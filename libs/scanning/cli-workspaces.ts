import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import pTimeout from 'p-timeout';
import type { Workspace } from '#config/workspace';
import { sha256 } from '#util/digest';
import { tryOr } from '#util/errors';
import type { Context } from './prepare/engine-choice.ts';
import { stateOpener } from './prepare/open-state.ts';
import { accountEnvironment } from './prepare/environment.ts';
import { rootFolder } from './inputs/inputs.ts';

/** For all of a fleet's backends together, so that one that hangs holds up no scan for long. */
const TIME_LIMIT_MS = 15_000;

/** What the engines accept, less the names that would lead out of a folder. */
const VALID_NAME = /^(?!\.\.?$)[\w.~$&+=-]+$/;

const askedLately = new LRUCache<string, true>({ max: 100_000, ttl: 10 * 60_000 });

/** Asks backends which CLI workspaces have a state. Where one cannot say, its last answer stands, or else none. */
export function cliWorkspaceLister(
  context: Context,
  offline: boolean,
): (workspace: Workspace) => Promise<string[]> {
  const limit = pLimit(32);
  let deadline: AbortSignal | undefined;
  return async (workspace) => {
    const key = sha256(JSON.stringify([workspace.id, workspace.backend]));
    const file = path.join(context.dataDir, 'cli-workspaces', key);
    const known = tryOr(() => readFileSync(file, 'utf8').split('\n').filter(Boolean), []);
    if (offline || askedLately.has(file)) return known;
    const signal = (deadline ??= AbortSignal.timeout(TIME_LIMIT_MS));
    const names = await limit(async () => {
      if (signal.aborted || context.signal.aborted) return known;
      askedLately.set(file, true);
      // The scan meets the same fault, and reports it.
      return pTimeout(listCliWorkspaces(workspace, { ...context, signal }), {
        milliseconds: Infinity,
        signal,
      }).catch(() => known);
    });
    // A state that has gone stays listed if it was the only one, so that its loss is reported.
    if (names.length === 0 || names.join() === known.join()) return known;
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, names.join('\n'));
    return names;
  };
}

async function listCliWorkspaces(workspace: Workspace, context: Context): Promise<string[]> {
  const environment = await accountEnvironment(context.config, workspace.account);
  const backend = await stateOpener(
    workspace,
    context,
  )({
    ...workspace,
    folder: rootFolder(workspace),
    environment,
  });
  return (await backend.listWorkspaces()).filter((name) => VALID_NAME.test(name));
}
