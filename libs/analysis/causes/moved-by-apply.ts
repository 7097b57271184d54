import { isZero, same } from '../diff/compare.ts';
import type { Json } from '#formats/json';
import { overlap, type Difference } from '../diff/diff.ts';
import { hasWrittenDependent, movedIn } from '../fleet/movement.ts';
import { slotOf } from '../fleet/slots.ts';
import { exposes } from '../risk/exposure.ts';
import { applyLeaves, isConfigured, isInDocument } from '../source.ts';
import type { AttributeCause } from './cause.ts';
import { isBadNews } from './progress.ts';
import type { Context } from '../context.ts';
import type { Subject } from '../subject.ts';

const RULE = 'movedByApply';

/** A child that comes or goes fills, empties or counts something in its parent. It does not put one text for another. */
export function couldBeByChild(
  { attribute, path, before, after }: Difference,
  subject: Subject,
  context: Context,
): boolean {
  // A document of any shape has no computed fields for a child to move.
  if (isInDocument(context, subject, path)) return false;
  const isCount =
    typeof after === 'number' && !/(?:timeout|ttl|period|interval|seconds|port)$/.test(attribute);
  return isZero(before) || isZero(after) || isCount || Array.isArray(after);
}

/** An apply reads a parent before it writes the children, so what they do to it shows as drift until the next one. */
export const movedByApply: AttributeCause = (difference, subject, context) => {
  const { attribute, path } = difference;
  const isNew = movedIn(subject, context).some((one) => one.mark !== one.last && overlap(one.path, path));
  const wasSo = (): boolean => {
    const now = context.masks.difference(subject, difference);
    return context
      .openFindings(subject.address)
      .some(({ diff }) =>
        diff.some(
          (old) => old.rule === RULE && old.path === now.path && same(old.after as Json, now.after as Json),
        ),
      );
  };
  if (
    !(isNew ? hasWrittenDependent(subject, context) && couldBeByChild(difference, subject, context) : wasSo())
  )
    return null;
  // An entry that no child declares is not a child's doing.
  if (slotOf(subject, attribute, context)?.whole === false) return null;
  const isOwn = isConfigured(context, subject, attribute) !== false || applyLeaves(subject, path) !== true;
  if (isOwn || isBadNews(difference) || exposes(difference, subject, context)) return null;
  return {
    cause: 'representation-only',
    actionable: false,
    pattern: 'applied',
    rule: RULE,
    evidence: [`${attribute} moved with an apply that wrote something that belongs to this object.`],
  };
};
