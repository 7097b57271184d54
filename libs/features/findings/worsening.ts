import { same } from '#analysis/diff/compare';
import { widensPolicy, statementsOf } from '#analysis/diff/policy';
import type { AttributeDiff, Finding } from '#contracts/finding';
import { childOf, embeddedJson, isObject, type Json } from '#formats/json';
import { takesIn } from '#analysis/risk/widening';

const isRange = (text: string): boolean => /^[\d.]+\/\d+$/.test(text);

/** Whether `now` is known to let in no more than `before` did. */
function isWithin(before: Json, now: Json, field: string): boolean {
  if (same(before, now) || field === 'description') return true;
  if (typeof before === 'number' && typeof now === 'number')
    return field === 'from_port' ? now > before : field === 'to_port' && now < before;
  if (typeof before === 'string' && typeof now === 'string')
    return statementsOf(embeddedJson(now))
      ? !widensPolicy(before, now)
      : isRange(before) && isRange(now) && takesIn(before, now);
  if (Array.isArray(before) && Array.isArray(now))
    return now.every((item) => before.some((old) => isWithin(old, item, field)));
  return (
    isObject(now) &&
    Object.entries(now).every(([name, value]) => isWithin(childOf(before, name), value, name))
  );
}

function placeOf({ path }: AttributeDiff): string {
  return path.replace(/\[\d+\]$/, '[]');
}

/**
 * Whether a finding has drifted in a new place, or an exposure has grown. Another value in the same place is
 * otherwise no worse, or one that flaps would alert at every scan.
 */
export function hasSpread(before: Finding, now: Finding): boolean {
  const [earlier = [], later = []] = [before, now].map(({ diff }) =>
    diff.filter(({ origin }) => origin === 'drift'),
  );
  if (earlier.length === 0) return false;
  return later.some((one) => {
    const here = earlier.filter((old) => placeOf(old) === placeOf(one));
    if (here.length === 0) return true;
    if (now.harm !== 'exposure' || one.after === null || (one.moved ?? 0) >= 2) return false;
    const field = one.path.replace(/\[\d+\]$/, '').replace(/.*\./, '');
    return !here.some((old) => isWithin(old.after as Json, one.after as Json, field));
  });
}
