import { childOf, isObject, scalarsOf, type Json, type JsonObject, type Path } from '#formats/json';
import { isEmpty, meaningOf, same } from './compare.ts';

/** Stands in a planned value for what only the apply will tell. */
const UNKNOWN = '(known after apply)';

/** The smallest piece of a change that can have a cause of its own. */
export interface Difference {
  attribute: string;
  /** Starts with the attribute. */
  path: Path;
  before: Json;
  after: Json;
  /** An entry of a map or list came or went, as opposed to a field that was set or cleared. */
  entry: boolean;
}

export function isUnknown(value: Json): boolean {
  return scalarsOf(value).includes(UNKNOWN);
}

export function withUnknowns(value: Json, marks: Json): Json {
  if (marks === true) return UNKNOWN;
  if (Array.isArray(marks) && Array.isArray(value)) {
    return value.map((item, index) => withUnknowns(item, childOf(marks, index)));
  }
  if (!isObject(marks) || !isObject(value)) return value;
  const marked = Object.entries(marks).map(
    ([key, mark]) => [key, withUnknowns(childOf(value, key), mark)] as const,
  );
  return { ...value, ...Object.fromEntries(marked) };
}

export function differences(before: Json, after: Json): Difference[] {
  if (!isObject(before) || !isObject(after)) return [];
  return keysOf(before, after).flatMap((key) =>
    compare([key], childOf(before, key), childOf(after, key), false),
  );
}

function keysOf(before: JsonObject, after: JsonObject): string[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].toSorted();
}

function compare(path: Path, before: Json, after: Json, entry: boolean): Difference[] {
  if (same(before, after)) return [];
  const inner = isEmpty(before) && isEmpty(after) ? [] : compareInside(path, before, after);
  return inner.length > 0 ? inner : [{ attribute: String(path[0]), path, before, after, entry }];
}

function compareInside(path: Path, before: Json, after: Json): Difference[] {
  const [oldMap, newMap] = [before ?? {}, after ?? {}];
  if (isObject(oldMap) && isObject(newMap)) {
    return keysOf(oldMap, newMap).flatMap((key) => {
      const entry = Object.hasOwn(oldMap, key) !== Object.hasOwn(newMap, key);
      return compare([...path, key], childOf(oldMap, key), childOf(newMap, key), entry);
    });
  }
  const [oldList, newList] = [before ?? [], after ?? []];
  if (!Array.isArray(oldList) || !Array.isArray(newList)) return [];
  if (oldList.length === 1 && newList.length === 1 && isObject(oldList[0]) && isObject(newList[0])) {
    return compare([...path, 0], oldList[0], newList[0], false);
  }
  const entry = { attribute: String(path[0]), entry: true };
  return [
    ...surplus(oldList, newList).map(([at, item]) => ({
      ...entry,
      path: [...path, at],
      before: item,
      after: null,
    })),
    ...surplus(newList, oldList).map(([at, item]) => ({
      ...entry,
      path: [...path, at],
      before: null,
      after: item,
    })),
  ];
}

/** The items of `list` that `other` has no match for. Plans do not tell sets from lists, so positions do not count. */
function surplus(list: Json[], other: Json[]): [number, Json][] {
  const unmatched = new Map<string, number>();
  for (const key of other.map(meaningOf)) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  return [...list.entries()].filter(([, item]) => {
    const key = meaningOf(item);
    const left = unmatched.get(key) ?? 0;
    unmatched.set(key, left - 1);
    return left <= 0;
  });
}

/** Whether one path lies within the other, whatever their positions in lists. */
export function overlap(left: Path, right: Path): boolean {
  const [first = [], second = []] = [left, right].map((path) =>
    path.filter((step) => typeof step === 'string'),
  );
  return first.every((step, index) => index >= second.length || step === second[index]);
}

/** Whether `whole` has `value` at `path`; for an entry of a list, anywhere in that list. */
export function holds(whole: Json, path: Path, value: Json): boolean {
  const [step, ...rest] = path;
  if (step === undefined) return meaningOf(whole) === meaningOf(value);
  if (typeof step === 'string') return holds(childOf(whole, step), rest, value);
  return Array.isArray(whole) && whole.some((item) => holds(item, rest, value));
}
