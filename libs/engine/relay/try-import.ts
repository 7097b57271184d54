import type { Diagnostic } from '../diagnostics.ts';
import type { RunOptions } from '../process.ts';
import { callPath, errorIn, schemaCallPath } from './calls.ts';
import { startProvider, type ProviderPackage } from './provider-process.ts';
import type { Session } from './recorder.ts';
import { messageOfFields } from './wire.ts';

const DIAGNOSTICS = 2;

/** For each id, the error that a provider gives when asked to import it, or null. An import only reads. */
export async function tryImports(
  session: Session,
  provider: ProviderPackage,
  launch: RunOptions,
  { type, ids }: { type: string; ids: string[] },
): Promise<(Diagnostic | null)[]> {
  const running = await startProvider(provider, launch);
  try {
    if (session.needsSchemaCall) await running.call(schemaCallPath(running.protocol), Buffer.alloc(0));
    await running.call(session.configure.method, session.configure.request);
    const errors: (Diagnostic | null)[] = [];
    for (const id of ids) {
      const method = callPath(running.protocol, 'ImportResourceState');
      const error = errorIn(await running.call(method, messageOfFields({ 1: type, 2: id })), DIAGNOSTICS);
      errors.push(error && { ...error, severity: 'error', place: id });
    }
    return errors;
  } finally {
    await running.stop();
  }
}
