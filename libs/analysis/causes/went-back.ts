import { valueAt, type Json, type Path } from '#formats/json';
import type { Context } from '../context.ts';
import { equivalent } from '../diff/compare.ts';
import { overlap } from '../diff/diff.ts';
import { intendedValue } from '../fleet/intended.ts';
import { movedIn, type Moved } from '../fleet/movement.ts';
import { exposes } from '../risk/exposure.ts';
import { applyLeaves } from '../source.ts';
import type { Subject } from '../subject.ts';
import type { AttributeCause, Verdict } from './cause.ts';
import { isTimestamp } from './volatile.ts';

/** A version or a date counts writes, the one that undoes a change included, so it never goes back. */
export function countsWrites(path: Path, value: Json): boolean {
  const name = String(path.at(-1));
  if (/(?:^|_)(?:version|revision|generation)$/.test(name))
    return /^\d+$/.test(JSON.stringify(value).replaceAll('"', ''));
  return /^last_|(?:updated?|modified)(?:_|$)/.test(name) && isTimestamp(value);
}

const isRestored = ({ mark, expected }: Moved): boolean => mark === expected;

/** Whether a counter has moved only for a change by hand and the write that undid it. */
function countedRepair(path: Path, subject: Subject, context: Context): boolean {
  if (!countsWrites(path, valueAt(subject.actual, path))) return false;
  const moved = movedIn(subject, context);
  const restored = moved.filter(isRestored);
  if (restored.some(({ mark, last }) => mark !== last)) return true;
  const wasQuiet = !context.openFindings(subject.address).some(({ actionable }) => actionable);
  return restored.length > 0 && wasQuiet && moved.every(({ mark, last }) => mark === last);
}

/** A change by hand was written into state and then undone, so it is the state that is wrong. */
export const wentBack: AttributeCause = ({ attribute, path }, subject, context) => {
  const moved = movedIn(subject, context).filter((one) => overlap(one.path, path));
  const isUndone = (moved.length > 0 && moved.every(isRestored)) || countedRepair(path, subject, context);
  return isUndone && applyLeaves(subject, path) !== false ? undone(attribute) : null;
};

/** The same for a change from before the first scan: the value is again what the code, or its silence, asks for. */
export const backToIntended: AttributeCause = (difference, subject, context) => {
  const { attribute, path } = difference;
  const setting = typeof path.at(-1) === 'number' ? path.slice(0, -1) : path;
  const intended = intendedValue(subject, setting, context);
  const isBack = intended && equivalent(intended.value, valueAt(subject.actual, setting));
  return isBack && applyLeaves(subject, path) !== false && !exposes(difference, subject, context)
    ? undone(attribute)
    : null;
};

function undone(attribute: string): Verdict {
  return {
    cause: 'representation-only',
    actionable: false,
    pattern: 'went-back',
    evidence: [`The change of ${attribute} was undone; only the state is behind.`],
  };
}
