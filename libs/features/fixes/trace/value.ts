import type { Block, Expression, Piece, Span } from '#formats/hcl/syntax';
import { childOf, isObject, type Json, type Path } from '#formats/json';

/** Starts the text that stands for a value that cannot be worked out. Equal texts mean equal values. */
export const OPAQUE = '\0';

/** One call of a module, or the root. */
export interface ModuleInstance {
  /** Such as `module.app["eu"].`, and empty for the root. */
  prefix: string;
  folders: string[];
  blocks: Block[];
  /** Written to be used many times: a called module, or a root that is given its values. */
  isReusable: boolean;
  call: { block: Block; scope: Scope } | null;
  /** What `var.NAME`, `local.NAME` or `TYPE.NAME` is here. */
  lookUp(names: string[]): Value | null;
  /** Where a value for a variable can be given that has none yet. */
  slotsFor(variable: string): Place[];
  /** Runs a function that needs the disk. */
  callFunction(name: string, args: Value[], scope: Scope): Value | null;
}

export interface Scope {
  module: ModuleInstance;
  /** `each`, `count` and the names of loops. */
  names: ReadonlyMap<string, Value>;
  /** What tells this instance of a repeated block from the others. */
  repeat: { reference: 'each.key' | 'count.index'; key: string | number; isAlone: boolean } | null;
}

/** Somewhere that a value can be changed. */
export type Place =
  /** `otherBranch` is what the condition that it is a branch of gives otherwise. */
  | { kind: 'expression'; expression: Expression; scope: Scope; otherBranch?: Value }
  | { kind: 'block'; block: Block; scope: Scope }
  /** An argument that is not written. A piece stands for a var file. */
  | { kind: 'argument'; within: Block | Piece; name: string; scope: Scope | null }
  /** A key that a map lacks, so that a default applies, or with `isGiven` one that a merge could override. */
  | { kind: 'entry'; map: Value; key: string; isGiven?: true }
  /** Another value that this one is computed from. `invert` gives what it must be for a wanted result. */
  | { kind: 'input'; input: Value; invert(wanted: Json): Json | undefined }
  /** The nested blocks of one type. */
  | { kind: 'blocks'; within: Block; type: string; scope: Scope };

/** A value, with every place that it passed through: its source first, its use last. */
export interface Value {
  data: null | boolean | number | string | Value[] | Map<string, Value>;
  places: Place[];
  /** The collections that it was merged or joined from. */
  parts?: Value[];
  /** What an encoded string holds. A `policy` has the shape of an `aws_iam_policy_document`. */
  document?: { value: Value; policy: boolean };
  /** For what `dynamic` or `for` made: the collection, and the key of its item. */
  madeFrom?: { collection: Value; key: string | number };
  /** The collections that this list's `dynamic` blocks, or its `for`, loop over. */
  loops?: { collection: Value; content: (item: Value, key: Value) => Value }[];
  isSet?: boolean;
  /** It could not be evaluated at all, which is what `try` and `can` ask. */
  failed?: boolean;
  /** Says where it comes from, where that is not the code: "the data source aws_ami.base". */
  foreign?: string;
}

export function valueOf(json: Json, foreign?: string): Value {
  const inner = (item: Json): Value => valueOf(item, foreign);
  if (Array.isArray(json)) return { data: json.map(inner), places: [], foreign };
  if (!isObject(json)) return { data: json, places: [], foreign };
  const data = new Map(Object.entries(json).map(([key, item]) => [key, inner(item)]));
  return { data, places: [], foreign };
}

export function opaque(label: string, inputs: Value[] = []): Value {
  return { data: OPAQUE + label + JSON.stringify(inputs.map(plainOf)), places: [] };
}

export function isOpaque({ data }: Value): boolean {
  return typeof data === 'string' && data.startsWith(OPAQUE);
}

