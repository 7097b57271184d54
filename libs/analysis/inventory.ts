import { childOf } from '#formats/json';
import type { Plan } from '#formats/plan';
import { sha256 } from '#system/digest';
import { isZero } from './compare.ts';
import { createContext } from './context.ts';
import type { InventoryItem } from './history.ts';
import type { Masks } from './masks.ts';
import type { Subject } from './subject.ts';

/** Attributes that an object keeps for life, the surest first: a name can be used again. */
export const IDENTIFIERS = ['unique_id', 'uid', 'id', 'arn'];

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

/** The managed objects that the state held, those deleted outside included, for the next scan's `History`. */
export function inventoryOf(plan: Plan, secrets: Iterable<string> = []): InventoryItem[] {
  const { byAddress, masks } = createContext({ name: '', plan, secrets });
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
    }))
    .toSorted((left, right) => (left.address < right.address ? -1 : 1));
}
