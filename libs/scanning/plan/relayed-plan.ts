import { plan, type PlanMode } from '#engine/plan';
import { givenArguments } from '#engine/relay/given-arguments';
import { Recorder } from '#engine/relay/recorder';
import { Relay } from '#engine/relay/relay';
import type { Plan } from '#formats/plan/plan';
import { messageOf } from '#util/errors';
import type { Attempt } from '../attempt.ts';
import { readsCallerName } from '../probe/caller-name.ts';
import { relayedSecrets } from '../prepare/secrets.ts';
import type { ScanLog } from '../scan-log.ts';
import type { WorkingCopy } from '../prepare/working-copy.ts';

/** A lone provider trades memory for speed. Each alias is one more process, and then memory is what runs out. */
const SPARING_MEMORY = { GOGC: '60' };

class RelayFailure extends Error {}

/** Plans through the relay, or with the plain engine where that is off or fails. Sets `copy.reads`. */
export async function relayedPlan(
  copy: WorkingCopy,
  { config, log }: Attempt,
  mode: PlanMode,
): Promise<Plan> {
  copy.reads = { blocker: 'The setting scanning.relay is off.' };
  if (config.scanning.relay) {
    try {
      return await planThroughRelay(copy, log, mode);
    } catch (error) {
      copy.engine.signal.throwIfAborted();
      if (!(error instanceof RelayFailure)) throw error;
      log.write(`warning: Planning again without the relay: ${error.message}`);
      copy.reads = {
        blocker: 'The relay does not work with this engine or provider. The scan log says why.',
      };
    }
  }
  return plan(copy.engine, mode);
}

async function planThroughRelay(copy: WorkingCopy, log: ScanLog, mode: PlanMode): Promise<Plan> {
  const { engine, cache, answers } = copy;
  const providers = copy.providers.packages;
  const recorder = new Recorder(readsCallerName(copy) ? 'generated' : 'any');
  log.hideInErrors(() => relayedSecrets(recorder));
  const relay = await Relay.open({
    providers,
    launch: hasAliases(copy) ? { ...engine, env: { ...SPARING_MEMORY, ...engine.env } } : engine,
    cache,
    types: typesOf(copy),
    recorder,
    answers,
  }).catch((error: unknown) => {
    throw new RelayFailure(messageOf(error));
  });
  try {
    const planned = await plan({ ...engine, env: { ...engine.env, ...relay.env } }, mode);
    if (relay.trouble !== null) throw new RelayFailure(relay.trouble);
    const { blocker, planning } = recorder;
    copy.givenArguments = givenArguments(recorder.planRequests, recorder.validateRequests);
    copy.reads = blocker === null ? { sessions: recorder.sessions(), planning } : { blocker };
    // As with a wrapper that drops the environment: the engine then starts providers that nobody records.
    if (providers.length > 0 && !relay.wasUsed) copy.reads = { blocker: 'The engine did not use the relay.' };
    return planned;
  } catch (error) {
    if (relay.trouble !== null) throw new RelayFailure(relay.trouble);
    // So early a failure can come from the socket or the cached schema as well as from the code.
    if (providers.length > 0 && !recorder.reachedProvider)
      throw new RelayFailure('the plan failed before its first read');
    throw error;
  } finally {
    await relay.close();
  }
}

function hasAliases({ code }: WorkingCopy): boolean {
  const blocks = [...code.modules.values()].flatMap(({ providerBlocks }) => providerBlocks);
  return blocks.some(({ attributes }) => attributes.has('alias'));
}

function typesOf({ code, stateTypes }: WorkingCopy): Set<string> | null {
  if (!stateTypes || code.problems.length > 0 || code.missingModules.length > 0) return null;
  const inCode = [...code.modules.values()].flatMap(({ resources, moved }) => [
    ...resources.map(({ type }) => type),
    ...moved.flatMap(({ from }) => from.split('.')),
  ]);
  return new Set([...stateTypes, ...inCode]);
}
