// Makes and pushes the one commit of a fix, in a scratch repository. The scanned branch is only read.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { runGit, withGitSettings } from '#engine/git';
import type { Environment } from '#engine/process';
import type { FileChange } from '#features/fixes/patch';
import { ConflictError, UserError } from '#util/errors';
import type { Forge, Hosted } from './forge.ts';

const AUTHOR = { NAME: 'Driftline', EMAIL: 'driftline@noreply.invalid' };
const NETWORK = /^(PATH|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO)$/i;

/** No settings but these, so that neither a hook nor a helper of the machine sees the token. */
function plainEnvironment(settings: [string, string][]): Environment {
  const network = Object.entries(process.env as Environment).filter(([name]) => NETWORK.test(name));
  const fixed = {
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_LITERAL_PATHSPECS: '1',
    LC_ALL: 'C',
  };
  const people = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(AUTHOR).map(([key, value]): [string, string] => [`GIT_${role}_${key}`, value]),
  );
  return withGitSettings({ ...Object.fromEntries([...network, ...people]), ...fixed }, [
    ['core.hooksPath', '/dev/null'],
    ['core.fsmonitor', 'false'],
    ...settings,
  ]);
}

/** The remote and branch of a local work tree, which must hold nothing but its commit. */
export async function upstreamOf(
  top: string,
  signal: AbortSignal,
): Promise<{ remote: string; branch: string }> {
  const ask = (...args: string[]): Promise<string> =>
    runGit(args, { cwd: top, env: plainEnvironment([['safe.directory', '*']]), signal });
  const [remote, branch] = await Promise.all([
    ask('config', '--get', 'remote.origin.url'),
    ask('symbolic-ref', '--short', 'HEAD'),
  ]).catch(() => {
    throw new UserError(
      `A pull request needs ${top} to be a git work tree on a branch, with a remote named origin.`,
    );
  });
  if ((await ask('--no-optional-locks', 'status', '--porcelain', '--untracked-files=no')) !== '')
    throw new UserError(
      `${top} has changes that are not committed, so a proof there would not hold for a pull request. Commit and push them.`,
    );
  return { remote, branch };
}

export class Remote {
  private readonly env: Environment;

  constructor(
    { url, project }: Hosted,
    { user, token }: Forge['credentials'],
    private readonly scratch: string,
    private readonly signal: AbortSignal,
  ) {
    const authorization = `Authorization: Basic ${Buffer.from(`${user}:${token}`).toString('base64')}`;
    this.env = plainEnvironment([
      ['remote.origin.url', `${url}/${project}.git`],
      [`http.${url}/.extraHeader`, authorization],
      ['http.followRedirects', 'false'],
    ]);
  }

  private git(...args: string[]): Promise<string> {
    const env = { ...this.env, GIT_DIR: path.join(this.scratch, 'objects.git') };
    return runGit(args, { cwd: this.scratch, env, signal: this.signal });
  }

  /** Fetches the branch to merge into, by default the repository's own. Returns its name and its commit. */
  async fetchBase(ref: string | undefined): Promise<{ base: string; commit: string }> {
    await this.git('init', '--quiet', '--bare', '--template=');
    const named =
      ref ?? /^ref: (\S+)/.exec(await this.git('ls-remote', '--symref', 'origin', 'HEAD'))?.[1] ?? '';
    const base = named.replace(/^refs\/heads\//, '');
    const commit = await this.fetch(base);
    if (commit === null)
      throw new UserError(
        `${base} is no branch of the repository, and a pull request needs one to merge into.`,
      );
    return { base, commit };
  }

  /** Null where there is no such branch. */
  async fetch(branch: string): Promise<string | null> {
    const ref = `refs/heads/${branch}`;
    const listed = await this.git('ls-remote', 'origin', ref);
    if (!listed.split('\n').some((line) => line.endsWith(`\t${ref}`))) return null;
    await this.git(
      'fetch',
      '--quiet',
      '--depth=1',
      '--no-tags',
      '--no-recurse-submodules',
      'origin',
      `+${ref}:refs/fetched`,
    );
    return this.git('rev-parse', 'refs/fetched');
  }

  /**
   * A commit of ours names its own parent and tree. Adding to it, amending it or rebasing it breaks that.
   * Returns that line, or null for a commit that a person has touched.
   */
  async sealOf(commit: string): Promise<string | null> {
    const text = await this.git('cat-file', 'commit', commit);
    const [, tree, parent] = /^tree (\w+)\nparent (\w+)\nauthor /.exec(text) ?? [];
    const seal = `Driftline-Fix: ${parent} ${tree}`;
    return text.endsWith(`\n${seal}`) ? seal : null;
  }

  async commit(parent: string, changes: FileChange[], message: string): Promise<string> {
    await this.git('read-tree', parent);
    for (const { name, before, after } of changes) {
      const [mode = '100644', , stored = null] = (await this.git('ls-tree', parent, '--', name))
        .split(/\s/)
        .filter(Boolean);
      // Also keeps a file that git ignores, such as a var file with secrets, out of the commit.
      if (stored !== (before === null ? null : await this.blob(before)))
        throw new ConflictError(
          `${name} is not in the repository as it was planned. Apply the patch by hand.`,
        );
      await this.git('update-index', '--add', '--cacheinfo', mode, await this.blob(after), name);
    }
    const tree = await this.git('write-tree');
    return this.git(
      'commit-tree',
      tree,
      '-p',
      parent,
      '-m',
      message,
      '-m',
      `Driftline-Fix: ${parent} ${tree}`,
    );
  }

  /** Refused unless the branch is still at `expected`, so that a commit pushed meanwhile is never lost. */
  async push(commit: string, branch: string, expected: string | null): Promise<void> {
    const ref = `refs/heads/${branch}`;
    await this.git(
      'push',
      '--quiet',
      `--force-with-lease=${ref}:${expected ?? ''}`,
      'origin',
      `${commit}:${ref}`,
    ).catch((error: Error) => {
      throw new UserError(
        `The push to ${branch} was refused, and nothing was changed. Check the token's rights and the rules for branches.\n${error.message}`,
      );
    });
  }

  private blob(text: string): Promise<string> {
    const file = path.join(this.scratch, 'blob');
    writeFileSync(file, text, { mode: 0o600 });
    return this.git('hash-object', '-w', '--no-filters', file);
  }
}
