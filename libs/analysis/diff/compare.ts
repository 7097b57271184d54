import { embeddedJson, isObject, scalarsOf, type Json } from '#formats/json';
import { isMeantWhenEmpty } from '../providers/spellings.ts';
import { byKey, formatOf, statementsOf } from './policy.ts';

export function same(left: Json, right: Json): boolean {
  if (left === right) return true;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => same(item, right[index] ?? null));
  }
  if (!isObject(left) || !isObject(right)) return false;
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length &&
    keys.every((key) => Object.hasOwn(right, key) && same(left[key] ?? null, right[key] ?? null))
  );
}

/** Null, or a collection with nothing in it. A block counts even if it sets nothing, as `allow {}` does. */
export function isEmpty(value: Json): boolean {
  if (Array.isArray(value)) return value.every((item) => !isObject(item) && isEmpty(item));
  return isObject(value) ? Object.values(value).every(isEmpty) : value === null;
}

/** Empty, or what most providers write for "not set". */
export function isZero(value: Json): boolean {
  return value === '' || value === false || value === 0 || isEmpty(value);
}

export function zerosIn(value: Json): number {
  return scalarsOf(value).filter((one) => one === false || one === 0).length;
}

/** Equal for values that differ only in how they are written. Lists keep their order. */
export function meaningOf(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(meaningOf).join()}]`;
  if (isObject(value)) {
    const entries = Object.entries(value).filter(
      ([key, item]) => !isZero(item) || (item !== null && isMeantWhenEmpty(key)),
    );
    return `{${entries
      .toSorted(byKey)
      .map(([key, item]) => `${JSON.stringify(key)}:${meaningOf(item)}`)
      .join()}}`;
  }
  const document = embeddedJson(value);
  return document === null ? JSON.stringify(String(value)) : `json:${meaningOfDocument(document)}`;
}

function meaningOfDocument(document: Json): string {
  const statements = statementsOf(document)?.map((statement) => JSON.stringify(statement));
  const key = formatOf(document)?.key;
  const normal =
    key && statements && isObject(document) ? { ...document, [key]: statements.toSorted() } : document;
  return JSON.stringify(normal, (_key, value: Json) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).toSorted(byKey)) : value,
  );
}

export function equivalent(left: Json, right: Json): boolean {
  return (
    (isZero(left) && isZero(right)) ||
    (left !== null && right !== null && meaningOf(left) === meaningOf(right))
  );
}
