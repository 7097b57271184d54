import { acceptedInCode } from './causes/accepted-in-code.ts';
import { cascade } from './causes/cascade.ts';
import { configChange } from './causes/config-change.ts';
import { expectedMovement } from './causes/expected-movement.ts';
import { provenByExperiment, rulingOn } from './causes/experiment.ts';
import { lookAlike } from './causes/look-alike.ts';
import { mirror } from './causes/mirror.ts';
import { outOfBand } from './causes/out-of-band.ts';
import { settled } from './causes/progress.ts';
import { providerPlan } from './causes/provider-plan.ts';
import { newlyFilled, providerRead, wholeType } from './causes/provider-read.ts';
import { rememberedDrift, rememberedPlan } from './causes/remembered.ts';
import { representationOfDrift, representationOfPlan } from './causes/representation.ts';
import { withinEntry } from './causes/same-entry.ts';
import { unchangedCode } from './causes/unchanged-code.ts';
import { unread } from './causes/unread.ts';
import { emptyUpdate, volatile } from './causes/volatile.ts';
import type { Context } from './context.ts';
import type { Difference } from './diff.ts';
import { shiftedAttribute } from './moves/index-shift.ts';
import type { Subject } from './subject.ts';
import type { AttributeCause, Verdict } from './verdict.ts';

/** In each list the first cause with a verdict wins. */
const CAUSES: Record<'drift' | 'plan', AttributeCause[]> = {
  drift: [
    unread,
    rememberedDrift,
    mirror,
    newlyFilled,
    representationOfDrift,
    providerRead,
    lookAlike,
    volatile,
    settled,
    expectedMovement,
    withinEntry([providerRead, volatile, settled, expectedMovement]),
    wholeType,
    acceptedInCode,
  ],
  plan: [
    shiftedAttribute,
    cascade,
    representationOfPlan,
    emptyUpdate,
    rememberedPlan,
    providerPlan,
    unchangedCode,
  ],
};

export function causeOf(
  origin: 'drift' | 'plan',
  difference: Difference,
  subject: Subject,
  context: Context,
): Verdict {
  const ruling = rulingOn(origin, difference, subject, context);
  let verdict: Verdict | null = null;
  for (const cause of CAUSES[origin]) {
    verdict ??= cause(difference, subject, context);
    if (ruling === 'both' && verdict?.cause === 'provider-change') verdict = null;
  }
  verdict ??= (origin === 'drift' ? outOfBand : configChange)(difference, subject, context);
  return ruling === 'new-only' ? provenByExperiment(verdict, context) : verdict;
}
