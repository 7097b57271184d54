import { isEmpty, isZero } from '../diff/compare.ts';
import { prefixOf } from '../providers/access.ts';
import { PROVIDER_CAUSES, PROVIDER_PLAN_CAUSES } from '../providers/causes.ts';
import type { AttributeCause, Verdict } from './cause.ts';

/** Names the rule that gave a verdict, unless one inside it already has. */
export function named(rule: string, verdict: Verdict | null): Verdict | null {
  return verdict && { rule, ...verdict };
}

function fromTable(table: typeof PROVIDER_CAUSES): AttributeCause {
  return (difference, subject, context) => {
    const prefix = prefixOf(subject.type);
    const causes = table.get(prefix);
    const { before, after, entry } = difference;
    if (!causes || (entry ? isEmpty(before) && isEmpty(after) : isZero(before) && isZero(after))) return null;
    for (const [name, cause] of Object.entries(causes)) {
      const verdict = named(`${prefix}.${name}`, cause(difference, subject, context));
      if (verdict) return verdict;
    }
    return null;
  };
}

export const ofItsProvider = fromTable(PROVIDER_CAUSES);
export const plannedByItsProvider = fromTable(PROVIDER_PLAN_CAUSES);
