import { existsSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmSync } from 'node:fs';
import { statSync, symlinkSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { sha256 } from '#system/digest';
import { UserError } from '#system/errors';
import { exclusively } from './exclusive.ts';
import { run, type Environment, type RunOptions } from './process.ts';
import { removeFolder, withScratch } from './scratch.ts';

/** Scans that began on the previous commit have long copied what they need by then. */
const SUPERSEDED_GRACE_MS = 10 * 60_000;
const UNUSED_LIFETIME_MS = 7 * 24 * 60 * 60_000;

const SETTINGS: [string, string][] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['gc.autoDetach', 'false'],
  ['gc.pruneExpire', 'now'],
  ['maintenance.autoDetach', 'false'],
];

export interface Repository {
  /** May hold credentials, so it is written nowhere and appears in no command line. */
  url: string;
  /** The URL without them. */
  identity: string;
  ref: string;
}

type GitOptions = Omit<RunOptions, 'cwd'> & { dataDir: string };

/** Adds git settings to an environment, after any that it has. */
export function withGitSettings(env: Environment, settings: [string, string][]): Environment {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const added = settings.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + settings.length) };
}

/** Fetches the ref and returns its files. Each commit has a folder of its own, which never changes. */
export function refreshCheckout(repository: Repository, options: GitOptions): Promise<string> {
  const { home, trees } = placesOf(repository, options.dataDir);
  return exclusively(home, options.signal, async () => {
    const gitDir = path.join(home, 'objects.git');
    mkdirSync(trees, { recursive: true });
    const git = gitIn(gitDir, repository.url, options);
    if (!existsSync(gitDir)) await git('init', '--quiet', '--bare', '--template=');
    const local = `refs/driftline/${path.basename(trees)}`;
    try {
      await git(
        'fetch',
        '--quiet',
        '--depth=1',
        '--no-tags',
        '--no-write-fetch-head',
        'origin',
        `+${repository.ref}:${local}`,
      );
    } catch (error) {
      // A killed git leaves locks and half-written objects. The next try starts afresh.
      await removeFolder(gitDir);
      throw error;
    }
    const commit = await git('rev-parse', '--verify', `${local}^{commit}`);
    if (!existsSync(path.join(trees, commit))) await exportCommit(gitDir, commit, trees, repository, options);
    await makeCurrent(trees, commit);
    utimesSync(home, new Date(), new Date());
    return path.join(trees, commit);
  });
}

/** The files of the last refresh that worked, if any did. */
export function lastCheckout(repository: Repository, dataDir: string): string | null {
  const { trees } = placesOf(repository, dataDir);
  const current = path.join(trees, 'current');
  return existsSync(current) ? path.join(trees, readlinkSync(current)) : null;
}

export async function removeUnusedCheckouts(dataDir: string): Promise<void> {
  const root = path.join(dataDir, 'sources');
  for (const name of existsSync(root) ? readdirSync(root) : []) {
    if (ageOf(path.join(root, name)) > UNUSED_LIFETIME_MS) await removeFolder(path.join(root, name));
  }
}

/** The commit that the work tree around `folder` is on, or null outside one. */
export async function headCommit(folder: string, signal: AbortSignal): Promise<string | null> {
  const env = withGitSettings({ PATH: process.env.PATH ?? '' }, [['safe.directory', '*']]);
  const finished = await run('git', ['rev-parse', '--verify', 'HEAD'], { cwd: folder, env, signal }).catch(
    () => null,
  );
  return finished?.exitCode === 0 ? finished.stdout.trim() : null;
}

function placesOf({ identity, ref }: Repository, dataDir: string): { home: string; trees: string } {
  const home = path.join(dataDir, 'sources', sha256(identity).slice(0, 16));
  return { home, trees: path.join(home, sha256(ref).slice(0, 16)) };
}

function gitIn(
  gitDir: string,
  url: string,
  { env, signal }: GitOptions,
): (...args: string[]) => Promise<string> {
  const settings = withGitSettings({ ...env, GIT_DIR: gitDir }, [...SETTINGS, ['remote.origin.url', url]]);
  return async (...args) => {
    const { exitCode, stdout, stderr } = await run('git', args, {
      cwd: path.dirname(gitDir),
      env: settings,
      signal,
    });
    if (exitCode !== 0) throw new UserError(`git ${args[0]} failed: ${stderr.trim()}`);
    return stdout.trim();
  };
}

function exportCommit(
  gitDir: string,
  commit: string,
  trees: string,
  { url }: Repository,
  options: GitOptions,
): Promise<void> {
  return withScratch(options.dataDir, 'checkout', async (scratch) => {
    const files = path.join(scratch, 'files');
    mkdirSync(files);
    const env = { ...options.env, GIT_WORK_TREE: files, GIT_INDEX_FILE: path.join(scratch, 'index') };
    await gitIn(gitDir, url, { ...options, env })('read-tree', '--reset', '-u', commit);
    renameSync(files, path.join(trees, commit));
  });
}

async function makeCurrent(trees: string, commit: string): Promise<void> {
  const current = path.join(trees, 'current');
  const previous = existsSync(current) ? readlinkSync(current) : null;
  if (previous !== commit) {
    if (previous !== null) utimesSync(path.join(trees, previous), new Date(), new Date());
    rmSync(`${current}.new`, { force: true });
    symlinkSync(commit, `${current}.new`);
    renameSync(`${current}.new`, current);
  }
  for (const name of readdirSync(trees).filter((one) => one !== 'current' && one !== commit)) {
    if (ageOf(path.join(trees, name)) < SUPERSEDED_GRACE_MS) continue;
    // Moved first, so that a tree is never found half deleted.
    renameSync(path.join(trees, name), path.join(trees, `${name}.old`));
    await removeFolder(path.join(trees, `${name}.old`));
  }
}

function ageOf(folder: string): number {
  return Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
}
