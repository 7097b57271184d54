import { blockAddress } from '#formats/address';
import { scalarsOf } from '#formats/json';
import type { Plan, ResourceChange } from '#formats/plan/plan';
import { addTo } from '#util/collections';
import { ID_ATTRIBUTES, spelled } from '../providers/spellings.ts';

export interface ParentLink {
  attribute: string;
  parent: ResourceChange;
}

function namesOf({ type, before }: ResourceChange): unknown[] {
  const names = [...ID_ATTRIBUTES, ...spelled('aliases').flatMap((byType) => byType[type] ?? [])];
  return names.map((name) => before?.[name]);
}

/** Gives the objects whose ids an existing object holds. */
export function parentFinder(plan: Plan): (child: ResourceChange) => ParentLink[] {
  const owners = new Map<string, ResourceChange[]>();
  for (const change of plan.changes.filter(({ managed, deposed }) => managed && deposed === null)) {
    for (const id of new Set(namesOf(change))) {
      if (typeof id === 'string' && id !== '') addTo(owners, id, change);
    }
  }
  const dependencies = new Map(plan.state.map(({ address, dependsOn }) => [address, dependsOn]));

  function ownerOf(id: string, child: ResourceChange): ResourceChange | undefined {
    const all = owners.get(id) ?? [];
    // A bucket's settings share its id, and some providers give every object the same one.
    if (all.length > 20) return undefined;
    const others = all.filter((owner) => owner !== child);
    if (all.length === 1) return others[0];
    const dependsOn = dependencies.get(child.address) ?? [];
    return others.find((owner) => dependsOn.includes(blockAddress(owner.address)));
  }

  return (child) =>
    Object.entries(child.before ?? {})
      .filter(([attribute]) => !ID_ATTRIBUTES.includes(attribute))
      .flatMap(([attribute, value]) =>
        scalarsOf(value).flatMap((id) => {
          const parent = typeof id === 'string' ? ownerOf(id, child) : undefined;
          return parent ? [{ attribute, parent }] : [];
        }),
      );
}
