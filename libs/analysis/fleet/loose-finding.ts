import type { Finding } from '#contracts/finding';
import { asDrift } from '../causes/absorbed.ts';
import type { Verdict } from '../causes/cause.ts';
import type { Context } from '../context.ts';
import type { Difference } from '../diff/diff.ts';
import { findingOf } from '../finding.ts';
import type { Subject } from '../subject.ts';

/** The finding for one entry or setting that no apply repairs, whatever else the plan does to its object. */
export function looseFinding(
  owner: Subject,
  difference: Difference,
  verdict: Verdict,
  context: Context,
): Finding {
  const subject = {
    ...asDrift(owner, [difference]),
    change: owner.change && { ...owner.change, action: 'no-op' as const },
    pending: [],
  };
  const judged = [{ origin: 'drift' as const, difference, verdict }];
  // Advice and risk are the same whether or not a scan saw it arrive.
  const cause = 'out-of-band-change';
  const finding = findingOf({ subject, cause, verdicts: [verdict], judged, ownsAction: false }, context);
  return {
    ...finding,
    cause: verdict.cause,
    diff: finding.diff.map(({ moved: _, ...diff }) => diff),
    // Nothing is hidden by an apply that a scan does not go on to report.
    warnings: finding.warnings.filter((warning) => !warning.startsWith('A refresh-only apply')),
  };
}
