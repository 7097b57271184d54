import pLimit from 'p-limit';
import type { RunOptions } from '../process.ts';
import { sameAnswer, typeOfRead, type Exchange } from './answers.ts';
import { kindOfCall, reportsError, schemaCallPath } from './calls.ts';
import { keyOf, KnownAnswers } from './known-answers.ts';
import { configurationOf } from './provider-pool.ts';
import { startProvider, type ProviderPackage } from './provider-process.ts';
import type { Session } from './recorder.ts';

/** As many reads at once as the engine makes. */
const PARALLELISM = 10;
/** A probe waits for the cloud most of the time, and Go's idle threads would spend a tenth of its CPU spinning. */
const ONE_THREAD = { GOMAXPROCS: '1' };
/** Most of a short probe is the provider's start. With this much room it ends before any garbage is collected. */
const ROOMY = { GOGC: '1200', GOMEMLIMIT: '1GiB' };
const FEW_READS = 150;

export class Disagreement extends Error {
  constructor(readonly type: string) {
    super(`a read of ${type} gave another answer`);
  }
}

/**
 * Asks a fresh provider the recorded questions. Throws at the first different answer, or any fault.
 * `answers` keeps what was received by then, so that the engine asks only for the rest.
 */
export async function replay(
  session: Session,
  provider: ProviderPackage,
  launch: RunOptions,
  answers = new KnownAnswers(),
): Promise<void> {
  const env = { ...ONE_THREAD, ...(session.reads.length <= FEW_READS && ROOMY), ...launch.env };
  const running = await startProvider(provider, { ...launch, env });
  try {
    const { protocol } = running;
    const { configure, reads } = session;
    const onlyLooks =
      kindOfCall(protocol, configure.method) === 'configure' &&
      reads.every(({ method }) => kindOfCall(protocol, method) === 'read');
    if (!onlyLooks) throw new Error('the recording holds a call that is not a read');

    if (session.needsSchemaCall) await running.call(schemaCallPath(protocol), Buffer.alloc(0));
    if (reportsError(configure.method, await running.call(configure.method, configure.request)))
      throw new Error(`${provider.source} refused its configuration`);

    const configuration = configurationOf(configure).digest;
    const compare = async (read: Exchange): Promise<void> => {
      const { method, request } = read;
      const key = keyOf({ provider, configuration, method, request });
      const answer = await answers.read(key, method, () => running.call(method, request));
      if (!sameAnswer(read, answer, session.ignoredNames)) throw new Disagreement(typeOfRead(request));
    };
    // Reads that are under way at the first fault are left to finish, or the engine would repeat them.
    const faults: unknown[] = [];
    await pLimit(PARALLELISM).map(reads, async (read) => {
      if (faults.length === 0) await compare(read).catch((error: unknown) => faults.push(error));
    });
    if (faults.length > 0) throw faults[0];
  } finally {
    await running.stop();
  }
}
