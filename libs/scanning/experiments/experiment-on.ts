import type { History } from '#analysis/history';
import type { Workspace } from '#config/workspace';
import type { StateHeader } from '#contracts/state';
import { stateMark } from '#features/anomalies/state';
import type { Experiment, Trial } from '#features/providers/shifts/comparison';
import { versionsOf } from '#features/providers/versions/spans';
import type { Context } from '../prepare/engine-choice.ts';
import { planExperiment } from './experiment.ts';
import type { ProviderUse } from '../outcome.ts';

export interface Sides extends Pick<Experiment, 'old' | 'new'> {
  /** What the workspace's other providers stay at. */
  providers: ProviderUse[];
  history: Omit<History, 'providers'>;
  /** The state that every plan must see; by default, the one that the first sees. */
  state?: StateHeader;
}

/** Plans a workspace in scratch copies under either of two sets of provider versions. */
export function experimentOn(workspace: Workspace, context: Context, sides: Sides): Experiment {
  const remembered = sides.providers;
  const current = versionsOf(remembered);
  let expected = sides.state;
  return {
    old: sides.old,
    new: sides.new,
    async plan(side, { refresh = true, experiment } = {}): Promise<Trial> {
      const versions = { ...current, ...sides[side] };
      const history = { ...sides.history, providers: { ...current, ...sides.old }, experiment };
      const { result, state, retry } = await planExperiment(
        workspace,
        { versions, refresh, history, remembered },
        context,
      );
      if (result.status === 'unknown' || !state)
        return { fault: result.message ?? '', retry: retry !== null };
      expected ??= state;
      if (stateMark(state) === stateMark(expected)) return { findings: result.findings };
      return { fault: 'The state was written between two plans.', retry: true };
    },
  };
}
