import type { AttributeDiff, Finding } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import { childOf, type Json } from '#formats/json';
import type { Context } from '../context.ts';
import { holds, type Difference } from '../diff.ts';
import { applyLeaves, ignoreOf, isConfigured } from '../source.ts';
import type { Subject } from '../subject.ts';
import type { Judged } from '../verdict.ts';
import { mirror } from './mirror.ts';
import { verdictOf } from './remembered.ts';

const ABSORBED = 'The drift was written into state, as a refresh-only apply does, and not repaired.';

/** Drift of the last scan that the plan no longer shows, though the cloud still has the value. */
export function absorbedDrift(subject: Subject, context: Context): Judged[] {
  if (subject.actual === null || subject.deposed) return [];
  return context.openFindings(subject.address).flatMap((finding) => {
    if (!finding.actionable || !(finding.absorbed || context.history?.stateChanged)) return [];
    const evidence = [...finding.evidence, ABSORBED];
    const verdict = { ...verdictOf(finding), evidence, absorbed: true };
    return finding.diff.flatMap((old): Judged[] => {
      const difference = differenceOf(old);
      const lingers = old.origin === 'drift' && stillMatters(difference, finding, subject, context);
      return lingers && stillHolds(difference, old, subject, context)
        ? [{ origin: 'drift', difference, verdict }]
        : [];
    });
  });
}

function differenceOf({ attribute, path, before, after }: AttributeDiff): Difference {
  const entry = path !== attribute && (before === null || after === null);
  return { attribute, path: parsePath(path), before: before as Json, after: after as Json, entry };
}

/** False once the code has taken the value on, and for a computed value that was only news. */
function stillMatters(difference: Difference, finding: Finding, subject: Subject, context: Context): boolean {
  const { attribute, path } = difference;
  const leaves = applyLeaves(subject, path);
  if (leaves === null ? finding.nextApply !== 'leaves' : !leaves) return true;
  const guarded = finding.harm === 'exposure';
  const ignore = ignoreOf(context, subject, path);
  if (ignore) return ignore.blanket || guarded;
  const listsChildren = context.knowledge.childTypes('mirrors', subject.type, attribute).length > 0;
  return (
    (guarded || listsChildren) &&
    isConfigured(context, subject, attribute) !== true &&
    mirror(difference, subject, context) === null
  );
}

function stillHolds(difference: Difference, old: AttributeDiff, subject: Subject, context: Context): boolean {
  const { attribute, path, before, after } = difference;
  const driftsNow = subject.drifted.some(
    (now) =>
      context.masks.difference(subject, now).path === old.path &&
      (!now.entry || holds([now.before, now.after], [0], before ?? after)),
  );
  if (driftsNow) return false;
  if (old.sensitive) return applyLeaves(subject, path) === false && !context.history?.inputsChanged;
  const actual = {
    [attribute]: context.masks.value(subject, [attribute], childOf(subject.actual, attribute)),
  };
  return after === null && typeof path.at(-1) === 'number'
    ? !holds(actual, path, before)
    : holds(actual, path, after);
}
