import type { Finding } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import { groupBy } from '#util/collections';
import { asDrift } from '../causes/absorbed.ts';
import type { Verdict } from '../causes/cause.ts';
import { rewriteOf } from '../causes/rewrites.ts';
import type { Context } from '../context.ts';
import { equivalent } from '../diff/compare.ts';
import { differences, overlap, type Difference } from '../diff/diff.ts';
import { withValue } from '../diff/undo.ts';
import { hooksOf } from '../providers/hooks.ts';
import { exposes } from '../risk/exposure.ts';
import { applyLeaves, ignoreOf, sourceOf } from '../source.ts';
import { isReplaced, type Subject } from '../subject.ts';
import { intendedValue, type Intended } from './intended.ts';
import { looseFinding } from './loose-finding.ts';
import { currentLeaves, type Leaf } from './movement.ts';
import type { Entry } from './seen.ts';
import { slotOf } from './slots.ts';

// A plan is silent about a setting that the code leaves out or ignores. Once the state has taken in a change of
// it, only what the code or the cloud would give a new object can show that change.

/** Whether a plan says nothing of a value, whatever it is. Where the code gives one, the provider has compared it. */
function isUnwatched({ path }: Leaf, { from }: Intended, subject: Subject, context: Context): boolean {
  return (
    applyLeaves(subject, path) === true &&
    (from === 'default' || ignoreOf(context, subject, path) !== null) &&
    !slotOf(subject, String(path[0]), context)
  );
}

/** Null where the difference is one that the code expects, or only a spelling. */
function verdictOn(
  difference: Difference,
  { from }: Intended,
  subject: Subject,
  context: Context,
): Verdict | null {
  const { attribute, path, before, after } = difference;
  const parent = { type: subject.type, values: subject.actual ?? {}, account: null };
  if (hooksOf(subject.type).entryKind?.(parent, attribute, after) === 'default') return null;
  if (rewriteOf(before, after)) return null;
  const actionable = exposes(difference, asDrift(subject, [difference]), context);
  const isExpected =
    ignoreOf(context, subject, path)?.blanket === false ||
    context.knowledge.has('elastic', subject.type, path);
  if (isExpected && !actionable) return null;
  const evidence =
    from === 'code'
      ? [`The code gives another ${attribute}, under ignore_changes, and no scan saw it change.`]
      : [
          `No code sets ${attribute}, and a new object would have another value. No scan saw it change.`,
          'It was set outside Terraform, or the object is older than that default.',
        ];
  const summary = `${attribute} is not ${from === 'code' ? 'as in the code' : 'the default, and no code sets it'}${actionable ? '; no apply will repair it' : ''}.`;
  return { cause: 'undeclared', actionable, evidence, summary };
}

function findingsAt(leaf: Leaf, subject: Subject, context: Context): Finding[] {
  const { path, value } = leaf;
  const holdsBlocks = Array.isArray(value) && value.some((item) => typeof item === 'object');
  const intended = value === null || holdsBlocks ? null : intendedValue(subject, path, context);
  if (!intended || equivalent(intended.value, value) || !isUnwatched(leaf, intended, subject, context))
    return [];
  return differences(withValue({}, path, intended.value), withValue({}, path, value)).flatMap(
    (difference) => {
      // A set that only comes in another order.
      if (Array.isArray(difference.before) && Array.isArray(difference.after)) return [];
      const verdict = verdictOn(difference, intended, subject, context);
      return verdict ? [looseFinding(subject, difference, verdict, context)] : [];
    },
  );
}

/** The settings that are not what the code would give a new object, less those that `findings` report as changed. */
export function undeclaredSettings(context: Context, findings: Finding[]): Entry[] {
  const reported = groupBy(
    findings.filter(({ actionable }) => actionable),
    ({ address }) => address,
  );
  return [...currentLeaves(context)].flatMap(([subject, leaves]) => {
    const source = sourceOf(context, subject.address);
    const mayHaveOne =
      source?.lifecycle.ignoreChanges.length || context.knowledge.defaultsOf(subject.type).size;
    if (!mayHaveOne || subject.planned === null || isReplaced(subject)) return [];
    const address = context.masks.prose(subject.address);
    const changed = (reported.get(address) ?? []).flatMap(({ diff }) =>
      diff.map(({ path }) => parsePath(path)),
    );
    return leaves
      .filter((leaf) => !changed.some((path) => overlap(path, leaf.path)))
      .flatMap((leaf) =>
        findingsAt(leaf, subject, context).map((finding) => ({
          address,
          attribute: String(leaf.path[0]),
          keys: [],
          account: null,
          region: null,
          mark: leaf.mark,
          finding,
        })),
      );
  });
}
