import type { AttributeDiff, Finding } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import type { Json } from '#formats/json';
import { indexed, type Context } from '../context.ts';
import { same } from '../diff/compare.ts';
import { overlap, type Difference } from '../diff/diff.ts';
import { lastSeen, movedIn, showsAsDrift, watchedSubjects } from '../fleet/movement.ts';
import { objectIdOf } from '../objects.ts';
import { exposureOf } from '../risk/exposure.ts';
import { isReplaced, type Subject } from '../subject.ts';
import { countsWrites } from './went-back.ts';

// Whether a planned change has outlasted an apply. That the state was written is not enough: a refresh-only, targeted
// or failed apply writes it too, and so does an apply of another branch.

/** One apply may have failed half way, so it takes two, or a replacement that was made, to say `always`. */
export type Outlasted = 'once' | 'always';

export const OUTLASTED_PATTERNS: Record<Outlasted, string> = { once: 'survived-apply', always: 'perpetual' };

function plannedBy({ diff }: Finding): AttributeDiff[] {
  return diff.filter(({ origin }) => origin === 'plan');
}

function pendingCode({ address }: Subject, context: Context): Finding | undefined {
  return context
    .openFindings(address)
    .find(({ cause, actionable }) => cause === 'config-change' && actionable);
}

/** Whether the object itself shows that the change planned at the last scan was applied to it. */
function wasWritten(subject: Subject, context: Context): boolean {
  const earlier = pendingCode(subject, context);
  if (!earlier) return false;
  if (earlier.objectId !== objectIdOf(subject, context.masks)) return true;
  return movedIn(subject, context).some(
    ({ path, value, mark, last }) =>
      mark !== last &&
      !showsAsDrift(subject, path) &&
      (countsWrites(path, value) || plannedBy(earlier).some((old) => overlap(parsePath(old.path), path))),
  );
}

/** Whether the state was written by what looks like a whole apply of this code. */
const seemsApplied = indexed((context) => {
  const { history, subjects } = context;
  if (!history?.stateChanged || !history.seen) return false;
  // A whole apply leaves nothing to create, destroy or import.
  const isLeftOver = ({ change, drift }: Subject): boolean =>
    Boolean(change?.importing) || change?.action === 'delete' || (change?.action === 'create' && !drift);
  if (subjects.some(isLeftOver)) return false;
  const objects = watchedSubjects(context);
  if (objects.some((one) => !lastSeen(one, context) || wasWritten(one, context))) return true;
  // A refresh-only apply writes the state only if it has read something new.
  const tookIn = (one: Subject): boolean =>
    movedIn(one, context).some(({ path, mark, last }) => mark !== last && !showsAsDrift(one, path));
  return history.seen.stateWasCurrent === true && !objects.some(tookIn);
});

function wasPlanned(difference: Difference, subject: Subject, earlier: Finding, context: Context): boolean {
  const { path, before, after, sensitive } = context.masks.difference(subject, difference);
  // Masked values all look alike, so new code that is not applied may ask for another.
  if (sensitive && context.history?.inputsChanged && !context.history.stateChanged) return false;
  return plannedBy(earlier).some(
    (old) => old.path === path && same([old.before, old.after] as Json, [before, after] as Json),
  );
}

/** Whether `asked`, all that the code asks of an object, was already there after an apply. */
export function outlasted(asked: Difference[], subject: Subject, context: Context): Outlasted | null {
  const { history } = context;
  const earlier = pendingCode(subject, context);
  if (!history?.seen || !earlier) return null;
  const written = history.stateChanged && wasWritten(subject, context);
  if (!asked.every((one) => wasPlanned(one, subject, earlier, context))) {
    // The apply that made or changed the object did not bring it to what the same code asks for.
    const undoesExposure = asked.some((one) =>
      exposureOf(
        context,
        subject,
        { ...one, before: one.after, after: one.before },
        subject.planned,
        subject.actual,
      ),
    );
    return written && !history.inputsChanged && !undoesExposure ? 'once' : null;
  }
  if (earlier.pattern === OUTLASTED_PATTERNS.always) return 'always';
  const before = earlier.pattern === OUTLASTED_PATTERNS.once ? 'once' : null;
  if (isReplaced(subject)) return written ? 'always' : before;
  if (!written && !seemsApplied(context)) return before;
  return before ? 'always' : 'once';
}
