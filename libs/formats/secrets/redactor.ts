import { quoteHcl } from '../address.ts';
import { embeddedJson, isObject, childOf, type Json } from '../json.ts';
import { encodedSecrets, MAX_DOCUMENT_BYTES } from './encodings.ts';
import { shellSecrets } from './in-shell.ts';
import { messageParts, namedSecretsIn, quotedSecrets, withoutEscapedStrings } from './in-text.ts';
import { yamlSecrets } from './in-yaml.ts';
import { MASK, replaceSpans, type Span } from './mask.ts';
import { isSecretCollection, isSecretField } from './names.ts';
import { maskShapes } from './shapes.ts';

export { MASK };

/** Documents and encodings within one another. What lies deeper is masked whole. */
const MAX_LAYERS = 10;

/** Shorter secrets are masked only as whole values: inside text they would match everywhere. */
const SHORTEST = 4;
/** Shorter secrets are masked inside text only as whole words. */
const SHORTEST_INSIDE_WORDS = 6;

const NONE: number[] = [];

/** Too short to be an encoding, a token or a name with a value. */
const PLAIN_WORD = /^[\w.-]{0,11}$/;
const BASE64 = /^[A-Za-z\d+/=]+$/;
/** A secret such as `postgres`, which is also part of ordinary names. */
const COMMON_WORD = /^[A-Za-z][a-z]{0,11}$/;

/** Masks known secrets, and whatever its name, place or shape shows to be one, however it is nested or encoded. */
export class Redactor {
  readonly #secrets = new Set<string>();
  /** The lengths of the secrets that start with given characters, so that time does not grow with their number. */
  readonly #lengths = new Map<number, number[]>();
  /** For one outermost text: several readers meet the same inner one. */
  readonly #redacted = new Map<string, string>();
  #layers = 0;

  constructor(secrets: Iterable<string>) {
    for (const secret of new Set(secrets)) {
      for (const form of formsOf(secret)) this.#add(form);
    }
  }

