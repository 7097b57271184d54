import { uniqBy } from 'es-toolkit';
import type { AttributeDiff, Finding } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import { valueAt, type Json, type JsonObject, type Path } from '#formats/json';
import { hasChangedLines } from '#formats/secrets/documents';
import { equivalent, meaningOf } from '../diff/compare.ts';
import type { Context } from '../context.ts';
import { originalOf } from '../diff/copies.ts';
import { differences, holds, overlap, type Difference } from '../diff/diff.ts';
import { undone, withValue } from '../diff/undo.ts';
import { slotOf } from '../fleet/slots.ts';
import {
  isFromCode,
  lastSeen,
  leavesOf,
  hasWrittenDependent,
  movedIn,
  saltOf,
  showsAsDrift,
  wasApplied,
  type Moved,
} from '../fleet/movement.ts';
import { fingerprint } from '../fleet/seen.ts';
import { exposes } from '../risk/exposure.ts';
import { applyLeaves, ignoreOf, isConfigured } from '../source.ts';
import type { Subject } from '../subject.ts';
import { causeOf } from './attribute-causes.ts';
import { callsForAction, type Judged } from './cause.ts';
import { expectedMovement } from './expected-movement.ts';
import { mirror } from './mirror.ts';
import { couldBeByChild } from './moved-by-apply.ts';
import { ofItsProvider } from './of-its-provider.ts';
import { verdictOf } from './remembered.ts';
import { volatile } from './volatile.ts';
import { countsWrites } from './went-back.ts';

const ABSORBED = 'The drift was written into state, as any apply does with what it reads, and not repaired.';
/** Only a fingerprint of the value is kept. */
const EARLIER = '(as at an earlier scan)';

/** The object as if its state had not taken these changes in, so that they are judged as any drift is. */
export function asDrift(subject: Subject, drifted: Difference[]): Subject {
  return { ...subject, stored: undone(subject.stored, drifted) as JsonObject, drifted };
}

/** Changes by hand that the plan does not show, because an apply wrote them into state. */
export function absorbedDrift(subject: Subject, context: Context): Judged[] {
  if (subject.actual === null || subject.deposed) return [];
  const held = context.openFindings(subject.address).flatMap((open) => stillDrifted(open, subject, context));
  const untold = movedIn(subject, context).filter(
    (moved) =>
      !showsAsDrift(subject, moved.path) &&
      !held.some(({ difference }) => overlap(difference.path, moved.path)) &&
      isUnexplained(moved, subject, context),
  );
  const changes = uniqBy(
    untold.flatMap((moved) => changesOf(moved, subject, context)),
    ({ path, after }) => JSON.stringify([path, after]),
  );
  const before = asDrift(subject, changes);
  const found = changes.flatMap((difference): Judged[] => {
    const verdict = causeOf('drift', difference, before, context);
    const isReal = verdict.cause === 'out-of-band-change' && callsForAction(verdict);
    // A harmless change still explains why the next apply has something to do.
    if (!isReal && applyLeaves(subject, difference.path) !== false) return [];
    const moved = `${difference.attribute} moved between two scans, and no change of code explains it.`;
    const evidence = isReal ? [moved, ABSORBED] : verdict.evidence;
    return [{ origin: 'drift', difference, verdict: { ...verdict, evidence, absorbed: true } }];
  });
  const all = [...held, ...found].filter(({ difference }) => !slotOf(subject, difference.attribute, context));
  // A counter never goes back, so it ends with the change that it counted.
  const isCounter = ({ path, after }: Difference): boolean => countsWrites(path, after);
  const earlier = context.openFindings(subject.address).filter(({ actionable }) => actionable);
  const counted = earlier.some(({ diff }) => !diff.map(differenceOf).every(isCounter));
  return counted && all.every(({ difference }) => isCounter(difference)) ? [] : all;
}

/** The changes by hand that a moved value stands for. */
function changesOf(moved: Moved, subject: Subject, context: Context): Difference[] {
  const { path, expected } = moved;
  if (isTakenBack(moved, subject, context)) {
    const side = (of: Json): Json => withValue({}, path, valueAt(of, path));
    return differences(side(subject.planned), side(subject.actual));
  }
  const difference = differenceOfMoved(moved, context);
  if (expected !== undefined) return [difference];
  if (wasApplied(subject, context) || context.upgradeOf(subject.provider)) return [];
  // A child moves its parent's computed values, but does not open it up.
  const byChild = hasWrittenDependent(subject, context) && couldBeByChild(difference, subject, context);
  return byChild && !exposes(difference, asDrift(subject, [difference]), context) ? [] : [difference];
}

/** Whether the next apply puts back the very value that the last scan saw. */
function isTakenBack({ key, last, path }: Moved, subject: Subject, context: Context): boolean {
  if (applyLeaves(subject, path) !== false) return false;
  const planned = leavesOf(subject, context, subject.planned).find((leaf) => leaf.key === key);
  return (planned?.mark ?? '') === last;
}

function isUnexplained(moved: Moved, subject: Subject, context: Context): boolean {
  const { path, mark, expected } = moved;
  if (expected !== undefined) return mark !== expected && !isTakenOn(path, subject, context);
  if (applyLeaves(subject, path) === false) return isTakenBack(moved, subject, context);
  return !isFromCode(subject, path, context);
}

