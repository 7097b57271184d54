import { childOf, isObject, scalarsOf, valueAt, type Json } from '#formats/json';
import { addTo } from '#util/collections';
import { callsForAction, type Judged } from '../causes/cause.ts';
import { accountForAnyName } from '../causes/mirror-match.ts';
import { isBadNews } from '../causes/progress.ts';
import { childrenOf } from '../causes/relatives.ts';
import { indexed, type Context } from '../context.ts';
import { equivalent, isZero, meaningOf } from '../diff/compare.ts';
import { widensPolicy } from '../diff/policy.ts';
import type { Subject } from '../subject.ts';
import { declaredBy, entriesOf, knownList, type Held } from './declarations.ts';
import { valueInCode } from './expression.ts';
import { childKeys } from './indexed-object.ts';
import { mayBeSamePlace, placeOf, scopeOf } from './place.ts';
import { slotOf, type Slot } from './slots.ts';

const declarers = indexed((context) => {
  const existing = new Map<string, Subject[]>();
  const planned = new Map<string, Subject[]>();
  for (const [child, keys] of childKeys(context)) {
    for (const key of keys) addTo(existing, key, child);
    if (child.actual === null && isObject(child.planned))
      for (const key of declaredBy(child.type, child.planned, context.knowledge)) addTo(planned, key, child);
  }
  return { existing, planned };
});

/** A child that is not applied yet declares only an entry that already is as it asks. */
function asksFor(child: Subject, value: Json): boolean {
  const asked = new Set(scalarsOf(child.planned).map(meaningOf));
  return scalarsOf(value).every((scalar) => isZero(scalar) || asked.has(meaningOf(scalar)));
}

/** Whether the parent's own block gives an entry or setting, under `ignore_changes` too; null where that is not known. */
export function isInOwnBlock(
  { keys, value }: Held,
  parent: Subject,
  slot: Slot,
  context: Context,
): boolean | null {
  const { attribute, whole } = slot;
  const given = valueInCode(context, parent, [attribute]);
  if (given === undefined) return null;
  if (whole) return equivalent(given, value) || (widensPolicy(given, value) ? false : null);
  const written = entriesOf(
    parent.type,
    { ...parent.actual, [attribute]: given },
    attribute,
    context.knowledge,
  );
  return written && written.some((one) => one.keys.some((key) => keys.includes(key)));
}

/** Whether a resource in the parent's own state declares an entry. An edit of the entry then shows on that child. */
export function isDeclaredHere(
  { keys, value }: Held,
  parent: Subject,
  slot: Slot,
  context: Context,
): boolean {
  const { existing, planned } = declarers(context);
  const isHere = (child: Subject): boolean =>
    child !== parent && mayBeSamePlace(scopeOf(parent, placeOf(parent, context)), placeOf(child, context));
  const byKey = keys.some(
    (key) =>
      existing.get(key)?.some(isHere) ||
      planned.get(key)?.some((child) => isHere(child) && asksFor(child, value)),
  );
  if (byKey || slot.whole || knownList(parent.type, slot.attribute)) return byKey;
  const types = context.knowledge.childTypes('mirrors', parent.type, slot.attribute);
  return (
    accountForAnyName(value, childrenOf(context, parent, slot.attribute), parent, types, context) !== null
  );
}

/** Whether a drifted value is for the fleet to judge, entry by entry, and so no part of this state's own findings. */
export function isLeftToFleet({ difference, verdict }: Judged, subject: Subject, context: Context): boolean {
  const { attribute, path, after } = difference;
  const slot = slotOf(subject, attribute, context);
  if (!slot || !callsForAction(verdict) || verdict.cause !== 'out-of-band-change') return false;
  const entry = path.length > 2 ? valueAt(subject.actual, path.slice(0, 2)) : after;
  const own = slot.held.find(({ value }) => slot.whole || value === entry);
  if (!own || !isDeclaredHere(own, subject, slot, context)) return true;
  // An attachment holds only the id of what it attaches, so an edit of that shows on the parent alone.
  const isAttached = Object.keys(isObject(entry) ? entry : {}).some(
    (field) =>
      childOf(entry, field) &&
      context.knowledge.childTypes('mirrors', subject.type, `${attribute}.${field}`).length > 0,
  );
  return !isAttached && !(attribute === 'status' && isBadNews(difference));
}
