import { blockAddress } from '#formats/address';
import { childOf, isObject, type Json, type Path } from '#formats/json';
import { groupBy, unique } from '#util/collections';
import { sha256 } from '#util/digest';
import { indexed, type Context } from '../context.ts';
import { isZero, meaningOf } from '../diff/compare.ts';
import { originalOf } from '../diff/copies.ts';
import { overlap } from '../diff/diff.ts';
import { ignoreOf, isConfigured } from '../source.ts';
import { spelled } from '../providers/spellings.ts';
import type { Subject } from '../subject.ts';
import { fingerprint, saltedDigest, type SeenObject } from './seen.ts';

/** The smallest value that is remembered. A list of several entries is one, in any order. */
export interface Leaf {
  key: string;
  path: Path;
  value: Json;
  mark: string;
}

/** A value that is not as the last scan saw it, or not as it was before it drifted. */
export interface Moved extends Leaf {
  last: string;
  /** What it was before it drifted, if it had. */
  expected: string | undefined;
}

/** The salt of a scan's fingerprints. Without one, as for `explain`, nothing is remembered. */
export function saltOf({ input, history }: Context): string | undefined {
  return history?.seen?.salt ?? input.salt;
}

/** The leaves of `values`, which are those of `subject` on some side, or a part of them at `path`. */
export function leavesOf(subject: Subject, context: Context, values: Json, path: Path = []): Leaf[] {
  const salt = saltOf(context) ?? '';
  if (isObject(values) && (path.length === 0 || !isZero(values)))
    return Object.entries(values).flatMap(([name, value]) =>
      leavesOf(subject, context, value, [...path, name]),
    );
  if (Array.isArray(values) && values.length === 1 && isObject(values[0]) && !isZero(values[0]))
    return leavesOf(subject, context, values[0], [...path, 0]);
  // The keys of a map can be secret too.
  const key = path.length > 1 ? `${path[0]}:${saltedDigest(salt, JSON.stringify(path), 6)}` : String(path[0]);
  const unordered = Array.isArray(values) && !isZero(values) ? values.map(meaningOf).toSorted() : values;
  // In a manifest, `runAsUser: 0` is not the same as no user. A scan with no drift has no schema to ask.
  const isSet = (values === 0 || values === false) && context.knowledge.has('documents', subject.type, path);
  return [
    { key, path, value: values, mark: fingerprint(salt, key, isSet ? JSON.stringify(values) : unordered) },
  ];
}

export function identityMark({ type, actual }: Subject, salt: string): string {
  const id = [...spelled('lifelong').flat(), 'id'].map((name) => childOf(actual, name)).find(Boolean);
  return fingerprint(salt, type, id ?? null);
}

/** Short, since an object in a module can depend on hundreds of blocks. */
export function blockMark(block: string): string {
  return sha256(block).slice(0, 6);
}

export const watchedSubjects = indexed(({ byAddress, knowledge }) =>
  [...byAddress.values()].filter(
    ({ managed, actual, type }) => managed && actual && !knowledge.is('local', type),
  ),
);

export const currentLeaves = indexed((context) => {
  const salt = saltOf(context);
  const subjects = salt === undefined ? [] : watchedSubjects(context);
  return new Map(subjects.map((subject) => [subject, leavesOf(subject, context, subject.actual)]));
});

type Recalled = SeenObject & { address: string };

const recalled = indexed((context) => {
  const { salt = '', objects = {} } = context.history?.seen ?? {};
  const left = new Map(
    Object.entries(objects).map(([address, text]) => [
      address,
      { ...(JSON.parse(text) as SeenObject), address },
    ]),
  );
  const found = new Map<Subject, Recalled>();
  const take = (subject: Subject, seen: Recalled | undefined): void => {
    if (!seen || seen.identity !== identityMark(subject, salt) || !left.delete(seen.address)) return;
    found.set(subject, seen);
  };
  const subjects = left.size > 0 ? watchedSubjects(context) : [];
  for (const subject of subjects) take(subject, left.get(context.masks.prose(subject.address)));
  // An object keeps its past when its address changes.
  const byIdentity = groupBy(left.values(), ({ type, identity }) => `${type} ${identity}`);
  for (const subject of subjects.filter((one) => !found.has(one))) {
    const [seen, other] = byIdentity.get(`${subject.type} ${identityMark(subject, salt)}`) ?? [];
    if (!other && seen?.identity) take(subject, seen);
  }
  // One that the plan would make again was deleted by hand.
  const destroyed = [...left.values()].filter(
    ({ address }) => context.byAddress.get(address)?.actual !== null,
  );
  return { found, destroyed };
});

