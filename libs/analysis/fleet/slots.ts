import { parsePath } from '#formats/attribute-path';
import { childOf, isObject } from '#formats/json';
import { groupBy } from '#util/collections';
import { indexed, type Context } from '../context.ts';
import { isZero } from '../diff/compare.ts';
import { applyLeaves, ignoreOf, isConfigured, sourceOf } from '../source.ts';
import type { Subject } from '../subject.ts';
import { entriesOf, settingOf, type Held } from './declarations.ts';
import { givesValue } from './expression.ts';
import { lastSeen, movedByHand, saltOf, showsAsDrift, watchedSubjects } from './movement.ts';
import type { Entry } from './seen.ts';

/** An attribute that the code leaves to other resources, so that no apply of this object repairs it. */
export interface Slot {
  attribute: string;
  /** One child sets all of it. Otherwise it is a list, to which each child adds. */
  whole: boolean;
  /** The code writes the attribute too, and the plan cannot tell which part is the code's. */
  shared: boolean;
  held: Held[];
}

const entriesByAddress = indexed(({ history }) =>
  groupBy(history?.seen?.entries ?? [], ({ address }) => address),
);

export function earlierEntries(subject: Subject, attribute: string, context: Context): Entry[] {
  const entries = entriesByAddress(context).get(lastSeen(subject, context)?.address ?? '') ?? [];
  return entries.filter((entry) => entry.attribute === attribute && !entry.doomed);
}

/** An argument can give null, and a dynamic block no blocks. That shows when the plan leaves a change in it. */
function actsAsUnset(subject: Subject, attribute: string, context: Context): boolean {
  const earlier = earlierEntries(subject, attribute, context);
  const given = context.input.givenArguments?.(subject.type, childOf(subject.actual, 'id')) ?? [];
  if (given.length > 0 && given.every((one) => !isZero(childOf(one, attribute)))) return false;
  if (givesValue(context, subject, attribute) === true) return false;
  if (earlier.length > 0) return earlier.some(({ shared }) => shared);
  const wasReverted = context
    .openFindings(subject.address)
    .some(({ diff }) =>
      diff.some(({ origin, path }) => origin === 'plan' && parsePath(path)[0] === attribute),
    );
  if (wasReverted || !showsAsDrift(subject, [attribute])) return false;
  const isDynamic = childOf(subject.block?.expressions ?? null, attribute) === null;
  return (
    isDynamic || (context.history?.inputsChanged === false && movedByHand(subject, [attribute], context))
  );
}

function slotIn(subject: Subject, attribute: string, whole: boolean, context: Context): Slot | null {
  const { type, actual } = subject;
  const configured = isConfigured(context, subject, attribute);
  if (!actual || !(attribute in actual) || configured === null || applyLeaves(subject, [attribute]) !== true)
    return null;
  // A plan does not show dynamic blocks, so only the code can say that there are none.
  const hidesBlocks =
    !sourceOf(context, subject.address) && [childOf(actual, attribute)].flat().some(isObject);
  const shared = hidesBlocks || (configured && givesValue(context, subject, attribute) !== false);
  if (
    shared &&
    configured &&
    !ignoreOf(context, subject, [attribute]) &&
    !actsAsUnset(subject, attribute, context)
  )
    return null;
  const held = whole
    ? [settingOf(type, actual, attribute, context.knowledge)].filter(({ value }) => !isZero(value))
    : entriesOf(type, actual, attribute, context.knowledge);
  return held && { attribute, whole, shared, held };
}

/** Only a scan has a fleet to ask, so only a scan has slots. */
export const slots = indexed((context) => {
  const subjects = saltOf(context) === undefined ? [] : watchedSubjects(context);
  return new Map(
    subjects.map((subject) => [
      subject.address,
      (['mirrors', 'delegated'] as const).flatMap((list) =>
        context.knowledge
          .childAttributes(list, subject.type)
          .flatMap((attribute) => slotIn(subject, attribute, list === 'delegated', context) ?? []),
      ),
    ]),
  );
});

export function slotOf({ address, deposed }: Subject, attribute: string, context: Context): Slot | undefined {
  return deposed
    ? undefined
    : slots(context)
        .get(address)
        ?.find((slot) => slot.attribute === attribute);
}
