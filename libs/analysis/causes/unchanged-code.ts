import type { AttributeCause } from '../verdict.ts';

/** A planned change that is new although the code and the provider are as at the last scan. */
export const unchangedCode: AttributeCause = ({ attribute }, subject, context) => {
  const { history } = context;
  if (!history || history.inputsChanged) return null;
  const open = context.openFindings(subject.address);
  if (open.some(({ cause, attributes }) => cause === 'config-change' && attributes.includes(attribute)))
    return null;
  const since = `The code is as at the last scan, which planned no such change of ${attribute}.`;
  if (!history.stateChanged) {
    const fromOutside = 'The state is the same too, so the value comes from a data source or a function.';
    return { cause: 'unexplained', evidence: [since, fromOutside] };
  }
  return {
    cause: 'out-of-band-change',
    absorbed: true,
    evidence: [since, 'The state was written since: by a refresh-only apply, or by an apply of other code.'],
  };
};
