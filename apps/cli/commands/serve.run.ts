import { serve, type ServeOptions } from '../../server/serve.ts';
import { interruptSignal } from '../interrupt.ts';

export interface ServeFlags extends ServeOptions {
  demo?: boolean;
}

export async function runServe(path: string | undefined, flags: ServeFlags): Promise<void> {
  await serve(path ?? '.', flags, interruptSignal());
}
