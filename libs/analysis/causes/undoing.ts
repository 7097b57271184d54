import { embeddedJson, isObject, valueAt } from '#formats/json';
import type { Context } from '../context.ts';
import { isZero, same } from '../diff/compare.ts';
import { differences, haveSameNames, holds, isUnknown, overlap, type Difference } from '../diff/diff.ts';
import { isConfigured, isReadOnly } from '../source.ts';
import { isOrdered, type Subject } from '../subject.ts';
import { callsForAction, type Judged } from './cause.ts';
import { rewriteOf } from './rewrites.ts';

/** Whether the apply only takes a drifted value back, rather than to something new that the code asks for. */
export function undoes(
  planned: Difference,
  { difference: drifted, verdict }: Judged,
  subject: Subject,
  context: Context,
): boolean {
  const { stored, actual } = subject;
  if (!overlap(planned.path, drifted.path)) return false;
  if (verdict.absorbed || isUnknown(planned.after)) return true;
  if (restoresPositions(drifted, subject, context)) return true;
  if (planned.after === null && planned.entry) {
    // The entry that came may be a second copy of one that was there.
    const isTheOneThatCame = drifted.before === null && same(drifted.after, planned.before);
    return isTheOneThatCame || !holds(stored, planned.path, planned.before);
  }
  if (isZero(planned.after) && isZero(valueAt(stored, planned.path))) return true;
  // A planned block lacks the fields that the provider computes, so it never equals the stored one.
  const restored =
    isObject(planned.after) && drifted.after === null && !holds(actual, planned.path, planned.after);
  // The server adds its defaults to a document, so the stored one holds more than the code's.
  const [document, storedDocument] = [
    embeddedJson(planned.after),
    embeddedJson(valueAt(stored, planned.path)),
  ];
  const resent =
    document !== null && differences({ document }, { document: storedDocument }).every(isDefault);
  const respelled = rewriteOf(planned.after, valueAt(stored, planned.path))?.pattern === 'unit';
  return restored || resent || respelled || holds(stored, planned.path, planned.after);
}

/** Computed fields keep their positions in a list, so undoing an entry that came or went seems to edit those after it. */
function restoresPositions({ path, entry }: Difference, subject: Subject, { knowledge }: Context): boolean {
  const [list, at] = [path.slice(0, -1), path.at(-1)];
  const [was, is, willBe] = [subject.stored, subject.actual, subject.planned].map((side) =>
    valueAt(side, list),
  );
  if (!entry || typeof at !== 'number' || !Array.isArray(was) || !Array.isArray(is) || !Array.isArray(willBe))
    return false;
  const shifts = was.length !== is.length && at < Math.min(was.length, is.length);
  return shifts && haveSameNames(was, willBe) && isOrdered(subject, list, knowledge);
}

function isDefault({ path, before }: Difference): boolean {
  return before === null && typeof path.at(-1) === 'string' && path.length > 1;
}

/** Some providers read drift into one computed attribute, and plan its repair by making another unknown. */
export function repairedThrough(
  planned: Difference,
  drift: Judged[],
  subject: Subject,
  context: Context,
): Judged | undefined {
  const isOpaque = ({ attribute, after }: Difference): boolean =>
    isUnknown(after) &&
    (isReadOnly(subject, [attribute]) ?? isConfigured(context, subject, attribute) === false);
  if (subject.change?.action !== 'update' || !isOpaque(planned) || !subject.pending.every(isOpaque))
    return undefined;
  return drift.find(({ verdict }) => verdict.cause === 'out-of-band-change' && callsForAction(verdict));
}
