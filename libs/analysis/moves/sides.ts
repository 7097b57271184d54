import { blockAddress, formatKey, parseAddress } from '#formats/address';
import { childOf, scalarsOf, type Json, type JsonObject } from '#formats/json';
import type { Plan, ResourceChange } from '#formats/plan/plan';
import { parentFinder, type ParentLink } from './parents.ts';
import { attributeOf, missingFrom, traitsOf, type Traits } from './traits.ts';

/** An object that the plan deletes, or one that it creates. */
export interface Side {
  change: ResourceChange;
  traits: Traits;
  /** Its instance keys, those of its modules first, as in `["eu"][0]`. */
  keys: string;
  name: string;
  /** Those on the same side that it refers to, or that refer to it. */
  neighbours: Side[];
}

export interface Deleted extends Side {
  parents: ParentLink[];
}

export interface Created extends Side {
  /** Null where the plan has no configuration. */
  expressions: JsonObject | null;
}

export function sidesOf(plan: Plan): { deleted: Deleted[]; created: Created[] } {
  const current = plan.changes.filter((change) => change.managed && !change.deposed && !change.deferred);
  // What was deleted outside is created again at its own address.
  const vanished = new Set(
    plan.drift.filter(({ action }) => action === 'delete').map(({ address }) => address),
  );
  const deletes = current.filter(({ action }) => action === 'delete');
  const creates = current.filter(({ action, address }) => action === 'create' && !vanished.has(address));
  if (deletes.length === 0 || creates.length === 0) return { deleted: [], created: [] };

  const parentsOf = parentFinder(plan);
  const deleted = deletes.map((change) => ({ ...sideOf(change, change.before), parents: parentsOf(change) }));
  const created = creates.map((change) => ({
    ...sideOf(change, change.after),
    expressions: plan.blocks.get(blockAddress(change.address))?.expressions ?? null,
  }));
  connect(deleted, ({ parents }) => parents.map(({ parent }) => parent.address));
  connect(created, referencedAddresses);
  return { deleted, created };
}

/** The attributes in which a planned object's known settings differ from an existing object. */
export function editedAttributes(
  old: Pick<Side, 'traits'>,
  planned: Pick<Side, 'traits' | 'change'>,
): string[] {
  const added = missingFrom(old.traits, planned.traits).map(attributeOf);
  const lost = missingFrom(planned.traits, old.traits).map(attributeOf);
  return [...new Set([...added, ...lost.filter((attribute) => !isUnknownAt(planned, attribute))])].toSorted();
}

export function isUnknownAt({ change }: Pick<Side, 'change'>, attribute: string): boolean {
  return scalarsOf(childOf(change.afterUnknown, attribute)).includes(true);
}

function sideOf(change: ResourceChange, values: JsonObject | null): Side {
  const { modules, name, key } = parseAddress(change.address);
  const keys = [...modules.map((call) => call.key), key].map(formatKey).join('');
  return { change, traits: traitsOf(values), keys, name, neighbours: [] };
}

function connect<One extends Side>(sides: One[], targetsOf: (side: One) => string[]): void {
  const byAddress = new Map(sides.map((side) => [side.change.address, side]));
  for (const side of sides) {
    for (const target of new Set(targetsOf(side).flatMap((address) => byAddress.get(address) ?? []))) {
      side.neighbours.push(target);
      target.neighbours.push(side);
    }
  }
}

/** A plan lists `TYPE.a[each.key]` as `TYPE.a`, which is read as the instance with the same key. */
function referencedAddresses({ change, expressions }: Created): string[] {
  const { modules, key } = parseAddress(change.address);
  const prefix = modules.map((call) => `module.${call.name}${formatKey(call.key)}.`).join('');
  const references = referencesIn(expressions);
  const exact = new Set(references.filter((reference) => reference.endsWith(']')).map(blockAddress));
  return references
    .filter((reference) => !exact.has(reference))
    .flatMap((reference) => [prefix + reference, prefix + reference + formatKey(key)]);
}

function referencesIn(expression: Json): string[] {
  if (typeof expression !== 'object' || expression === null) return [];
  const own = childOf(expression, 'references');
  return Array.isArray(own) ? own.map(String) : Object.values(expression).flatMap(referencesIn);
}
