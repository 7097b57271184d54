import { childOf, embeddedJson, isObject, type Json, type JsonObject } from '#formats/json';
import type { PolicyFormat } from '../providers/provider-spellings.ts';
import { spelled } from '../providers/spellings.ts';

const FORMATS = spelled('policy');

export function formatOf(document: Json): PolicyFormat | undefined {
  return FORMATS.find(({ key }) => childOf(document, key) !== null);
}

/** An access policy's statements, in a form where order and "one or a list of one" no longer count. */
export function statementsOf(document: Json): JsonObject[] | null {
  const format = formatOf(document);
  const statements = format ? childOf(document, format.key) : null;
  if (!format || typeof statements !== 'object') return null;
  const all = [statements].flat();
  const { required } = format;
  if (required && all.some((statement) => childOf(statement, required) === null)) return null;
  return all.every(isObject) ? all.map((statement) => normaliseObject(statement, format)) : null;
}

function normaliseObject(object: JsonObject, format: PolicyFormat): JsonObject {
  const entries = Object.entries(object).filter(([key, value]) => key !== format.label || value !== '');
  return Object.fromEntries(
    entries
      .toSorted(byKey)
      .map(([key, value]) => [key, normalise(format.respell?.(key, value) ?? value, format)]),
  );
}

function normalise(value: Json, format: PolicyFormat): Json {
  if (isObject(value)) return normaliseObject(value, format);
  const items = [value].flat().map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
  return [...new Set(items)].toSorted();
}

export function byKey([left]: [string, unknown], [right]: [string, unknown]): number {
  return left < right ? -1 : 1;
}

/** Whether `after` allows something new or denies less. False unless one of them is a policy. */
export function widensPolicy(before: Json, after: Json): boolean {
  const documents = [embeddedJson(before), embeddedJson(after)];
  const format = documents.map(formatOf).find(Boolean);
  const [old = [], now = []] = documents.map((document) => statementsOf(document) ?? []);
  if (!format) return false;
  const denies = (statement: JsonObject): boolean => format.denies?.(statement) ?? false;
  const isNew = (statement: JsonObject, others: JsonObject[]): boolean =>
    !others.some((other) => covers(other, statement, format));
  return (
    now.some((one) => !denies(one) && isNew(one, old)) || old.some((one) => denies(one) && isNew(one, now))
  );
}

function covers(wide: JsonObject, narrow: JsonObject, { label, condition, negated }: PolicyFormat): boolean {
  return [...new Set([...Object.keys(wide), ...Object.keys(narrow)])].every((key) => {
    const [outer, inner] = [childOf(wide, key), childOf(narrow, key)];
    if (key === label || (key === condition && outer === null)) return true;
    const exact = key === condition || negated?.test(key);
    return exact ? JSON.stringify(outer) === JSON.stringify(inner) : includes(outer, inner);
  });
}

function includes(outer: Json, inner: Json): boolean {
  if (isObject(inner))
    return Object.entries(inner).every(([key, list]) => includes(childOf(outer, key), list));
  if (!Array.isArray(outer) || !Array.isArray(inner)) return false;
  const prefixes = outer.filter((item) => typeof item === 'string').filter((item) => item.endsWith('*'));
  const exact = new Set(outer);
  return inner.every(
    (item) =>
      exact.has(item) ||
      prefixes.some((wild) => typeof item === 'string' && item.startsWith(wild.slice(0, -1))),
  );
}
