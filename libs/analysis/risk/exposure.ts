import { childOf, isObject, scalarsOf, textOf, valueAt, type Json, type Path } from '#formats/json';
import { isZero } from '../diff/compare.ts';
import type { Context } from '../context.ts';
import { differences, isUnknown, type Difference } from '../diff/diff.ts';
import { widensPolicy } from '../diff/policy.ts';
import { fieldName } from '../advice/field-names.ts';
import { grantOf } from './grants.ts';
import { hooksOf } from '../providers/hooks.ts';
import { spelled } from '../providers/spellings.ts';
import type { Subject } from '../subject.ts';

const OFF = /^(?:disabled?|suspended|off|none|optional|inherited|allow)$/i;
const PRIVATE = /^(?:private|internal|disabled?)$/i;
const EVERYONE = new Set<unknown>(['0.0.0.0/0', '::/0', '*', ...spelled('everyone').flat()]);

/** How a change from the object `from` to the object `to` lets more in, in words; null if it does not. */
export function exposureOf(
  { knowledge }: Context,
  subject: Subject,
  difference: Difference,
  from: Json,
  to: Json,
): string | null {
  const { attribute, path, before, after, entry } = difference;
  const { type } = subject;
  if (isUnknown(after)) return null;
  const grant = grantOf(subject, difference, from, to);
  if (grant !== undefined) return grant && `${fieldName(subject, grant.names)} ${grant.says}.`;
  if (widensPolicy(before, after)) return `${attribute} allows more than before.`;
  if (hooksOf(type).opensRoute?.(type, before, after))
    return `${attribute} opens a way to and from the internet.`;
  if (lowersTls(difference)) return `${attribute} accepts an older TLS version.`;
  if (widensChoice(difference)) return `${attribute} allows more than before.`;

  const within = path.map((_, index) => path.slice(0, index + 1));
  const grants = within.some((part) => knowledge.has('openings', type, part));
  const filled = entry ? after !== null : !isZero(after) || (after === 0 && before !== null);
  const grew = !denies(after) && (filled || denies(before));
  if (grants && grew && path.at(-1) !== 'description') {
    const toEveryone = scalarsOf(after).some((value) => EVERYONE.has(value));
    return `${attribute} grants more access${toEveryone ? ', to everyone' : ''}.`;
  }
  // A block can come or go whole, with the switch inside it.
  for (const place of [...within, ...placesIn(before ?? after, path)]) {
    const [was, is] = [valueAt(from, place), valueAt(to, place)];
    const guards = (value: Json): boolean => isOn(value, OFF) !== (place.at(-1) === 'disabled');
    if (knowledge.has('safeguards', type, place) && guards(was) && !guards(is)) {
      return `${attribute} turns a safeguard off.`;
    }
    if (knowledge.has('publicSwitches', type, place) && !isOn(was, PRIVATE) && isOn(is, PRIVATE)) {
      return `${attribute} makes it public.`;
    }
  }
  return null;
}

/** Whether a drifted value lets more in. */
export function exposes(difference: Difference, subject: Subject, context: Context): boolean {
  return exposureOf(context, subject, difference, subject.stored, subject.actual) !== null;
}

/** A setting that goes to its widest choice. */
function widensChoice({ path, before, after }: Difference): boolean {
  const widest = /^(?:role|permission)$/.test(String(path.at(-1))) ? /^(?:admin|owner)$/i : /^allow[-_]all$/i;
  return (
    typeof before === 'string' && typeof after === 'string' && widest.test(after) && !widest.test(before)
  );
}

function lowersTls({ path, before, after }: Difference): boolean {
  if (!/^min.*(?:tls|protocol)_version$/.test(String(path.at(-1)))) return false;
  const [old, now] = [before, after].map((version) => /1[._](\d)/.exec(textOf(version))?.[1]);
  return Number(now) < Number(old);
}

function denies(rule: Json): boolean {
  return scalarsOf(rule).some((value) => /^deny$/i.test(String(value)));
}

function isOn(value: Json, off: RegExp): boolean {
  return !isZero(value) && !(typeof value === 'string' && off.test(value));
}

function placesIn(value: Json, path: Path): Path[] {
  return isObject(value) ? Object.keys(value).map((key) => [...path, key]) : [];
}

/** For a new object: whether it lets everyone in. */
export function opensToEveryone({ knowledge }: Context, subject: Subject): string | null {
  const { type, planned } = subject;
  if (childOf(planned, 'type') === 'egress') return null;
  const open = differences({}, planned).find(
    (difference) =>
      difference.attribute !== 'egress' &&
      scalarsOf(difference.after).some((value) => EVERYONE.has(value)) &&
      (knowledge.has('openings', type, [difference.attribute]) || grantOf(subject, difference, {}, planned)),
  );
  return open ? `${open.attribute} grants access to everyone.` : null;
}