/** What the last scan saw of this very object. */
export function lastSeen(subject: Subject, context: Context): Recalled | undefined {
  return recalled(context).found.get(context.byAddress.get(subject.address) ?? subject);
}

const movements = indexed((context) => {
  const moved = new Map<string, Moved[]>();
  for (const [subject, { values, expected }] of recalled(context).found) {
    const leaves = new Map((currentLeaves(context).get(subject) ?? []).map((leaf) => [leaf.key, leaf]));
    for (const key of Object.keys({ ...values, ...expected })) {
      // Of a value that is gone with its key, only the attribute is known.
      const [attribute = ''] = key.split(':');
      if (!leaves.has(key)) leaves.set(key, { key, path: [attribute], value: null, mark: '' });
    }
    const all = [...leaves.values()].map((leaf) => ({
      ...leaf,
      last: values[leaf.key] ?? '',
      expected: expected[leaf.key],
    }));
    moved.set(
      subject.address,
      all.filter((one) => one.mark !== one.last || one.expected !== undefined),
    );
  }
  return moved;
});

export function movedIn({ address }: Subject, context: Context): Moved[] {
  return movements(context).get(address) ?? [];
}

/** Whether an apply may have followed new code, or a plan that the last scan showed. */
function mayHaveApplied(subject: Subject, context: Context): boolean {
  return (
    context.history?.stateChanged === true && (context.history.inputsChanged || wasPlanned(subject, context))
  );
}

function wasPlanned({ address }: Subject, context: Context): boolean {
  return context.openFindings(address).some(({ nextApply }) => nextApply !== 'leaves');
}

/** Whether the code gives the value at a path, or did at the last scan. A block can leave some of its fields to the cloud. */
export function isFromCode(subject: Subject, path: Path, context: Context): boolean {
  const original = originalOf(path);
  const attribute = String(original[0]);
  if (ignoreOf(context, subject, path)) return false;
  // A provider's default tags are code too.
  if (original !== path) return true;
  if (!isConfigured(context, subject, attribute))
    return lastSeen(subject, context)?.configured.includes(attribute) ?? false;
  let expression = childOf(subject.block?.expressions ?? null, attribute);
  if (expression === null || mayHaveApplied(subject, context)) return true;
  for (const step of path.slice(1)) {
    if (isObject(expression) && ('references' in expression || 'constant_value' in expression)) return true;
    expression = childOf(expression, step);
  }
  return expression !== null;
}

export function showsAsDrift({ drifted }: Subject, path: Path): boolean {
  return drifted.some(
    ({ path: other, before, after }) => overlap(other, path) && !(isZero(before) && isZero(after)),
  );
}

/** The objects that an apply has written since the last scan, and the blocks that those depend on. */
const applies = indexed((context) => {
  const wasWritten = (subject: Subject): boolean =>
    !lastSeen(subject, context) ||
    wasPlanned(subject, context) ||
    movedIn(subject, context).some(
      ({ path, mark, last }) =>
        mark !== last && !showsAsDrift(subject, path) && isFromCode(subject, path, context),
    );
  const written = context.history?.stateChanged ? watchedSubjects(context).filter(wasWritten) : [];
  const destroyed = context.history?.stateChanged ? recalled(context).destroyed : [];
  const used = written.flatMap(({ state }) => state?.dependsOn ?? []);
  return {
    addresses: new Set(written.map(({ address }) => address)),
    dependencies: new Set([...unique(used).map(blockMark), ...destroyed.flatMap(({ uses }) => uses)]),
  };
});

/** Whether an apply of the code has written this object since the last scan. */
export function wasApplied({ address }: Subject, context: Context): boolean {
  return applies(context).addresses.has(address);
}

/** Whether such an apply made, changed or destroyed something that depends on this object. */
export function hasWrittenDependent({ address }: Subject, context: Context): boolean {
  return applies(context).dependencies.has(blockMark(blockAddress(address)));
}

/** Whether an apply or an upgrade since the last scan can have moved this object's computed values. */
export function mayHaveMovedByCode(subject: Subject, context: Context): boolean {
  return (
    wasApplied(subject, context) ||
    context.upgradeOf(subject.provider) !== null ||
    hasWrittenDependent(subject, context)
  );
}

/** Whether the last scan saw another value at a path, and no code or provider can have moved it. */
export function movedByHand(subject: Subject, path: Path, context: Context): boolean {
  return (
    movedIn(subject, context).some((one) => one.mark !== one.last && overlap(one.path, path)) &&
    !mayHaveMovedByCode(subject, context)
  );
}
