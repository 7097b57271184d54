import type { Fix } from '#contracts/finding';
import { blockAddress } from '#formats/address';
import { indexed, type Context } from '../context.ts';
import { equivalent } from '../diff/compare.ts';
import { originalOf } from '../diff/copies.ts';
import { isUnknown, type Difference } from '../diff/diff.ts';
import { showsAsDrift } from '../fleet/movement.ts';
import { isConfigured, sourceOf } from '../source.ts';
import { isReplaced, type Subject } from '../subject.ts';
import type { AttributeCause } from './cause.ts';
import { outlasted, OUTLASTED_PATTERNS, type Outlasted } from './outlasting.ts';
import { referencesOf } from './references.ts';

const IMPURE = /\b(?:timestamp|plantimestamp|uuid|bcrypt)\(/;

const changingBlocks = indexed(
  ({ subjects }) =>
    new Set(
      subjects
        .filter(({ change }) => change && change.action !== 'no-op')
        .map(({ address }) => blockAddress(address)),
    ),
);

/** A value that is unknown though all that it is made from is known comes from a function such as `timestamp()`. */
function isImpure({ path, after }: Difference, subject: Subject, context: Context): boolean {
  const attribute = String(originalOf(path)[0]);
  const source = sourceOf(context, subject.address)?.attributes.get(attribute)?.source ?? '';
  if (!isUnknown(after)) return source.includes('plantimestamp(') || (after === null && IMPURE.test(source));
  const { blocks, complete } = referencesOf(context, subject, attribute);
  const upstream = complete ? blocks : [...blocks, ...(subject.state?.dependsOn ?? [])];
  return IMPURE.test(source) || !upstream.some((block) => changingBlocks(context).has(block));
}

/** A diff that every plan has, so that no apply ends it. */
export const perpetual: AttributeCause = ({ attribute }, subject, context) => {
  const location = sourceOf(context, subject.address)?.location ?? null;
  const fixOf = (title: string): Fix => ({ kind: 'other', title, code: null, location });
  const changes = subject.pending.filter(
    (one) => isConfigured(context, subject, one.attribute) !== false && (one.after !== null || one.entry),
  );
  if (changes.length > 0 && changes.every((one) => isImpure(one, subject, context))) {
    const evidence = [
      `${attribute} gets a new value at every plan, as from timestamp(), so no apply ends this.`,
    ];
    const fixes = [
      fixOf('Give it a value that stays, or ignore it, unless it is meant to change at every apply'),
    ];
    return { cause: 'config-change', pattern: 'perpetual', evidence, fixes };
  }
  const times = outlastedBy(context, subject);
  if (!times) return null;
  const pattern = OUTLASTED_PATTERNS[times];
  if (times === 'once') {
    const evidence = [`An apply seems to have run, and this change of ${attribute} is still planned.`];
    return { cause: 'config-change', pattern, evidence };
  }
  return {
    cause: 'config-change',
    pattern,
    summary: 'The same change is planned again after each apply.',
    evidence: [`Applies have run, and none has ended this change of ${attribute}.`],
    fixes: [fixOf('If the applies succeed, write the value as the cloud keeps it, or ignore it')],
  };
};

const answers = indexed(() => new Map<Subject, Outlasted | null>());

/** The answer is for the whole object, since one new change beside old ones is unapplied code. */
function outlastedBy(context: Context, subject: Subject): Outlasted | null {
  const known = answers(context);
  if (!known.has(subject)) {
    // An update leaves computed values unknown, and a replacement resets them.
    const asked = subject.pending.filter(
      (one) =>
        !isUnknown(one.after) &&
        !equivalent(one.before, one.after) &&
        !showsAsDrift(subject, one.path) &&
        !(isReplaced(subject) && one.after === null),
    );
    const awaitsOthers = subject.pending.some(
      (one) =>
        isUnknown(one.after) &&
        isConfigured(context, subject, one.attribute) &&
        !isImpure(one, subject, context),
    );
    known.set(subject, asked.length === 0 || awaitsOthers ? null : outlasted(asked, subject, context));
  }
  return known.get(subject) ?? null;
}
