import type { History } from '#analysis/history';
import { stateMark } from '#features/anomalies/state';
import { versionsOf } from '#features/providers/versions/spans';
import type { PreviousScan, Snapshot } from './outcome.ts';

/** What the analysis is told of the scan before. `now` has the inputs and state of this plan, by default the same. */
export function historySince(
  { snapshot, openFindings }: PreviousScan,
  now: Pick<Snapshot, 'inputsDigest' | 'state'> = snapshot,
): History {
  return {
    openFindings,
    inventory: snapshot.inventory,
    seen: snapshot.seen,
    providers: versionsOf(snapshot.providers),
    inputsChanged: now.inputsDigest !== snapshot.inputsDigest,
    stateChanged: stateMark(now.state) !== stateMark(snapshot.state),
  };
}
