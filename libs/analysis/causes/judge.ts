import { formatPath } from '#formats/attribute-path';
import { causeOf } from './attribute-causes.ts';
import { absorbedDrift } from './absorbed.ts';
import { isBare } from './bare-blocks.ts';
import { groupBy } from '#util/collections';
import { isZero } from '../diff/compare.ts';
import type { Context } from '../context.ts';
import { originalOf } from '../diff/copies.ts';
import { isUnknown, overlap, type Difference } from '../diff/diff.ts';
import { isLeftToFleet } from '../fleet/own-children.ts';
import { isConfigured } from '../source.ts';
import { isReplaced, type Subject } from '../subject.ts';
import type { Judged, Verdict } from './cause.ts';
import { repairedThrough, undoes } from './undoing.ts';

export function forcesReplacement({ change }: Subject, { path }: Difference): boolean {
  return change?.replacePaths.some((forcing) => overlap(forcing, path)) ?? false;
}

/** Gives each changed value of a resource its cause. `claim` has already explained all that is planned. */
export function judge(subject: Subject, context: Context, claim: Verdict | undefined): Judged[] {
  const drift = judgeDrift(subject, context);
  const real = groupBy(
    drift.filter(({ verdict }) => verdict.cause !== 'representation-only'),
    ({ difference }) => difference.attribute,
  );
  const plan = intended(subject, context, real).map((difference): Judged => {
    const undone =
      real.get(difference.attribute)?.find((drifted) => undoes(difference, drifted, subject, context)) ??
      repairedThrough(difference, drift, subject, context);
    const verdict = claim ?? undone?.verdict ?? causeOf('plan', difference, subject, context);
    return { origin: 'plan', difference, verdict };
  });
  // Beside a real change, the noise in the same attribute is not worth a finding.
  return [drift, withCopies(plan)].flatMap((all) => {
    const changed = new Set(all.filter((one) => !isNoise(one)).map(({ difference }) => difference.attribute));
    return all.filter((one) => !isNoise(one) || !changed.has(one.difference.attribute));
  });
}

function isNoise({ verdict }: Judged): boolean {
  return verdict.cause === 'representation-only';
}

function judgeDrift(subject: Subject, context: Context): Judged[] {
  const seen = subject.drifted.map((difference): Judged => ({
    origin: 'drift',
    difference,
    verdict: causeOf('drift', difference, subject, context),
  }));
  const all = [
    ...withCopies(seen).filter((one) => !isLeftToFleet(one, subject, context)),
    ...absorbedDrift(subject, context),
  ];
  // A version moves because something else did. A clock runs on by itself, and would keep that finding changing.
  const mover =
    all.find(({ verdict }) => verdict.cause === 'out-of-band-change') ??
    all.find(({ verdict }) => verdict.pattern === 'equivalent');
  return all.map((one) =>
    mover &&
    one.verdict.pattern === 'volatile' &&
    /^(latest_)?version$/.test(String(one.difference.path.at(-1)))
      ? { ...one, verdict: mover.verdict }
      : one,
  );
}

/** A change of a copy has the cause of the same change of its original. */
function withCopies(all: Judged[]): Judged[] {
  const byPath = new Map(all.map((one) => [formatPath(one.difference.path), one]));
  return all.map((one) => {
    const { path } = one.difference;
    const original = originalOf(path) === path ? undefined : byPath.get(formatPath(originalOf(path)));
    return original && !isNoise(original) ? { ...one, verdict: original.verdict } : one;
  });
}

/** The planned differences, less the computed values that any update or replacement resets. */
function intended(subject: Subject, context: Context, drifted: Map<string, Judged[]>): Difference[] {
  const replaced = isReplaced(subject);
  const kept = subject.pending.filter((difference) => {
    const { attribute, path, before, after } = difference;
    if (forcesReplacement(subject, difference)) return !replaced || !isZero(before) || !isZero(after);
    const configured = isConfigured(context, subject, attribute);
    if (!replaced) return !isUnknown(after) || configured !== false || drifted.has(attribute);
    if (isUnknown(after) || (isZero(before) && isZero(after))) return false;
    return !isBare(after) || (configured === true && path.length === 2 && typeof path[1] === 'string');
  });
  if (kept.some((one) => !replaced || forcesReplacement(subject, one))) return kept;
  return replaced
    ? [...kept, ...subject.pending.filter((one) => forcesReplacement(subject, one))]
    : subject.pending;
}
