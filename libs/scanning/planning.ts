import path from 'node:path';
import { ScanFailure } from '#engine/failure';
import type { PlanMode } from '#engine/plan';
import { writeOverride } from '#engine/private-state';
import type { Plan } from '#formats/plan';
import { collectSecrets } from '#formats/secrets';
import type { Attempt } from './attempt.ts';
import { relayedPlan } from './relayed-plan.ts';
import type { WorkingCopy } from './working-copy.ts';

export interface Planned {
  plan: Plan;
  notes: string[];
}

export async function planCopy(copy: WorkingCopy, attempt: Attempt, mode: PlanMode): Promise<Plan> {
  try {
    const planned = await relayedPlan(copy, attempt, mode);
    attempt.log.hide(() => collectSecrets(planned));
    return planned;
  } catch (error) {
    if (!(error instanceof ScanFailure) || error.reason !== 'state-newer-provider') throw error;
    const versions = copy.providers.uses.map(({ source, version }) => `${source} ${version}`).join(', ');
    throw new ScanFailure(error.reason, `This scan ran ${versions}. ${error.message}`);
  }
}

/**
 * `prevent_destroy` stops a plan half way, just when it matters most. So the copy is planned again
 * without it, and the result shows what the protection is holding back.
 */
export async function planWhole(copy: WorkingCopy, attempt: Attempt, mode: PlanMode): Promise<Planned> {
  try {
    return { plan: await planCopy(copy, attempt, mode), notes: [] };
  } catch (error) {
    if (!(error instanceof ScanFailure) || error.reason !== 'prevent-destroy') throw error;
    liftProtection(copy);
    const note = 'The next apply will fail, because it would destroy a resource that has prevent_destroy.';
    return { plan: await planCopy(copy, attempt, mode), notes: [note] };
  }
}

function liftProtection({ code, engine }: WorkingCopy): void {
  for (const { folder, resources } of code.modules.values()) {
    const blocks = resources
      .filter(({ mode, lifecycle }) => mode === 'managed' && lifecycle.preventDestroy)
      .map(
        ({ type, name }) =>
          `resource "${type}" "${name}" {\n  lifecycle {\n    prevent_destroy = false\n  }\n}\n`,
      );
    if (blocks.length > 0) writeOverride(path.resolve(engine.cwd, folder), 'protection', blocks.join(''));
  }
}
