import { childOf } from '#formats/json';
import type { Plan } from '#formats/plan/plan';
import { MASK } from '#formats/secrets/redactor';
import { sha256 } from '#util/digest';
import { isZero } from './diff/compare.ts';
import { createContext } from './context.ts';
import type { InventoryItem } from './history.ts';
import type { Masks } from './diff/masks.ts';
import type { Subject } from './subject.ts';
import type { Knowledge } from './providers/knowledge.ts';
import { ID_ATTRIBUTES, isCloudWideId, PATH_ATTRIBUTES, spelled } from './providers/spellings.ts';

/** Attributes that an object keeps for life, the surest first: a name can be used again. */
export const IDENTIFIERS = [...spelled('lifelong').flat(), ...ID_ATTRIBUTES];

/** The stored object's id, unless it holds a secret. */
export function objectIdOf(subject: Subject, masks: Masks): string | null {
  const id = childOf(subject.stored, 'id');
  return typeof id === 'string' && id !== '' && masks.value(subject, ['id'], id) === id ? id : null;
}

export function identityOf(subject: Subject, masks: Masks): string | null {
  const name = IDENTIFIERS.find((candidate) => !isZero(childOf(subject.stored, candidate)));
  if (name === undefined) return null;
  const value = childOf(subject.stored, name);
  // A digest of a secret could be guessed at. `random_password` and others all have the id "none".
  if (value === 'none' || masks.value(subject, [name], value) !== value) return null;
  return sha256(JSON.stringify([subject.type, value])).slice(0, 32);
}

/** A URL, a generated id such as `vol-0a1b2c3d`, or a UUID. */
const GLOBAL_ID = /^(https:\/\/|[a-z-]+-[\da-f]{8,}$|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$)/;

/** Whether a name means the same object in every account and region. */
export function isGlobalId(name: string): boolean {
  return GLOBAL_ID.test(name) || isCloudWideId(name);
}

function globalIdentityOf(subject: Subject, masks: Masks, knowledge: Knowledge): string | null {
  const id = [...PATH_ATTRIBUTES, 'id']
    .map((name) => masks.value(subject, [name], childOf(subject.stored, name)))
    .find((value) => typeof value === 'string' && isGlobalId(value) && !value.includes(MASK));
  return id && !knowledge.is('local', subject.type)
    ? sha256(JSON.stringify([subject.type, id])).slice(0, 32)
    : null;
}

/** The managed objects that the state held, those deleted outside included, for the next scan's `History`. */
export function inventoryOf(plan: Plan, secrets: Iterable<string> = []): InventoryItem[] {
  const { byAddress, masks, knowledge } = createContext({ name: '', plan, secrets });
  return [...byAddress.values()]
    .filter(({ managed, stored }) => managed && stored !== null)
    .map((subject) => ({
      address: masks.prose(
        subject.change?.previousAddress ?? subject.drift?.previousAddress ?? subject.address,
      ),
      type: subject.type,
      provider: subject.provider,
      identity: identityOf(subject, masks),
      id: objectIdOf(subject, masks),
      globalIdentity: globalIdentityOf(subject, masks, knowledge),
    }))
    .toSorted((left, right) => (left.address < right.address ? -1 : 1));
}
