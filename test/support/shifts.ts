import { execa } from 'execa';
import { driftline } from './cli.ts';

export const PIPELINE = '.github/workflows/apply.yml';
/** Its fifth line lets new versions in. */
export const UPGRADING_PIPELINE = `jobs:
  apply:
    steps:
      - uses: actions/checkout@v4
      - run: terraform init -upgrade
      - run: terraform apply -auto-approve
`;

/** Commits everything in `folder`, and returns the commit. */
export async function commitAll(folder: string, message: string) {
  const identity = ['-c', 'user.name=platform-team', '-c', 'user.email=platform@example.test'];
  const git = (...args: string[]) => execa('git', [...identity, ...args], { cwd: folder });
  await git('init', '--quiet');
  await git('add', '--all');
  await git('commit', '--quiet', '--allow-empty', '--no-gpg-sign', '--message', message);
  return (await git('rev-parse', 'HEAD')).stdout;
}

export async function applyPatch(folder: string, diff: string) {
  await execa('git', ['apply'], { cwd: folder, input: diff });
}

/** Runs a command with `--json`, and returns its document beside its exit code. */
export async function jsonOf(args: string[], env: Record<string, string>) {
  const { stdout, stderr, exitCode } = await driftline([...args, '--json'], { env });
  if (!stdout) throw new Error(`driftline ${args.join(' ')} printed nothing:\n${stderr}`);
  return { ...JSON.parse(stdout), exitCode };
}

/** `address cause confidence attributes` of each finding of one workspace that is not noise. */
export function causesIn({ workspaces }: any, name: string): string[] {
  return workspaces
    .find((result: any) => result.name === name)
    .findings.filter(({ cause }: any) => cause !== 'representation-only')
    .map(
      ({ address, cause, confidence, attributes }: any) => `${address} ${cause} ${confidence} ${attributes}`,
    )
    .toSorted();
}
