import { acceptedInCode } from './accepted-in-code.ts';
import { cascade } from './cascade.ts';
import { configChange } from './config-change.ts';
import { expectedMovement } from './expected-movement.ts';
import { provenByExperiment, rulingOn } from './experiment.ts';
import { lookAlike } from './look-alike.ts';
import { mirror } from './mirror.ts';
import { named, ofItsProvider, plannedByItsProvider } from './of-its-provider.ts';
import { outOfBand } from './out-of-band.ts';
import { movedByApply } from './moved-by-apply.ts';
import { perpetual } from './perpetual.ts';
import { settled } from './progress.ts';
import { providerPlan } from './provider-plan.ts';
import { newlyFilled, providerRead, wholeType } from './provider-read.ts';
import { rememberedDrift, rememberedPlan } from './remembered.ts';
import { reorderedDrift, reorderedPlan } from './reordered.ts';
import { representationOfDrift, representationOfPlan } from './representation.ts';
import { withinEntry } from './same-entry.ts';
import { unchangedCode } from './unchanged-code.ts';
import { unread } from './unread.ts';
import { emptyUpdate, volatile } from './volatile.ts';
import { backToIntended, wentBack } from './went-back.ts';
import type { Context } from '../context.ts';
import type { Difference } from '../diff/diff.ts';
import { shiftedAttribute } from '../moves/index-shift.ts';
import type { Subject } from '../subject.ts';
import type { AttributeCause, Verdict } from './cause.ts';

/** In each table the first rule with a verdict wins. Its name is recorded with the value. */
const CAUSES: Record<'drift' | 'plan', Record<string, AttributeCause>> = {
  drift: {
    unread,
    wentBack,
    rememberedDrift,
    ofItsProvider,
    mirror,
    newlyFilled,
    representationOfDrift,
    reorderedDrift,
    providerRead,
    lookAlike,
    volatile,
    settled,
    expectedMovement,
    withinEntry: withinEntry([ofItsProvider, providerRead, volatile, settled, expectedMovement]),
    wholeType,
    acceptedInCode,
    backToIntended,
    movedByApply,
  },
  plan: {
    shiftedAttribute,
    cascade,
    representationOfPlan,
    reorderedPlan,
    plannedByItsProvider,
    emptyUpdate,
    perpetual,
    rememberedPlan,
    providerPlan,
    unchangedCode,
  },
};

export function causeOf(
  origin: 'drift' | 'plan',
  difference: Difference,
  subject: Subject,
  context: Context,
): Verdict {
  const ruling = rulingOn(origin, difference, subject, context);
  let verdict: Verdict | null = null;
  for (const [name, cause] of Object.entries(CAUSES[origin])) {
    verdict ??= named(name, cause(difference, subject, context));
    if (ruling === 'both' && verdict?.cause === 'provider-change') verdict = null;
  }
  verdict ??=
    origin === 'drift'
      ? { ...outOfBand(difference, subject, context), rule: 'outOfBand' }
      : { ...configChange(difference, subject, context), rule: 'configChange' };
  return ruling === 'new-only' ? { ...provenByExperiment(verdict, context), rule: 'experiment' } : verdict;
}
