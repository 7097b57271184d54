import type { Finding } from '#contracts/finding';
import { unique } from '#util/collections';
import { listed } from '#util/wording';
import type { Context } from '../context.ts';
import { isFlapping } from '../causes/flapping.ts';
import { givesValue } from '../fleet/expression.ts';
import { revertedAndLeft } from './left-behind.ts';
import { ignoreOf, isConfigured } from '../source.ts';
import type { Draft } from '../causes/cause.ts';

export function warningsOf(finding: Finding, draft: Draft, context: Context): string[] {
  if (!finding.actionable) return [];
  const flapping = unique(finding.diff.filter(isFlapping).map(({ attribute }) => attribute));
  return [
    replacementWarning(draft),
    ...neverRepaired(finding, draft, context),
    partlyRepaired(finding, draft, context),
    refreshWarning(finding),
    flapping.length > 0 ? `Something keeps changing ${listed(flapping)}, so a revert will not last.` : null,
  ].filter((warning) => warning !== null);
}

function replacementWarning({ subject: { change }, ownsAction }: Draft): string | null {
  if (!ownsAction) return null;
  if (change?.action === 'forget-create') return 'The old object is not destroyed: it stays, unmanaged.';
  if (change?.action !== 'replace') return null;
  return change.actions[0] === 'create'
    ? 'create_before_destroy is set: the new object is made first, and needs a name of its own.'
    : 'create_before_destroy is not set: it is destroyed first, and is missing until the new one is ready.';
}

function neverRepaired(
  { cause, nextApply }: Finding,
  { subject, judged }: Draft,
  context: Context,
): string[] {
  if (cause !== 'out-of-band-change') return [];
  const revertsSome = judged.some(({ origin }) => origin === 'plan');
  return judged.flatMap(({ origin, difference: { attribute, path }, verdict }) => {
    if (origin !== 'drift' || verdict.actionable === false) return [];
    const ignore = ignoreOf(context, subject, path);
    if (ignore)
      return [`ignore_changes = [${ignore.entry}] hides this from every plan, so no apply will repair it.`];
    if (nextApply !== 'leaves' || revertsSome) return [];
    return isConfigured(context, subject, attribute) === true &&
      givesValue(context, subject, attribute) !== false
      ? [
          `The plan leaves ${attribute} although the code sets it, as under ignore_changes. No apply will repair it.`,
        ]
      : ['The code does not manage this value, so no apply will repair it.'];
  });
}

function partlyRepaired({ cause, nextApply }: Finding, draft: Draft, context: Context): string | null {
  if (cause !== 'out-of-band-change' || nextApply !== 'updates') return null;
  const { left } = revertedAndLeft(draft, context);
  return left.length > 0
    ? `The plan does not touch ${listed(left)}. Check ${left.length > 1 ? 'them' : 'it'} after the apply.`
    : null;
}

function refreshWarning({ cause, pattern, harm, nextApply, absorbed, diff }: Finding): string | null {
  if (absorbed || !diff.some(({ origin }) => origin === 'drift')) return null;
  if (cause === 'provider-change') {
    if (pattern === 'new-default') return null;
    return 'Do not apply refresh-only: it stores the misread value and erases the evidence, and the change stays planned.';
  }
  return harm === 'exposure' || nextApply === 'leaves'
    ? 'A refresh-only apply would hide this from later plans without repairing it.'
    : null;
}
