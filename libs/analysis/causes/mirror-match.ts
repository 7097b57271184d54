import { childOf, isObject, scalarsOf, type Json } from '#formats/json';
import { isZero, meaningOf } from '../diff/compare.ts';
import type { Subject } from '../subject.ts';
import { namesOf, otherNamesOf } from './relatives.ts';
import { ID_ATTRIBUTES, isCaseless } from '../providers/spellings.ts';
import type { Context } from '../context.ts';

/** A parent and its child spell some values differently. */
const SPELLINGS = new Map([
  ['6', 'tcp'],
  ['17', 'udp'],
  ['1', 'icmp'],
  ['58', 'icmpv6'],
  ['all', '-1'],
]);

function spell(key: string, value: Json): string {
  if (typeof value === 'object' || /^\s*[[{]/.test(String(value))) return meaningOf(value);
  // Case counts in a path, unless its cloud ignores it.
  if (String(value).startsWith('/') && !isCaseless(String(value))) return String(value);
  const text = String(value).toLowerCase();
  if (key.endsWith('protocol')) return SPELLINGS.get(text) ?? text;
  return key.endsWith('port') && text === '-1' ? '0' : text;
}

function fieldsOf(value: Json, key = ''): [string, Json][] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, key));
  return isObject(value)
    ? Object.entries(value).flatMap(([name, item]) => fieldsOf(item, name))
    : [[key, value]];
}

function wordsOf(name: string): string[] {
  return name.split('_').map((word) => word.replace(/s$/, ''));
}

/** Whether `values` hold all that `value` sets under like names, as `size` is like `volume_size`. */
export function holdsAs(values: Json, name: string, value: Json): boolean {
  const held = fieldsOf(values);
  return fieldsOf(value, name).every(([field, wanted]) => {
    if (isObject(value) && isZero(wanted)) return true;
    const telling = wordsOf(field).filter(
      (word) => word === field || ![...ID_ATTRIBUTES, 'name'].includes(word),
    );
    return held.some(
      ([key, own]) =>
        wordsOf(key).some((word) => telling.includes(word)) && spell(key, own) === spell(field, wanted),
    );
  });
}

/** What was applied, not what was read: two resources that drift together must not excuse each other. */
const applied = new WeakMap<Subject, Set<string>>();
function valuesOf(child: Subject): Set<string> {
  const values =
    applied.get(child) ?? new Set(fieldsOf(child.stored).map(([key, value]) => spell(key, value)));
  applied.set(child, values);
  return values;
}

/**
 * The children that account for all of a parent's entry, or null if any part of it is left over.
 * Providers merge rules that differ in one list, so each item of a list may come from another child.
 */
export function accountFor(
  entry: Json,
  children: Subject[],
  parent: Subject,
  knownTypes: string[],
): Subject[] | null {
  const candidates =
    knownTypes.length > 0 ? children.filter(({ type }) => knownTypes.includes(type)) : children;
  // A child that lists the same entries shows a new one as its own drift, so it is reported there.
  const gained = ({ drifted }: Subject): boolean => drifted.some((one) => one.entry && one.after === entry);
  const reporter = knownTypes.length > 0 && typeof entry === 'string' && candidates.find(gained);
  if (reporter) return [reporter];
  const fields = Object.entries(isObject(entry) ? entry : { '': entry });
  const isList = (value: Json): boolean => Array.isArray(value) && !value.some(isObject);
  const isItem = ([key, value]: [string, Json]): boolean => isList(value) || key === 'self';
  const shared = fields.filter((field) => !isItem(field)).flatMap(([key, value]) => fieldsOf(value, key));
  const items = fields.filter(isItem).flatMap(([key, value]) =>
    scalarsOf(value)
      .filter(Boolean)
      .map((item): [string, Json] => [key, item]),
  );
  const [first, ...more] = shared.filter(([, value]) => !isZero(value));
  if (items.length === 0 && !first) return null;

  // A block of one setting, such as `mode = "Active"`, can agree with a child by chance.
  const lone = isObject(entry) && knownTypes.length === 0 && items.length + more.length === 0 ? first : null;
  const fitting = candidates.filter(
    (child) => shared.every((field) => agrees(child, field)) && (!lone || holdsAs(child.stored, ...lone)),
  );
  const found =
    items.length === 0
      ? [fitting[0]]
      : items.map((item) => fitting.find((child) => supplies(child, item, parent)));
  return found.every((child) => child !== undefined) ? found : null;
}

/** As `accountFor`, and for children of known types also under the entry's other names. */
export function accountForAnyName(
  entry: Json,
  children: Subject[],
  parent: Subject,
  knownTypes: string[],
  context: Context,
): Subject[] | null {
  const others = knownTypes.length > 0 && typeof entry === 'string' ? otherNamesOf(context, entry) : [];
  return (
    [entry, ...others].map((name) => accountFor(name, children, parent, knownTypes)).find(Boolean) ?? null
  );
}

function agrees(child: Subject, [key, value]: [string, Json]): boolean {
  const own = key === 'id' ? null : childOf(child.stored, key);
  if (own !== null && typeof own !== 'object' && !(isZero(own) && isZero(value))) {
    if (spell(key, own) === spell(key, value)) return true;
    // A route's `gateway_id` can hold what its parent files under another name; ports must match by name.
    if (typeof value !== 'string' || (value !== '' && own !== '')) return false;
  }
  if (isZero(value) || value === '-1') return value !== '-1' || valuesOf(child).has('-1');
  return value !== true && valuesOf(child).has(spell(key, value));
}

function supplies(child: Subject, [key, item]: [string, Json], parent: Subject): boolean {
  const pointsAtParent = key === 'self' || namesOf(parent).some((name) => name === item);
  if (!pointsAtParent) {
    // Where the child has the same list, the item must be in that one: sources are not targets.
    const own = scalarsOf(childOf(child.stored, key))
      .filter(Boolean)
      .map((value) => spell(key, value));
    return own.length > 0 ? own.includes(spell(key, item)) : valuesOf(child).has(spell(key, item));
  }
  // Every child names its parent once, as its owner.
  const mentions = scalarsOf(child.stored).filter((value) => value === childOf(parent.stored, 'id'));
  return childOf(child.stored, 'self') === true || mentions.length > 1;
}
