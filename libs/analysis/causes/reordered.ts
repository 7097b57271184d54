import { isObject, valueAt, type Json } from '#formats/json';
import { fieldAt } from '#formats/schema/schema';
import { isZero, meaningOf } from '../diff/compare.ts';
import { isMeantWhenEmpty } from '../providers/spellings.ts';
import type { AttributeCause } from './cause.ts';
import { noise } from './representation.ts';

function inAnyOrder(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(inAnyOrder).toSorted().join()}]`;
  if (!isObject(value)) return meaningOf(value);
  const fields = Object.entries(value).filter(
    ([name, inner]) => !isZero(inner) || (inner !== null && isMeantWhenEmpty(name)),
  );
  return `{${fields
    .map(([name, inner]) => `${JSON.stringify(name)}:${inAnyOrder(inner)}`)
    .toSorted()
    .join()}}`;
}

/** Some lists are written as one text with commas. */
function entriesIn(value: Json): Json {
  return typeof value === 'string' && value.includes(',') ? value.split(',').map((one) => one.trim()) : value;
}

/** A set has no order, and neither has a list of what is granted to whom. */
function reordered(from: 'stored' | 'actual', to: 'actual' | 'planned'): AttributeCause {
  return ({ attribute, path, entry }, subject, { knowledge }) => {
    const list = entry && typeof path.at(-1) === 'number' ? path.slice(0, -1) : path;
    const isSet = fieldAt(subject.schema, list)?.kind === 'set' && !entry;
    if (!isSet && !knowledge.has('unordered', subject.type, list)) return null;
    const [was, is] = [entriesIn(valueAt(subject[from], list)), entriesIn(valueAt(subject[to], list))];
    return Array.isArray(was) && inAnyOrder(was) === inAnyOrder(is)
      ? noise('reordered', `${attribute} has the same entries, in another order.`)
      : null;
  };
}

export const reorderedDrift = reordered('stored', 'actual');
export const reorderedPlan = reordered('actual', 'planned');
