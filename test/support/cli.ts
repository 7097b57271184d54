import { execa, type Options } from 'execa';
import { packagePath } from '#system/package-root';
import { labEnvironment } from './lab.ts';

export const CLI = packagePath('dist', 'node', 'driftline.js');

/** Runs the built CLI with `env` and nothing else of this machine's environment. Never throws. */
export function driftline(
  args: string[],
  { env, ...options }: Pick<Options, 'cwd' | 'input'> & { env?: Record<string, string> } = {},
) {
  return execa(process.execPath, [CLI, ...args], {
    ...options,
    env: env ?? labEnvironment(),
    extendEnv: false,
    reject: false,
  });
}
