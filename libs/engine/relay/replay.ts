import pLimit from 'p-limit';
import type { RunOptions } from '../process.ts';
import { answerDigest, typeOfRead } from './answers.ts';
import { kindOfCall, schemaCallPath } from './calls.ts';
import { startProvider, type ProviderPackage } from './provider-process.ts';
import type { Session } from './recorder.ts';
import { fieldAt, fieldsOf } from './wire.ts';

/** As many reads at once as the engine makes. */
const PARALLELISM = 10;
const DIAGNOSTICS = 1;
const SEVERITY = 1;
const WARNING = 2;

export class Disagreement extends Error {
  constructor(readonly type: string) {
    super(`a read of ${type} gave another answer`);
  }
}

/** Asks a fresh provider the recorded questions. Throws at the first different answer, or any fault. */
export async function replay(session: Session, provider: ProviderPackage, launch: RunOptions): Promise<void> {
  const running = await startProvider(provider, launch);
  const limit = pLimit(PARALLELISM);
  try {
    const { protocol } = running;
    const { configure, reads } = session;
    const onlyLooks =
      kindOfCall(protocol, configure.method) === 'configure' &&
      reads.every(({ method }) => kindOfCall(protocol, method) === 'read');
    if (!onlyLooks) throw new Error('the recording holds a call that is not a read');

    if (session.needsSchemaCall) await running.call(schemaCallPath(protocol), Buffer.alloc(0));
    const refused = fieldsOf(await running.call(configure.method, configure.request)).some(
      ({ number, value }) => number === DIAGNOSTICS && fieldAt(value, SEVERITY)?.[0] !== WARNING,
    );
    if (refused) throw new Error(`${provider.source} refused its configuration`);

    await limit.map(reads, async ({ method, request, digest }) => {
      const answer = await running.call(method, request);
      if (answerDigest(method, request, answer, session.ignoredNames) !== digest)
        throw new Disagreement(typeOfRead(request));
    });
  } finally {
    limit.clearQueue();
    await running.stop();
  }
}
