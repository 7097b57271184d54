import type { PreviousScan, ScanOutcome } from '#scanning/outcome';
import { counted } from '../wording.ts';
import { about, type Sighting } from './sighting.ts';
import { stateMark } from './state.ts';

const FEWEST_LOST = 5;
const SHARE_LOST = 0.3;

/** Resources left the state, and the code did not ask for that. */
export function resourceCountFell(
  workspace: { id: string; name: string },
  previous: PreviousScan | null,
  { state, snapshot, result }: ScanOutcome,
): Sighting | null {
  const before = previous?.snapshot.state.resourceCount ?? 0;
  if (!previous || !state || state.resourceCount === null) return null;
  const plannedToGo = previous.openFindings.filter(({ nextApply }) => nextApply === 'destroys').length;
  const wantedBack = result.findings.filter(({ nextApply }) => nextApply === 'creates').length;
  const fall = before - state.resourceCount;
  // After a merge, the code asked for every removal that the plan does not undo.
  const merged = snapshot !== null && snapshot.inputsDigest !== previous.snapshot.inputsDigest;
  const lost = merged ? Math.min(fall, wantedBack) : fall - plannedToGo;
  if (lost < FEWEST_LOST || lost < before * SHARE_LOST) return null;
  return {
    ...about('resource-count-fell', workspace),
    mark: stateMark(state),
    severity: 'high',
    title: `The state of ${workspace.name} fell from ${before} resources to ${state.resourceCount}`,
    evidence: [
      `The serial went from ${previous.snapshot.state.serial} to ${state.serial}.`,
      wantedBack > 0
        ? `The next apply creates ${counted(wantedBack, 'resource')}.`
        : 'No plan that Driftline saw removed them.',
    ],
    nextStep:
      'Find out whether they were destroyed or only removed from state, before an apply makes them again.',
  };
}
