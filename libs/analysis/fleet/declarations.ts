import { childOf, isObject, textOf, type Json, type JsonObject } from '#formats/json';
import { unique } from '#util/collections';
import { isZero } from '../diff/compare.ts';
import { hooksOf } from '../providers/hooks.ts';
import type { Knowledge } from '../providers/knowledge.ts';
import { ID_ATTRIBUTES } from '../providers/spellings.ts';
import type { ChildLink, ParentList } from './links.ts';

// A declaration key names one entry or setting of one parent. The parent and its child come to the same key
// from their own values, so the two can be in any states.

/** An entry or a whole setting of a parent. */
export interface Held {
  /** A child that declares any of these accounts for it. */
  keys: string[];
  value: Json;
}

const POINTER = new RegExp(
  `(?:^|_)(?:${ID_ATTRIBUTES.join('|')}|identifier|url|name)$|^(?:bucket|instance|cluster|key)$`,
);
const LONGEST_NAME = 500;

function linksOf(type: string): ChildLink[] {
  return hooksOf(type).links?.[type] ?? [];
}

/** How to read a parent's list entry by entry, where its provider's folder says. */
export function knownList(type: string, attribute: string): ParentList | undefined {
  return hooksOf(type).lists?.[type]?.[attribute];
}

function keyOf(list: string, parent: string, part = ''): string {
  return `${list} ${parent} ${part}`.trimEnd();
}

function namesIn(values: JsonObject, attributes: string[]): string[] {
  const names = attributes.map((attribute) => textOf(childOf(values, attribute)));
  return unique(names.filter((name) => name !== '' && name.length <= LONGEST_NAME));
}

function pointersOf(values: JsonObject): string[] {
  const attributes = Object.keys(values).filter((attribute) => POINTER.test(attribute));
  return namesIn(values, attributes);
}

/** What a child could call its parent. */
function parentNames(values: JsonObject): string[] {
  return namesIn(values, [...ID_ATTRIBUTES, 'url', 'name']);
}

/** What an object of `type` adds to other objects. */
export function declaredBy(type: string, values: JsonObject, knowledge: Knowledge): string[] {
  const linked = linksOf(type).flatMap((link) => {
    const { list, parents, parts } = link(values);
    return parents.flatMap((parent) => parts.map((part) => keyOf(list, parent, part)));
  });
  const sets = knowledge.isChildType('delegated', type);
  const adds = linksOf(type).length === 0 && knowledge.isChildType('mirrors', type);
  const pointers = sets || adds ? pointersOf(values) : [];
  return [
    ...linked,
    ...(sets ? pointers.map((parent) => keyOf(type, parent)) : []),
    // Nothing says which of its names is the parent's and which the entry's, so each pair counts.
    ...(adds ? pointers.flatMap((parent) => pointers.map((part) => keyOf(type, parent, part))) : []),
  ];
}

/** The names of the objects that an object of `type` adds entries to. */
export function linkedParents(type: string, values: JsonObject): string[] {
  return linksOf(type).flatMap((link) => link(values).parents);
}

/** The entries of a parent's list. Null if one has nothing to know it by, so that only its own state can match it. */
export function entriesOf(
  type: string,
  values: JsonObject,
  attribute: string,
  knowledge: Knowledge,
): Held[] | null {
  const entries = [childOf(values, attribute)].flat().filter((entry) => !isZero(entry));
  const known = knownList(type, attribute);
  if (known) {
    const parent = textOf(childOf(values, 'id'));
    return entries
      .flatMap((entry) => known.split(entry, parent))
      .map(({ name, value }) => ({ keys: [keyOf(known.list, parent, name)], value }));
  }
  const types = knowledge.childTypes('mirrors', type, attribute);
  const held = entries.map((value) => {
    const parts = isObject(value) ? namesIn(value, ['name', 'id', 'object_id']) : [textOf(value)];
    const pairs = parentNames(values).flatMap((parent) => parts.map((part) => [parent, part] as const));
    return { keys: types.flatMap((child) => pairs.map((pair) => keyOf(child, ...pair))), value };
  });
  return held.every(({ keys }) => keys.length > 0) ? held : null;
}

/** A setting of a parent that one child sets whole. */
export function settingOf(type: string, values: JsonObject, attribute: string, knowledge: Knowledge): Held {
  const types = knowledge.childTypes('delegated', type, attribute);
  return {
    keys: types.flatMap((child) => parentNames(values).map((parent) => keyOf(child, parent))),
    value: childOf(values, attribute),
  };
}
