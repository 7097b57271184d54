import type { AttributeDiff } from '#contracts/finding';
import { formatPath } from '#formats/attribute-path';
import { childOf, valueAt, type Json, type Path } from '#formats/json';
import type { Plan } from '#formats/plan/plan';
import { fieldAt } from '#formats/schema/schema';
import { MASK, Redactor } from '#formats/secrets/redactor';
import { shownChange } from '#formats/secrets/documents';
import { isSecretCollection, isSecretField, isSecretName } from '#formats/secrets/names';
import { collectSecrets, declaredSecrets } from '#formats/secrets/secrets';
import { originalOf } from './copies.ts';
import type { Difference } from './diff.ts';
import type { Subject } from '../subject.ts';
import { isPointer } from '../providers/spellings.ts';

/** A few plain words, such as `payments` or `app-01`. */
const NAME_LIKE = /^[A-Za-z][a-z]{0,15}(?:[-_. ][a-z]{1,15}){0,4}[-_]?\d{0,4}[a-z]?$/;
const QUOTED = /"(?:[^"\\]|\\.)*"/g;

/** The one way from a plan's values to a result. */
export class Masks {
  readonly redactor: Redactor;
  readonly #anywhere: Redactor;
  readonly #inQuotes: Redactor;
  readonly #labels = new Map<string, string>();

  constructor(plan: Plan, extra: Iterable<string>) {
    const declared = new Set([...declaredSecrets(plan), ...extra]);
    const all = [...collectSecrets(plan), ...declared];
    const addresses = [...plan.state, ...plan.drift, ...plan.changes].map(({ address }) => address);
    const keys = new Set(addresses.flatMap((address) => address.match(QUOTED) ?? []));
    // Providers mark whole attributes, such as any parameter's value. A plain name found there is no
    // reason to hide the instance keys and block names that share it, which the engine prints anyway.
    const isName = (secret: string): boolean =>
      !declared.has(secret) && (secret.length <= 12 || keys.has(`"${secret}"`));
    const plain = new Set(all.filter((secret) => secret.length < 6 || NAME_LIKE.test(secret)));
    this.redactor = new Redactor(all);
    this.#anywhere =
      plain.size === 0 ? this.redactor : new Redactor(all.filter((secret) => !plain.has(secret)));
    this.#inQuotes = new Redactor([...plain].filter((secret) => !isName(secret)));
    for (const key of [...keys].toSorted()) this.prose(key);
  }

  /** For addresses and our own sentences. Masks are numbered, so that two addresses never become one. */
  prose(text: string): string {
    const label = (secret: string): string => {
      const numbered = this.#labels.get(secret) ?? `(sensitive ${this.#labels.size + 1})`;
      this.#labels.set(secret, numbered);
      return numbered;
    };
    const masked = this.#anywhere.known(text, label);
    if (!masked.includes('"')) return masked;
    return masked.replaceAll(QUOTED, (quoted) => this.#inQuotes.known(quoted, label));
  }

  /** A value of `subject` at `path`, masked by the marks of every side. */
  value(subject: Subject, path: Path, value: Json): Json {
    if (value === null) return null;
    const inCollection = isInCollection(subject, path);
    const named =
      typeof value === 'string' && !isPointer(value) && isNamedSecret(subject, path, inCollection);
    return named ? MASK : this.redactor.value(value, marksAt(subject, path), inCollection);
  }

  difference(subject: Subject, { path, before, after }: Difference): MaskedDifference {
    // The keys of a sensitive map are as secret as its values.
    const depth = path.findIndex((_, index) => marksAt(subject, path.slice(0, index + 1)).includes(true));
    const shown = depth === -1 ? path : path.slice(0, depth + 1);
    const steps = shown.map((step, index) =>
      index && typeof step === 'string' ? this.redactor.known(step) : step,
    );
    const mask = (side: Json): Json => this.value(subject, path, side);
    return { path: formatPath(steps), ...shownChange(before, after, mask, this.redactor) };
  }
}

type MaskedDifference = Pick<AttributeDiff, 'path' | 'before' | 'after' | 'sensitive' | 'changedLinesOnly'>;

function sidesOf({ stored, actual, planned }: Subject): Json[] {
  return [stored, actual, planned];
}

function isNamedSecret(subject: Subject, path: Path, inCollection: boolean): boolean {
  if (path.some((step) => typeof step === 'string' && isSecretName(step))) return true;
  const last = path.at(-1);
  const holders = sidesOf(subject).map((side) => valueAt(side, path.slice(0, -1)));
  return last !== undefined && holders.some((holder) => isSecretField(holder, last, inCollection));
}

function isInCollection(subject: Subject, path: Path): boolean {
  return sidesOf(subject).some((side) =>
    path.some((step, index) => isSecretCollection(valueAt(side, path.slice(0, index)), step)),
  );
}

function hasMark(mark: Json): boolean {
  return mark === true || (typeof mark === 'object' && mark !== null && Object.values(mark).some(hasMark));
}

/** Positions in a set differ from side to side, so a mark on any entry counts for all. */
function marksBelow(marks: Json[], step: string | number): Json[] {
  const below: Json[] = [];
  for (const mark of marks) {
    if (mark === true) return [true];
    for (const inner of Array.isArray(mark) ? mark : [childOf(mark, step)])
      if (hasMark(inner)) below.push(inner);
  }
  return below;
}

function marksAt({ drift, change, state, schema }: Subject, path: Path): Json[] {
  if (fieldAt(schema, path)?.sensitive) return [true];
  const sides = [
    drift?.beforeSensitive,
    drift?.afterSensitive,
    change?.beforeSensitive,
    change?.afterSensitive,
    state?.sensitive,
  ];
  const roots = sides.filter((marks) => marks !== undefined);
  const original = originalOf(path);
  const own = path.reduce(marksBelow, roots);
  return original === path ? own : own.concat(original.reduce(marksBelow, roots));
}
