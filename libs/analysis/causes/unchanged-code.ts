import type { AttributeCause } from './cause.ts';
import { OUTLASTED_PATTERNS } from './outlasting.ts';
import { referencesOf } from './references.ts';

/** A planned change that is new although the code and the provider are as at the last scan. */
export const unchangedCode: AttributeCause = ({ attribute }, subject, context) => {
  const { history } = context;
  if (!history || history.inputsChanged) return null;
  const open = context.openFindings(subject.address);
  const known = open.find(
    ({ cause, attributes }) => cause === 'config-change' && attributes.includes(attribute),
  );
  // A change that had outlasted an apply, and were still the same, would not have come this far.
  const hadOutlasted = Object.values(OUTLASTED_PATTERNS).includes(known?.pattern ?? '');
  if (known && hadOutlasted) return null;
  if (known) return { cause: 'config-change', pattern: known.pattern, evidence: known.evidence };

  const since = `The code is as at the last scan, which planned no such change of ${attribute}.`;
  const { blocks, complete } = referencesOf(context, subject, attribute);
  const upstream = complete ? blocks : [...blocks, ...(subject.state?.dependsOn ?? [])];
  if (!history.stateChanged || upstream.some((block) => context.plan.blocks.get(block)?.managed === false)) {
    const evidence = [
      since,
      'Its value comes from something that the code reads: a data source or a function.',
    ];
    return { cause: 'config-change', pattern: 'outside-input', evidence };
  }
  return {
    cause: 'out-of-band-change',
    absorbed: true,
    evidence: [since, 'The state was written since: by a refresh-only apply, or by an apply of other code.'],
  };
};
