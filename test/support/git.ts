import { execa } from 'execa';

/** Commits everything in `folder` to `main`, making it a repository if it is none. Returns the commit. */
export async function commitAll(folder: string): Promise<string> {
  const git = (...args: string[]) =>
    execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: folder });
  await git('init', '--quiet', '--initial-branch=main');
  await git('add', '--all');
  await git('commit', '--quiet', '--message=Change');
  return (await git('rev-parse', 'HEAD')).stdout;
}
