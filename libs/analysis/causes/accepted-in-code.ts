import { parsePath } from '#formats/attribute-path';
import { childOf, valueAt, type Json } from '#formats/json';
import { fieldAt } from '#formats/schema/schema';
import { equivalent } from '../diff/compare.ts';
import type { Context } from '../context.ts';
import { originalOf } from '../diff/copies.ts';
import { overlap, type Difference } from '../diff/diff.ts';
import { givesValue } from '../fleet/expression.ts';
import { applyLeaves, ignoreOf, isConfigured, sourceOf } from '../source.ts';
import { isReplaced, type Subject } from '../subject.ts';
import type { AttributeCause } from './cause.ts';

/** Later scans look for this sentence in stored findings, so its wording is part of the stored format. */
function evidenceFor(attribute: string): string {
  return `The code already has the cloud's ${attribute}; only the state is behind.`;
}

/** Whether the engine gave the provider this value, or as many entries of its list as the cloud has. */
function isGiven({ path, after }: Difference, { type, actual }: Subject, { input }: Context): boolean {
  const all = input.givenArguments?.(type, childOf(actual, 'id')) ?? [];
  const agrees = (given: Json): boolean => {
    const [list, value] = [valueAt(given, path.slice(0, -1)), valueAt(given, path)];
    if (!Array.isArray(list)) return value !== null && equivalent(value, after);
    const inCloud = valueAt(actual, path.slice(0, -1));
    return list.length > 0 && Array.isArray(inCloud) && inCloud.length === list.length;
  };
  return all.length > 0 && all.every(agrees);
}

/** Whether the code now asks for what the cloud has. */
function codeAgrees(difference: Difference, subject: Subject, context: Context): boolean {
  const { attribute: changed, path } = difference;
  const original = originalOf(path);
  const attribute = String(original[0]);
  if (applyLeaves(subject, path) === false) return false;
  const constant = valueAt(subject.block?.expressions ?? null, [attribute, 'constant_value']);
  if (constant !== null && original === path) return equivalent(constant, childOf(subject.actual, attribute));
  // An expression may give null, or the value be ignored, and then too the plan is silent.
  const isWrittenOut =
    original === path && path.length === 1 && givesValue(context, subject, attribute) === true;
  // Where the provider fills nothing in, it plans whatever the code gives, null too. `tags` covers default tags.
  const isPlannedAnyway =
    sourceOf(context, subject.address) !== null &&
    fieldAt(subject.schema, attribute === 'tags' ? original : path)?.computed === false;
  // Blocks that are written out, unlike `dynamic` ones, always give the whole list.
  const isListed =
    path.length === 2 &&
    sourceOf(context, subject.address)?.attributes.get(attribute)?.source === '' &&
    childOf(subject.block?.expressions ?? null, attribute) !== null;
  const wasReverted = context
    .openFindings(subject.address)
    .some(
      ({ diff, evidence }) =>
        evidence.includes(evidenceFor(changed)) ||
        diff.some((old) => old.origin === 'plan' && overlap(originalOf(parsePath(old.path)), original)),
    );
  return (
    (wasReverted || isWrittenOut || isPlannedAnyway || isListed || isGiven(difference, subject, context)) &&
    subject.change !== null &&
    !isReplaced(subject) &&
    (isConfigured(context, subject, attribute) === true || (isPlannedAnyway && attribute === 'tags')) &&
    ignoreOf(context, subject, path) === null
  );
}

export const acceptedInCode: AttributeCause = (difference, subject, context) =>
  codeAgrees(difference, subject, context)
    ? {
        cause: 'out-of-band-change',
        actionable: false,
        pattern: 'accepted',
        evidence: [evidenceFor(difference.attribute)],
      }
    : null;