  #add(form: string): void {
    if (form.trim() === '') return;
    this.#secrets.add(form);
    if (form.length < SHORTEST) return;
    const start = startAt(form, 0);
    const lengths = this.#lengths.get(start) ?? [];
    if (!lengths.includes(form.length)) this.#lengths.set(start, [...lengths, form.length]);
  }

  /** For free text such as a log or an error message. */
  text(text: string): string {
    if (PLAIN_WORD.test(text)) return this.known(text);
    try {
      // A mask inside an encoded stretch would keep the rest from being decoded, so those come after.
      const plain = this.#knownSpans(text).filter(({ start, end }) => !BASE64.test(text.slice(start, end)));
      let rest = replaceSpans(text, plain);
      if (rest.length <= MAX_DOCUMENT_BYTES) rest = replaceSpans(rest, yamlSecrets(rest, this.#inner));
      rest = replaceSpans(rest, quotedSecrets(rest, this.#inner));
      rest = replaceSpans(rest, messageParts(rest, this.#inner));
      rest = replaceSpans(rest, shellSecrets(rest, this.#inner));
      rest = maskShapes(
        replaceSpans(rest, [
          ...this.#knownSpans(rest),
          ...encodedSecrets(withoutEscapedStrings(rest), this.#inner),
        ]),
      );
      return replaceSpans(rest, namedSecretsIn(rest));
    } catch (error) {
      // Nested too deeply for a parser.
      if (error instanceof RangeError) return MASK;
      throw error;
    } finally {
      if (this.#layers === 0) this.#redacted.clear();
    }
  }

  readonly #inner = (text: string): string => {
    if (PLAIN_WORD.test(text)) return this.known(text);
    if (this.#layers >= MAX_LAYERS) return MASK;
    this.#layers++;
    try {
      const redacted = this.#redacted.get(text) ?? this.#string(text);
      this.#redacted.set(text, redacted);
      return redacted;
    } finally {
      if (--this.#layers === 0 && this.#redacted.size > 1000) this.#redacted.clear();
    }
  };

  knows(secret: string): boolean {
    return this.#secrets.has(secret);
  }

  /** Masks the known secrets alone. Overlapping ones become one mask. */
  known(text: string, mask: (secret: string) => string = () => MASK): string {
    const spans = this.#knownSpans(text, mask);
    return spans.length === 0 ? text : replaceSpans(text, spans);
  }

  #knownSpans(text: string, mask?: (secret: string) => string): Span[] {
    const spans: Span[] = [];
    for (let start = 0; this.#lengths.size > 0 && start + SHORTEST <= text.length; start++) {
      const end = start + this.#longestAt(text, start);
      if (end === start) continue;
      const last = spans.at(-1);
      if (last && start < last.end) last.end = Math.max(last.end, end);
      else spans.push({ start, end });
    }
    const whole = spans.filter((span) => !this.#isPartOfWord(text, span));
    return mask ? whole.map((span) => ({ ...span, text: mask(text.slice(span.start, span.end)) })) : whole;
  }

  #isPartOfWord(text: string, { start, end }: Span): boolean {
    const secret = text.slice(start, end);
    // In a quoted text, the letter before may be that of an escape such as \n.
    const neighbours = (text[start - 2] === '\\' ? '' : (text[start - 1] ?? '')) + (text[end] ?? '');
    if (secret.length < SHORTEST_INSIDE_WORDS) return /[A-Za-z\d]/.test(neighbours);
    return COMMON_WORD.test(secret) && this.#secrets.has(secret) && /[A-Za-z]/.test(neighbours);
  }

  #longestAt(text: string, at: number): number {
    let longest = 0;
    for (const length of this.#lengths.get(startAt(text, at)) ?? NONE) {
      if (length > longest && this.#secrets.has(text.slice(at, at + length))) longest = length;
    }
    return longest;
  }

  /** A copy of `value` that is safe to store. A place is masked when any of `marks` has `true` there. */
  value(value: Json, marks: Json[] = [], inCollection = false): Json {
    if (value === null) return null;
    if (marks.includes(true)) return MASK;
    if (typeof value === 'boolean') return value;
    if (typeof value === 'number') return this.known(String(value)) === String(value) ? value : MASK;
    if (typeof value === 'string') return this.#layers === 0 ? this.#string(value) : this.#inner(value);
    const field = (item: Json, step: string | number): Json => {
      if (isSecretField(value, step, inCollection)) return MASK;
      const below = marks.map((mark) => childOf(mark, step));
      return this.value(item, below, inCollection || isSecretCollection(value, step));
    };
    if (!isObject(value)) return value.map(field);
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.known(key), field(item, key)]),
    );
  }

  #string(value: string): string {
    if (this.#secrets.has(value) || value.length > MAX_DOCUMENT_BYTES) return MASK;
    const document = embeddedJson(value);
    if (document === null) return this.text(value);
    const masked = JSON.stringify(this.value(document));
    return this.known(masked === JSON.stringify(document) ? value : masked);
  }
}

/** A small number for the characters at a place, which unlike a slice costs no memory. */
function startAt(text: string, at: number): number {
  let hash = 0;
  for (let next = at; next < at + SHORTEST; next++) hash = (hash * 127 + text.charCodeAt(next)) & 0xfffffff;
  return hash;
}

function formsOf(secret: string): string[] {
  if (secret.length < SHORTEST) return [secret];
  if (/^[\w.-]+$/.test(secret)) return [secret, ...base64FormsOf(secret)];
  const json = JSON.stringify(secret).slice(1, -1);
  const goJson = json.replaceAll(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  const url = encodeURIComponent(Buffer.from(secret).toString());
  const query = new URLSearchParams({ '': secret }).toString().slice(1);
  // The engine wraps and indents its messages, so a key's lines can turn up one by one.
  const lines = secret.split('\n').map((line) => line.trim());
  const longLines = lines.filter((line) => lines.length === 1 || line.length >= 16);
  return [
    secret,
    secret.trim(),
    json,
    goJson,
    quoteHcl(secret).slice(1, -1),
    url,
    query,
    ...longLines,
    ...base64FormsOf(secret),
  ];
}

/** What base64 makes of a secret at each of three offsets, less the characters shared with its neighbours. */
function base64FormsOf(secret: string): string[] {
  if (secret.length < SHORTEST_INSIDE_WORDS) return [];
  const bytes = Buffer.from(secret);
  const inner = [0, 1, 2].map((skip) =>
    bytes.toString('base64', skip, bytes.length - ((bytes.length - skip) % 3)),
  );
  return [bytes.toString('base64'), ...inner.filter((form) => form.length >= 8)];
}
