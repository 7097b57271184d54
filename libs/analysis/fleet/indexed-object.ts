import { z } from 'zod';
import { childOf, isObject, textOf, type Json, type JsonObject } from '#formats/json';
import { unique } from '#util/collections';
import { indexed, type Context } from '../context.ts';
import { isUnknown } from '../diff/diff.ts';
import { isConfigured } from '../source.ts';
import type { Subject } from '../subject.ts';
import { declaredBy, entriesOf, linkedParents } from './declarations.ts';
import { placeOf, serviceOf } from './place.ts';
import { slotOf } from './slots.ts';
import { formsOfChild, LONGEST_KEY_BYTES } from './stored-keys.ts';
import { ID_ATTRIBUTES, isPointer, PATH_ATTRIBUTES, spelled } from '../providers/spellings.ts';

/** One managed object, as the fleet's index holds it. A name that holds a secret is left out. */
export const IndexedObject = z.object({
  address: z.string(),
  /** The provider's own name: the engines put different hosts before it. */
  provider: z.string(),
  type: z.string(),
  service: z.string(),
  account: z.string().nullable(),
  region: z.string().nullable(),
  id: z.string().nullable(),
  arn: z.string().nullable(),
  /** All that it goes by: its id, full path, name and the like. */
  names: z.array(z.string()),
  /** The names of the objects that it belongs to. */
  parents: z.array(z.string()),
  /** The declaration keys of what it adds to a parent, or has inline. */
  declares: z.array(z.string()),
});
export type IndexedObject = z.infer<typeof IndexedObject>;

const OWN_NAMES = unique([
  ...ID_ATTRIBUTES,
  'name',
  'url',
  'identifier',
  ...spelled('lifelong').flat(),
  'fqdn',
]);
const OWNERS = [
  ...['bucket', 'role', 'user', 'group', 'zone_id', 'function_name', 'cluster', 'cluster_name', 'secret_id'],
  ...['key_id', 'repository', 'api_id', 'table_name', 'rule'],
  ...spelled('owners').flat(),
];

/** The object's name in the whole cloud, where it has one that can be nothing else. */
function pointerTo(valueOf: (attribute: string) => Json): string | null {
  return PATH_ATTRIBUTES.map((name) => textOf(valueOf(name))).find(isPointer) ?? null;
}

/** The names that an object of any origin goes by, the last part of its full path included. */
export function namesIn(values: JsonObject): string[] {
  const tail = pointerTo((name) => childOf(values, name))
    ?.split(/[:/]/)
    .at(-1);
  const isItsOwn = Object.values(values).some((value) => value === tail);
  const names = [...OWN_NAMES.map((name) => textOf(childOf(values, name))), isItsOwn ? (tail ?? '') : ''];
  return unique(names.filter(Boolean));
}

/** These keys say all there is to their entries. Another could be met by a route or a policy that is not the code's. */
const EXACT_KEY = /^(?:ingress|egress|\w+-attachment|user-group) /;

/** As applied and as read, since an edit by hand shows on the child itself. */
function keysOfChild({ type, stored, actual, planned }: Subject, { knowledge }: Context): string[] {
  const keysOf = (side: Json): string[] => (isObject(side) ? declaredBy(type, side, knowledge) : []);
  const toCome = planned === actual ? [] : keysOf(planned).filter((key) => EXACT_KEY.test(key));
  return unique([...unique([stored, actual]).flatMap(keysOf), ...toCome]);
}

function inlineKeys(subject: Subject, context: Context): string[] {
  const { type, planned } = subject;
  const { knowledge } = context;
  if (!isObject(planned)) return [];
  return knowledge
    .childAttributes('mirrors', type)
    .filter((name) => isConfigured(context, subject, name) && !slotOf(subject, name, context))
    .flatMap((name) => entriesOf(type, planned, name, knowledge) ?? [])
    .flatMap(({ keys }) => keys);
}

/** What each resource of this state adds to other objects. */
export const childKeys = indexed((context) => {
  const children = context.subjects.filter(({ managed, deposed }) => managed && !deposed);
  return new Map(children.map((child) => [child, keysOfChild(child, context)]));
});

/** Whether a name or a key can be stored as it is. */
export function isPlain(text: string, { masks }: Context): boolean {
  return Buffer.byteLength(text) <= LONGEST_KEY_BYTES && masks.redactor.known(text) === text;
}

function indexedObject(subject: Subject, context: Context): IndexedObject {
  const values = subject.stored ?? subject.actual ?? {};
  const shown = (attribute: string): string | null => {
    const value = childOf(values, attribute);
    const isText = typeof value === 'string' && value !== '' && !isUnknown(value);
    return isText && context.masks.value(subject, [attribute], value) === value ? value : null;
  };
  const plain = (texts: (string | null)[]): string[] =>
    unique(texts).filter((text): text is string => text !== null && isPlain(text, context));
  const secret = OWN_NAMES.filter((name) => shown(name) === null).map((name) => childOf(values, name));
  const [id = null] = plain([shown('id')]);
  const [pointer = null] = plain([pointerTo(shown)]);
  return {
    address: context.masks.prose(subject.address),
    provider: subject.provider.replace(/.*\//, ''),
    type: subject.type,
    service: serviceOf(subject.type, values),
    ...placeOf(subject, context),
    id,
    arn: pointer,
    names: plain(namesIn(values).filter((name) => !secret.includes(name))),
    parents: plain([...linkedParents(subject.type, values), ...OWNERS.map(shown)]),
    declares: unique([...(childKeys(context).get(subject) ?? []), ...inlineKeys(subject, context)])
      .filter((key) => !key.includes('(known after apply)'))
      .flatMap((key) => formsOfChild(key, isPlain(key, context))),
  };
}

/** What a state manages, and what its code is about to import or add to a parent. */
export function indexedObjects(context: Context): IndexedObject[] {
  return [...context.byAddress.values()]
    .filter(({ managed, type }) => managed && !context.knowledge.is('local', type))
    .map((subject) => indexedObject(subject, context))
    .filter(({ names, declares }) => names.length + declares.length > 0)
    .toSorted((left, right) => (left.address < right.address ? -1 : 1));
}
