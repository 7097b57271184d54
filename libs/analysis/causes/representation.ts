import { childOf, valueAt, type Json } from '#formats/json';
import type { Context } from '../context.ts';
import { equivalent, isEmpty, isZero, zerosIn } from '../diff/compare.ts';
import { onlyLayoutDiffers } from '../diff/documents.ts';
import { grantOf } from '../risk/grants.ts';
import { copiesOf } from '../diff/copies.ts';
import type { Difference } from '../diff/diff.ts';
import { isMeantWhenEmpty } from '../providers/spellings.ts';
import { exposes } from '../risk/exposure.ts';
import { isInDocument, zeroCounts } from '../source.ts';
import type { Subject } from '../subject.ts';
import type { AttributeCause, Verdict } from './cause.ts';
import { onlyBareBlocksDiffer } from './bare-blocks.ts';

export function noise(pattern: string, evidence: string): Verdict {
  return {
    cause: 'representation-only',
    confidence: 'proven',
    actionable: false,
    pattern,
    evidence: [evidence],
  };
}

function sameMeaning(difference: Difference, subject: Subject, context: Context): Verdict | null {
  const { attribute, path, before, after, entry } = difference;
  if (zeroCounts(subject, difference)) return null;
  if (isInDocument(context, subject, path) && zerosIn(before) !== zerosIn(after)) return null;
  // A tag with an empty value is still a tag, and a block with no settings is still a block.
  if (entry && (typeof path.at(-1) === 'number' || !isEmpty(before) || !isEmpty(after))) return null;
  if (isZero(before) && isZero(after)) return noise('empty', `${attribute} is empty either way.`);
  return equivalent(before, after)
    ? noise('equivalent', `${attribute} means the same, written another way.`)
    : null;
}

function relaid({ attribute }: Difference): Verdict {
  return noise('equivalent', `${attribute} holds the same document, written another way.`);
}

export const representationOfDrift: AttributeCause = (difference, subject, context) => {
  if (isMeantWhenEmpty(difference.path.at(-1))) return null;
  if (onlyLayoutDiffers(subject, difference, subject.stored, subject.actual)) return relaid(difference);
  const verdict = sameMeaning(difference, subject, context);
  if (verdict && grantOf(subject, difference, subject.stored, subject.actual)) return null;
  if (verdict || !onlyBareBlocksDiffer(difference, subject)) return verdict;
  // A rule that sets nothing limits nothing.
  if (exposes(difference, subject, context)) return null;
  return noise('empty', `${difference.attribute} differs only in blocks that set nothing.`);
};

export const representationOfPlan: AttributeCause = (difference, subject, context) => {
  const { attribute, path, before, after } = difference;
  const inForce = (copy: string): Json => valueAt(childOf(subject.actual, copy), path.slice(1));
  if (before === null && path.length === 2 && copiesOf(attribute).some((copy) => inForce(copy) === after)) {
    return noise(
      'default-tag',
      `The object already has this entry of ${attribute}, from the provider's defaults.`,
    );
  }
  if (onlyLayoutDiffers(subject, difference, subject.actual, subject.planned)) return relaid(difference);
  // Code that spells out `false` or `0` may be overriding a default.
  return before === null && (after === false || after === 0)
    ? null
    : sameMeaning(difference, subject, context);
};
