import { dataFolder } from '#system/folders';
import { serve, type ServeOptions } from '../../server/serve.ts';
import { interruptSignal } from '../interrupt.ts';

export interface ServeFlags extends ServeOptions {
  demo?: boolean;
}

/** The demo keeps its data apart, so that it never mixes with a real fleet's. */
async function enterDemo(): Promise<string> {
  const { prepareDemo } = await import('../../demo/prepare.ts');
  console.error('Setting up the demo fleet. To serve your own code, give its path.');
  process.env.DRIFTLINE_DATA_DIR = `${dataFolder()}/demo`;
  const { configPath, env } = await prepareDemo(dataFolder());
  Object.assign(process.env, env);
  return configPath;
}

export async function runServe(path: string | undefined, flags: ServeFlags): Promise<void> {
  const target = path ?? (flags.demo ? await enterDemo() : '.');
  await serve(target, flags, interruptSignal());
}
