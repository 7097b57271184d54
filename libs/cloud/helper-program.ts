import type { z } from 'zod';
import { AccessError } from './access-error.ts';
import type { Environment } from './environment.ts';
import { SILENCE_TIMEOUT_MS } from './network.ts';

export interface HelperProgram {
  /** For the error message. */
  name: string;
  command: string;
  /** Without them, the command is a line for the shell. */
  args?: string[];
}

/** Runs a program that prints credentials as JSON. The SDKs would run it in Driftline's own environment. */
export async function askHelper<Output>(
  { name, command, args }: HelperProgram,
  env: Environment,
  output: z.ZodType<Output>,
): Promise<Output> {
  const { execa } = await import('execa');
  try {
    const limits = { stdin: 'ignore', timeout: SILENCE_TIMEOUT_MS } as const;
    const { stdout } = await execa(command, args, { ...limits, shell: !args, env, extendEnv: false });
    return output.parse(JSON.parse(stdout));
  } catch {
    // Its output may hold keys, so none of it is passed on.
    const advice = "Run it by hand, with the account's env, to see why.";
    throw new AccessError('credentials-missing', `${name} failed or printed no credentials. ${advice}`);
  }
}
