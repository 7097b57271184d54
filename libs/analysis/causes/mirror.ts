import { childOf, isObject, valueAt, type Json } from '#formats/json';
import { equivalent, isZero } from '../diff/compare.ts';
import type { Context } from '../context.ts';
import { differences, type Difference } from '../diff/diff.ts';
import { exposes } from '../risk/exposure.ts';
import { applyLeaves, isConfigured, sourceOf } from '../source.ts';
import type { Subject } from '../subject.ts';
import type { AttributeCause, Verdict } from './cause.ts';
import { accountFor, accountForAnyName, holdsAs } from './mirror-match.ts';
import { isBadNews } from './progress.ts';
import { childrenOf, identifiedBy, userOf } from './relatives.ts';

function mirrored(attribute: string, children: Subject[]): Verdict {
  const types = [...new Set(children.map(({ type }) => type))].toSorted().join(' and ');
  const evidence = types
    ? `${attribute} only repeats what ${types} resources manage.`
    : `${attribute} lost an entry that nothing in this state asks for.`;
  return { cause: 'representation-only', actionable: false, pattern: 'mirror', evidence: [evidence] };
}

/** A parent that reads back what its separately managed children did to it. */
export const mirror: AttributeCause = (difference, subject, context) => {
  const { attribute, path, before, after } = difference;
  if ((isZero(before) && isZero(after)) || applyLeaves(subject, path) === false) return null;
  if (isConfigured(context, subject, attribute) === true && typeof path[1] !== 'string') return null;
  const children = childrenOf(context, subject, attribute);

  // The child reads the same setting, so a change by hand shows there.
  const owners = context.knowledge.childTypes('delegated', subject.type, attribute);
  const owner = children.find(({ type }) => owners.includes(type));
  if (owner && !(attribute === 'status' && isBadNews(difference))) return mirrored(attribute, [owner]);

  const accounting =
    typeof path[1] === 'number'
      ? forEntry(difference, subject, children, context)
      : (forValue(difference, children) ?? forList(difference, subject, context));
  const explaining = accounting ?? forUser(difference, subject, context);
  return explaining && mirrored(attribute, explaining);
};

/** A list that the state has taken in is compared whole. */
function forList({ attribute, after }: Difference, subject: Subject, context: Context): Subject[] | null {
  const found = (Array.isArray(after) ? after : []).map((entry) =>
    forAttached(attribute, entry, subject, context),
  );
  return found.length > 0 && found.every((some) => some !== null) ? found.flat() : null;
}

/** A disk or an address lists what uses it. */
function forUser(difference: Difference, subject: Subject, context: Context): Subject[] | null {
  const { before, after } = difference;
  const user = typeof after === 'string' && isZero(before) && userOf(context, subject, after);
  return user && !exposes(difference, subject, context) ? [user] : null;
}

function forEntry(
  { attribute, path, after }: Difference,
  subject: Subject,
  children: Subject[],
  context: Context,
): Subject[] | null {
  const listed = context.knowledge.childTypes('mirrors', subject.type, attribute);
  if (path.length > 2 || after !== null) {
    const entry = path.length > 2 ? valueAt(subject.actual, path.slice(0, 2)) : after;
    return (
      forAttached(attribute, entry, subject, context) ??
      accountForAnyName(entry, children, subject, listed, context)
    );
  }
  // An entry went. If a child stood for it, that child is reported as deleted or changed.
  const remaining = childOf(subject.actual, attribute);
  if (listed.length > 0) {
    // A plan does not show dynamic blocks, so a refresh-only one alone cannot say that the code sets none.
    const sure =
      subject.change !== null || sourceOf(context, subject.address) !== null || children.length > 0;
    return sure && isConfigured(context, subject, attribute) === false ? [] : null;
  }
  const entries = Array.isArray(remaining) ? remaining : [];
  const accounted = entries.map((entry) => accountFor(entry, children, subject, listed));
  return entries.length > 0 && accounted.every((found) => found !== null) ? accounted.flat() : null;
}

/** An attachment holds only the id of what it attaches, and the parent lists all about it. */
function forAttached(attribute: string, entry: Json, subject: Subject, context: Context): Subject[] | null {
  for (const [field, id] of Object.entries(isObject(entry) ? entry : {})) {
    const types = context.knowledge.childTypes('mirrors', subject.type, `${attribute}.${field}`);
    if (types.length === 0) continue;
    const found = accountFor({ [field]: id }, childrenOf(context, subject, attribute), subject, types);
    if (!found) continue;
    // An edit would show nowhere else, unless the attached object or something tied to it has the value too.
    const attached = [...found, ...identifiedBy(context, id)];
    const holders = attached
      .flatMap((one) => [one, ...childrenOf(context, one, '')])
      .flatMap((one) => (one === subject ? [] : [one.actual]));
    const old = [childOf(subject.stored, attribute)].flat().find((one) => childOf(one, field) === id);
    const showsElsewhere = ({ path, before, after }: Difference): boolean =>
      after === null ||
      after === '' ||
      equivalent(before, after) ||
      holdsAs(holders, String(path.findLast((step) => typeof step === 'string')), after);
    if (differences(old ?? entry, entry).every(showsElsewhere)) return found;
  }
  return null;
}

function forValue({ attribute, path, before, after }: Difference, children: Subject[]): Subject[] | null {
  if (
    path.length === 1 &&
    typeof after === 'number' &&
    /(?:^|_)(?:count|number|num)(?:_|$)/.test(attribute)
  ) {
    const alive = children.filter(
      ({ actual, type }) =>
        actual && attribute.split('_').some((word) => type.includes(word.replace(/s$/, ''))),
    );
    return alive.length === after && (after > 0 || children.length > 0) ? alive : null;
  }
  if (isZero(after)) return null;
  const key = String(path.at(-1));
  const child = children.find(({ stored }) => {
    const values = Object.values(stored ?? {});
    if (!values.some((value) => equivalent(value, after))) return false;
    // A label set by a resource of its own, which holds the key and the value.
    if (path.length > 1) return values.includes(key);
    if (typeof after !== 'string') return false;
    // A value in place of another takes more to rule out chance: the very name, and some length.
    return isZero(before)
      ? holdsAs(stored, key, after)
      : after.length >= 8 && equivalent(childOf(stored, key), after);
  });
  return child ? [child] : null;
}
