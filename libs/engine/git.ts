import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { sha256 } from '#util/digest';
import { messageOf, UserError } from '#util/errors';
import { run, type Environment, type RunOptions } from './process.ts';
import { removeFolder } from './scratch.ts';

const MAX_SUBMODULE_DEPTH = 5;
const DAMAGED = /\.lock|corrupt|bad object|not a git repository|is empty|shallow file/i;

const SETTINGS: [string, string][] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['gc.autoDetach', 'false'],
  ['gc.pruneExpire', 'now'],
  ['maintenance.autoDetach', 'false'],
];

export type GitOptions = Pick<RunOptions, 'env' | 'signal'>;

/** A bare repository of ours, and where it fetches from. */
interface Remote extends GitOptions {
  gitDir: string;
  url: string;
}

/** Adds git settings to an environment, after any that it has. */
export function withGitSettings(env: Environment, settings: [string, string][]): Environment {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const added = settings.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + settings.length) };
}

/** Fetches the one commit that `ref` names, and returns its id. */
export async function fetchCommit(remote: Remote, ref: string): Promise<string> {
  if (!existsSync(remote.gitDir)) await git(remote, 'init', '--quiet', '--bare', '--template=');
  const local = `refs/driftline/${sha256(ref).slice(0, 16)}`;
  const options = ['--quiet', '--depth=1', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  try {
    await git(remote, 'fetch', ...options, 'origin', `+${ref}:${local}`);
    return await git(remote, 'rev-parse', '--verify', `${local}^{commit}`);
  } catch (error) {
    // A killed git leaves locks and half-written objects. The next try starts afresh.
    if (remote.signal.aborted || DAMAGED.test(messageOf(error))) await removeFolder(remote.gitDir);
    throw error;
  }
}

/** Writes a commit's files, and those of its submodules, into `folder`. */
export async function exportCommit(
  remote: Remote,
  commit: string,
  folder: string,
  index: string,
  depth = 0,
): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const env = { ...remote.env, GIT_WORK_TREE: folder, GIT_INDEX_FILE: `${index}-${sha256(folder)}` };
  await git({ ...remote, env }, 'read-tree', '--reset', '-u', commit);
  if (!existsSync(path.join(folder, '.gitmodules')) || depth === MAX_SUBMODULE_DEPTH) return;
  for (const submodule of await submodulesOf(remote, commit)) {
    const url = /^\.\.?\//.test(submodule.url) ? besideUrl(remote.url, submodule.url) : submodule.url;
    // A repository names this URL, so git is told to refuse local files and helper programs.
    const inner = { ...remote, url, env: { ...remote.env, GIT_PROTOCOL_FROM_USER: '0' } };
    await exportCommit(
      inner,
      await fetchCommit(inner, submodule.commit),
      path.join(folder, submodule.path),
      index,
      depth + 1,
    );
  }
}

/** The commit that the work tree around `folder` is on, or null outside one. */
export function headCommit(folder: string, signal: AbortSignal): Promise<string | null> {
  return askWorkTree(folder, ['rev-parse', '--verify', 'HEAD'], signal);
}

/** May hold credentials. */
export function originUrl(folder: string, signal: AbortSignal): Promise<string | null> {
  return askWorkTree(folder, ['config', '--get', 'remote.origin.url'], signal);
}

async function askWorkTree(folder: string, args: string[], signal: AbortSignal): Promise<string | null> {
  const env = withGitSettings({ PATH: process.env.PATH ?? '' }, [['safe.directory', '*']]);
  const finished = await run('git', args, {
    cwd: folder,
    env,
    signal,
    sandbox: null,
  }).catch(() => null);
  return finished?.exitCode === 0 ? finished.stdout.trim() : null;
}

/** Paths come from the tree, where git has checked them, and only URLs from `.gitmodules`. */
async function submodulesOf(
  remote: Remote,
  commit: string,
): Promise<{ path: string; commit: string; url: string }[]> {
  const listed = await git(
    remote,
    'config',
    '--null',
    '--list',
    '--no-includes',
    `--blob=${commit}:.gitmodules`,
  );
  const settings = listed.split('\0').map((entry) => entry.split('\n'));
  const entries = (await git(remote, 'ls-tree', '-r', '-z', commit)).split('\0');
  return entries.flatMap((entry) => {
    const [, linked, folder] = /^160000 commit (\w+)\t([^]+)$/.exec(entry) ?? [];
    if (linked === undefined || folder === undefined) return [];
    const [key] = settings.find(([name, value]) => name?.endsWith('.path') && value === folder) ?? [];
    const [, url] = settings.find(([name]) => name === key?.replace(/path$/, 'url')) ?? [];
    return url === undefined ? [] : { path: folder, commit: linked, url };
  });
}

function besideUrl(base: string, relative: string): string {
  const [, server = '', folder = ''] = /^(\w+:\/\/[^/]*|[^/]*:)?(.*)$/.exec(base) ?? [];
  return server + path.posix.join(folder, relative);
}

export async function runGit(args: string[], options: GitOptions & { cwd: string }): Promise<string> {
  const { exitCode, stdout, stderr } = await run('git', args, { ...options, sandbox: null });
  if (exitCode !== 0) throw new UserError(`git ${args[0]} failed: ${stderr.trim().slice(-600)}`);
  return stdout.trim();
}

function git({ gitDir, url, env, signal }: Remote, ...args: string[]): Promise<string> {
  const settings = withGitSettings({ ...env, GIT_DIR: gitDir }, [...SETTINGS, ['remote.origin.url', url]]);
  return runGit(args, { cwd: path.dirname(gitDir), env: settings, signal });
}