function differenceOfMoved({ key, path, value, last, expected = last }: Moved, context: Context): Difference {
  const wasOn = expected === fingerprint(saltOf(context) ?? '', key, true);
  const before = expected === '' ? null : wasOn || EARLIER;
  return { attribute: String(path[0]), path, before, after: value, entry: false };
}

function differenceOf({ attribute, path, before, after }: AttributeDiff): Difference {
  const entry = path !== attribute && (before === null || after === null);
  return { attribute, path: parsePath(path), before: before as Json, after: after as Json, entry };
}

/** The part of an open finding that the state has taken in and that nothing has repaired. */
function stillDrifted(finding: Finding, subject: Subject, context: Context): Judged[] {
  if (!finding.actionable || !(finding.absorbed || context.history?.stateChanged)) return [];
  const verdict = { ...verdictOf(finding), evidence: [...finding.evidence, ABSORBED], absorbed: true };
  const valueNow = holderOf(subject, context);
  return finding.diff.flatMap((old): Judged[] => {
    const earlier = differenceOf(old);
    const difference =
      old.origin === 'drift' && stillMatters(earlier, finding, subject, context) && valueNow(earlier, old);
    return difference ? [{ origin: 'drift', difference, verdict }] : [];
  });
}

function stillMatters(difference: Difference, finding: Finding, subject: Subject, context: Context): boolean {
  if (applyLeaves(subject, difference.path) === false) return true;
  if (finding.cause !== 'out-of-band-change' || isTakenOn(difference.path, subject, context)) return false;
  const before = asDrift(subject, [difference]);
  const own = ofItsProvider(difference, before, context);
  if (own && own.pattern !== 'revision') return callsForAction(own);
  const isCounter = countsWrites(difference.path, difference.after);
  return [mirror, expectedMovement, ...(isCounter ? [] : [volatile])].every(
    (cause) => !cause(difference, before, context),
  );
}

/** Whether the code now gives a drifted value, or an apply of the code has written over it. */
function isTakenOn(path: Path, subject: Subject, context: Context): boolean {
  if (applyLeaves(subject, path) === false) return false;
  const moved = movedIn(subject, context);
  const own = moved.filter((one) => overlap(one.path, path));
  if (wasApplied(subject, context) && own.some(({ mark, last }) => mark !== last)) return true;
  if (ignoreOf(context, subject, path)) return false;

  const wasReverted = context
    .openFindings(subject.address)
    .some(({ diff }) => diff.some((old) => old.origin === 'plan' && overlap(parsePath(old.path), path)));
  const attribute = String(originalOf(path)[0]);
  const wasConfigured = lastSeen(subject, context)?.configured.includes(attribute) ?? false;
  if (wasReverted || (isConfigured(context, subject, attribute) === true && !wasConfigured)) return true;
  // The code may set a computed value's twin, as `source_code_hash` is to a function's `code_sha256`.
  const drifted = moved.filter(({ expected }) => expected !== undefined).map(({ value }) => value);
  const isTwin = ({ value, mark, last, path: other }: Moved): boolean =>
    mark !== last &&
    typeof value === 'string' &&
    value.length >= 8 &&
    drifted.includes(value) &&
    isFromCode(subject, other, context);
  return moved.some((one) => one.expected === undefined && isTwin(one)) || isWrittenOut(path, subject);
}

function isWrittenOut(path: Path, { block, actual }: Subject): boolean {
  const constant = valueAt(block?.expressions ?? null, [...path, 'constant_value']);
  return constant !== null && equivalent(constant, valueAt(actual, path));
}

/** An earlier difference as it stands now; null if it is repaired, or shows as drift in this plan. */
function holderOf(
  subject: Subject,
  context: Context,
): (difference: Difference, old: AttributeDiff) => Difference | null {
  const { masks, history } = context;
  const keyOf = ({ path, before, after }: Pick<AttributeDiff, 'path' | 'before' | 'after'>): string =>
    path.replace(/\[\d+\]$/, () => meaningOf((before ?? after) as Json));
  const driftingNow = new Set(subject.drifted.map((now) => keyOf(masks.difference(subject, now))));
  const actual = masks.value(subject, [], subject.actual);
  return (difference, old) => {
    const { path, before, after } = difference;
    if (driftingNow.has(keyOf(old))) return null;
    const tracked = movedIn(subject, context).filter(
      (one) => one.expected !== undefined && overlap(one.path, path),
    );
    if (tracked.length > 0 && tracked.every(({ mark, expected }) => mark === expected)) return null;
    if (old.sensitive) {
      const remains = tracked.length > 0 || applyLeaves(subject, path) !== false || !history?.inputsChanged;
      return remains ? difference : null;
    }
    if (typeof path.at(-1) === 'number')
      return (after === null ? !holds(actual, path, before) : holds(actual, path, after)) ? difference : null;
    if (
      old.changedLinesOnly
        ? hasChangedLines(valueAt(actual, path), before, after)
        : holds(actual, path, after)
    )
      return difference;
    // Against a few of its old lines, all of a document would count as changed, and be shown.
    const earlier = old.changedLinesOnly ? EARLIER : before;
    return tracked.length > 0
      ? { ...difference, before: earlier, after: valueAt(subject.actual, path) }
      : null;
  };
}
