import { blockAddress } from '#formats/address';
import { childOf, scalarsOf, type Json } from '#formats/json';
import { addTo, unique } from '#util/collections';
import { indexed, type Context } from '../context.ts';
import { isLabel } from '../diff/copies.ts';
import type { Subject } from '../subject.ts';
import { ID_ATTRIBUTES, isPointer } from '../providers/spellings.ts';

/** Attributes that name the far end of a rule or route, not the resource that it belongs to. */
const FAR_END = /^(?:source|referenced|peer|destination|remote)_/;
const OWN_NAME = ['id', 'name', 'description'];
const OPPOSITES = [
  ['ingress', 'egress'],
  ['inbound', 'outbound'],
];

/** Inside a block, a text counts only if it can be nothing but a pointer. */
function pointersIn(item: Json): string[] {
  if (typeof item === 'string') return item === '' ? [] : [item];
  return scalarsOf(item).map(String).filter(isPointer);
}

/** Each text in state, to the resources that point at something with it. */
const pointers = indexed(({ subjects }) => {
  const index = new Map<string, Subject[]>();
  for (const subject of subjects) {
    if (!subject.managed) continue;
    for (const [name, value] of Object.entries(subject.stored ?? {})) {
      if (OWN_NAME.includes(name) || FAR_END.test(name)) continue;
      for (const text of [value].flat().flatMap(pointersIn)) addTo(index, text, subject);
    }
  }
  return { index, found: new Map<Subject, Subject[]>() };
});

export function namesOf({ stored }: Subject): string[] {
  return unique([...ID_ATTRIBUTES, 'name', 'url'].map((name) => childOf(stored, name))).filter(
    (name): name is string => typeof name === 'string' && name !== '',
  );
}

/** The resources of this state that attach to `parent`, and could show in its `attribute`. */
export function childrenOf(context: Context, parent: Subject, attribute: string): Subject[] {
  const { index, found } = pointers(context);
  const known = context.knowledge.allChildTypes(parent.type);
  const children =
    found.get(parent) ??
    unique(namesOf(parent).flatMap((name) => index.get(name) ?? [])).filter(
      (child) => known.includes(child.type) || isChild(child, parent),
    );
  found.set(parent, children);
  const pair = OPPOSITES.find((words) => words.includes(attribute));
  return pair ? children.filter((child) => directionOf(child, pair) === attribute) : children;
}

const byIdentifier = indexed(({ subjects }) => {
  const index = new Map<unknown, Subject[]>();
  for (const subject of subjects.filter(({ managed }) => managed)) {
    const names = unique(ID_ATTRIBUTES.map((name) => childOf(subject.stored, name)));
    for (const name of names) if (name) addTo(index, name, subject);
  }
  return index;
});

export function identifiedBy(context: Context, name: Json): Subject[] {
  return byIdentifier(context).get(name) ?? [];
}

const byAnyName = indexed(({ subjects }) => {
  const index = new Map<Json, Subject[]>();
  for (const subject of subjects) for (const name of namesOf(subject)) addTo(index, name, subject);
  return index;
});

/** The other names of the one object that goes by `name`: a parent may list by id what its child attaches by name. */
export function otherNamesOf(context: Context, name: Json): string[] {
  const [object, second] = byAnyName(context).get(name) ?? [];
  return object && !second ? namesOf(object).filter((other) => other !== name) : [];
}

/** The resource that `name` identifies, if it was applied with a pointer to `used`. */
export function userOf(context: Context, used: Subject, name: string): Subject | undefined {
  const pointsBack = new Set<unknown>([...namesOf(used), childOf(used.stored, 'address') || undefined]);
  return identifiedBy(context, name).find(
    ({ type, stored }) =>
      type !== used.type &&
      Object.entries(stored ?? {}).some(
        ([key, value]) =>
          !OWN_NAME.includes(key) && !isLabel([key]) && scalarsOf(value).some((text) => pointsBack.has(text)),
      ),
  );
}

/** Names repeat across services, so a shared text is not enough: the types or the code must be related too. */
function isChild(child: Subject, parent: Subject): boolean {
  if (child.type === parent.type || child.provider !== parent.provider) return false;
  const [, ...words] = parent.type.split('_');
  const related = child.type.split('_').some((word) => words.includes(word));
  // An attribute such as `instance_id` says what it points at.
  const pointsAtKind = childOf(child.stored, `${words.at(-1)}_id`) !== null;
  return related || pointsAtKind || (child.state?.dependsOn.includes(blockAddress(parent.address)) ?? false);
}

function directionOf({ type, stored }: Subject, pair: string[]): string | undefined {
  const [inward, outward] = pair;
  const flag = childOf(stored, outward ?? '');
  if (typeof flag === 'boolean') return flag ? outward : inward;
  const words = [...type.split('_'), ...scalarsOf([childOf(stored, 'type'), childOf(stored, 'direction')])];
  return pair.find((direction) => words.some((word) => String(word).toLowerCase() === direction));
}
