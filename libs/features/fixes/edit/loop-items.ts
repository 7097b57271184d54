import { kebabCase } from 'es-toolkit';
import { isZero } from '#analysis/diff/compare';
import { childOf, isObject, scalarsOf, textOf, type Json, type JsonObject } from '#formats/json';
import { indexInto } from '../trace/functions.ts';
import { childAt, itemsOf, OPAQUE, opaque, plainOf, type Value } from '../trace/value.ts';
import { appendItem, dropItem, dropKey, putKey, type Operation } from './operations.ts';

type Loop = NonNullable<Value['loops']>[number];

const TEMPLATE = `${OPAQUE}template`;

/** How to extend a loop's collection so that the loop also makes `wanted`. */
export function extending({ collection, content }: Loop, wanted: Json): Operation {
  // The content is evaluated for an item that is not known, which shows where each of its fields goes.
  const [item, key] = [opaque('item'), opaque('key')];
  const siblings = (itemsOf(collection) ?? []).map(([, one]) => plainOf(one));
  const fields: JsonObject = {};
  const found: { item?: Json; key?: Json } = {};
  const match = (pattern: Json, value: Json): void => {
    if (Array.isArray(pattern)) pattern.forEach((inner, at) => match(inner, childOf(value, at)));
    else if (isObject(pattern))
      for (const name in pattern) match(pattern[name] ?? null, childOf(value, name));
    else if (pattern === item.data) found.item = value;
    else if (pattern === key.data) found.key = value;
    else if (typeof pattern === 'string' && pattern.startsWith(TEMPLATE)) {
      const [head, inner = null, tail, ...more] = JSON.parse(pattern.slice(TEMPLATE.length)) as Json[];
      const [start, end] = [textOf(head ?? null).length, -textOf(tail ?? null).length || undefined];
      if (more.length === 0) match(inner, textOf(value).slice(start, end));
    } else if (typeof pattern === 'string' && pattern.startsWith(`${OPAQUE}.`)) {
      const field = pattern.slice(2, pattern.indexOf('['));
      const isUsual = siblings.length === 0 || siblings.every((one) => childOf(one, field) !== null);
      if (indexInto(item, field).data === pattern && (isUsual || !isZero(value))) fields[field] = value;
    }
  };
  match(plainOf(content(item, key)), wanted);

  const order = Object.keys(siblings[0] ?? {});
  const position = (name: string): number => (order.includes(name) ? order.indexOf(name) : order.length);
  const ordered = Object.entries(fields).toSorted(([left], [right]) => position(left) - position(right));
  const added = found.item ?? Object.fromEntries(ordered);
  if (!(collection.data instanceof Map))
    return appendItem(collection.isSet && ordered.length === 0 ? (found.key ?? added) : added);
  const words = childOf(wanted, 'description') || childOf(wanted, 'name') || scalarsOf(added).slice(0, 2);
  return putKey(String(scalarsOf(found.key ?? null)[0] ?? kebabCase(scalarsOf(words).join(' '))), added);
}

/** How to take one item out of a loop's collection. */
export function shortening(collection: Value, key: string | number): Operation {
  const plain = plainOf(collection);
  if (!Array.isArray(plain)) return dropKey(String(key));
  return dropItem(typeof key === 'number' ? childOf(plain, key) : key);
}

/** The ways to take out what a loop made an item from, the furthest back first. */
export function dropsAtSource(item: Value | undefined): [Value, Operation][] {
  if (!item?.madeFrom) return [];
  const { collection, key } = item.madeFrom;
  return [...dropsAtSource(childAt(collection, key)), [collection, shortening(collection, key)]];
}
