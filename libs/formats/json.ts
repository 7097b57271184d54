import { tryOr, UserError } from '#util/errors';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}
export type Path = (string | number)[];

const MAX_NESTING = 200;
/** Three bytes of text can ask for sixty of memory. Real plans take forty bytes or more for each. */
const MAX_COLLECTIONS = 10_000_000;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value one step down, or null. Keys are users' text, so inherited properties do not count. */
export function childOf(value: Json, step: string | number): Json {
  if (Array.isArray(value)) return typeof step === 'number' ? (value[step] ?? null) : null;
  return isObject(value) && Object.hasOwn(value, step) ? (value[step] ?? null) : null;
}

export function valueAt(value: Json, path: Path): Json {
  return path.reduce(childOf, value);
}

/** Empty for anything but a string. */
export function textOf(value: Json): string {
  return typeof value === 'string' ? value : '';
}

/** Every string, number and boolean inside a value. */
export function scalarsOf(value: Json): (string | number | boolean)[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(scalarsOf) : [value];
}

/**
 * `JSON.parse` with limits on nesting and size. A number that a double would round becomes a string of its digits.
 * The object under the top-level key `unread` comes back empty, which saves building it.
 */
export function parseJson(text: string, unread?: string): Json {
  const tokens = /["[\]{}]|-?\d[\d.eE+-]{15,}/g;
  const pieces: string[] = [];
  let copied = 0;
  let depth = 0;
  let collections = 0;
  let skipping = false;
  while (tokens.test(text)) {
    const end = tokens.lastIndex;
    const last = text[end - 1];
    if (last === '"') {
      tokens.lastIndex = endOfString(text, end);
    } else if (last === '[' || last === '{') {
      if (++depth > MAX_NESTING) throw new UserError(`is nested more than ${MAX_NESTING} levels deep`);
      if (++collections > MAX_COLLECTIONS)
        throw new UserError('holds more than 10,000,000 objects and lists');
      if (depth !== 2 || unread === undefined || !text.endsWith(`"${unread}":{`, end)) continue;
      pieces.push(text.slice(copied, end));
      skipping = true;
      copied = text.length;
    } else if (last === ']' || last === '}') {
      if (--depth !== 1 || !skipping) continue;
      skipping = false;
      copied = end - 1;
    } else if (!skipping) {
      const start = startOfNumber(text, end);
      const digits = text.slice(start, end);
      if (String(Number(digits)) === digits) continue;
      pieces.push(text.slice(copied, start), `"${digits}"`);
      copied = end;
    }
  }
  return JSON.parse(copied === 0 ? text : pieces.join('') + text.slice(copied)) as Json;
}

function endOfString(text: string, from: number): number {
  for (let quote = text.indexOf('"', from); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function startOfNumber(text: string, end: number): number {
  let start = end;
  while (/[\d.eE+-]/.test(text[start - 1] ?? '')) start--;
  return start;
}

/** The object or list that a string holds, as policies and container definitions do; otherwise null. */
export function embeddedJson(value: Json): Json {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return null;
  return tryOr(() => parseJson(value), null);
}