/** Whether all of it could be worked out. */
export function isKnown(json: Json): boolean {
  if (typeof json === 'string') return !json.startsWith(OPAQUE);
  if (json === null || typeof json !== 'object') return true;
  return Object.entries(json).every(([key, item]) => isKnown(key) && isKnown(item));
}

/** Without its places. An encoded string becomes the document that it holds. */
export function plainOf({ data, document }: Value): Json {
  if (document) return plainOf(document.value);
  if (Array.isArray(data)) return data.map(plainOf);
  if (data instanceof Map) return Object.fromEntries([...data].map(([key, item]) => [key, plainOf(item)]));
  return data;
}

export function scalarOf(value: Value | undefined): string | number | boolean | undefined {
  return !value || isOpaque(value) || typeof value.data === 'object' ? undefined : value.data;
}

export function childAt({ data, document }: Value, step: string | number): Value | undefined {
  if (document) return childAt(document.value, step);
  if (Array.isArray(data)) return data[Number(step)];
  return data instanceof Map ? data.get(String(step)) : undefined;
}

/** The keys and items that a loop sees. Null where they are not all known. */
export function itemsOf({ data, isSet }: Value): [string | number, Value][] | null {
  if (Array.isArray(data))
    return data.map((item, index) => [isSet ? String(scalarOf(item) ?? index) : index, item]);
  if (!(data instanceof Map) || ![...data.keys()].every(isKnown)) return null;
  return [...data].toSorted(([left], [right]) => (left < right ? -1 : 1));
}

/** `value`, which is used only because `passedOver` gave nothing. Giving one of those is the narrower edit. */
export function inPlaceOf(passedOver: Value[], value: Value): Value {
  return { ...value, places: [...passedOver.flatMap(({ places }) => places), ...value.places] };
}

/**
 * A value that `slots` can override, whole, whichever part of it is to change. For a default they come first.
 * For a value that was given, they serve where its own place is shared.
 */
export function overridable(value: Value, slots: Place[], order: 'first' | 'last'): Value {
  const input: Value = { data: null, places: slots };
  const inner = (item: Value, step: string | number): Value => {
    const invert = (wanted: Json): Json => withValueAt(plainOf(value), [step], wanted);
    return overridable(item, [{ kind: 'input', input, invert }], order);
  };
  let { data } = value;
  if (Array.isArray(data)) data = data.map(inner);
  else if (data instanceof Map) data = new Map([...data].map(([key, item]) => [key, inner(item, key)]));
  return {
    ...value,
    data,
    places: order === 'first' ? [...slots, ...value.places] : [...value.places, ...slots],
  };
}

/** A copy with `value` at `path`. Null takes a key out. */
export function withValueAt(whole: Json, [step, ...rest]: Path, value: Json): Json {
  if (step === undefined) return value;
  const inner = withValueAt(childOf(whole, step), rest, value);
  if (typeof step === 'number') return (Array.isArray(whole) ? whole : []).toSpliced(step, 1, inner);
  const copy = { ...(isObject(whole) && whole), [step]: inner };
  if (inner === null) delete copy[step];
  return copy;
}

/** JSON code can write one nested block as an object, where the cloud's `object` has a list of one. */
export function withBlockLists(value: Value, object: Json): Value {
  const { data } = value;
  if (Array.isArray(data))
    return { ...value, data: data.map((item) => withBlockLists(item, childOf(object, 0))) };
  if (!(data instanceof Map)) return value;
  if (Array.isArray(object)) return withBlockLists({ data: [value], places: [] }, object);
  return {
    ...value,
    data: new Map([...data].map(([key, item]) => [key, withBlockLists(item, childOf(object, key))])),
  };
}

export function withNames(scope: Scope, names: [string, Value][]): Scope {
  return { ...scope, names: new Map([...scope.names, ...names]) };
}

/** Where it is written, as near to its source as is known. */
export function sourceSpan({ places }: Value): Span | undefined {
  return places.flatMap((place): Span[] => {
    if (place.kind === 'expression') return [place.expression];
    return place.kind === 'block' ? [place.block] : [];
  })[0];
}
