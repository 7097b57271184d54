import { installModules } from '#engine/modules';
import { storedProvider } from '#engine/provider-store';
import { replay } from '#engine/relay/replay';
import type { Attempt } from '../attempt.ts';
import type { Subject } from '../subject.ts';
import { Upstream } from '../upstream.ts';
import { withCopiedFiles } from '../working-copy.ts';
import type { Recording } from './recordings.ts';

/**
 * Asks the providers the recorded questions again. False where something that the plan was made from has
 * moved, so that there is nothing to ask; throws where an answer differs or cannot be had.
 */
export async function answersAsRecorded(
  recording: Recording,
  subject: Subject,
  attempt: Attempt,
): Promise<boolean> {
  if (!(await new Upstream(subject.environment, attempt.signal).unchanged(recording.upstream))) return false;
  // Providers read and write files too, so they get a copy like the one that the engine had.
  return withCopiedFiles(subject, attempt, async ({ engine, cache }) => {
    const { modules, providers, sessions } = recording;
    if (modules) {
      const maxAgeMs = attempt.config.scanning.resolveEvery;
      const request = {
        identity: modules.identity,
        remote: true,
        maxAgeMs,
        digestOnly: !namesModuleFile(recording),
      };
      if ((await installModules(engine, cache, request)) !== modules.digest) return false;
    }
    const packages = await Promise.all(
      providers.map(({ source, version }) => storedProvider(engine, cache, source, version)),
    );
    if (packages.some(({ digest }, index) => digest !== providers[index]?.digest)) return false;

    for (const session of sessions) {
      const provider = packages.find(({ source }) => source === session.source);
      if (!provider) return false;
      await replay(session, provider, engine);
    }
    return true;
  });
}

function namesModuleFile({ sessions }: Recording): boolean {
  const calls = sessions.flatMap(({ configure, reads }) => [configure, ...reads]);
  return calls.some(({ request }) => request.includes('.terraform/modules'));
}
