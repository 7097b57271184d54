import { scalarsOf, textOf } from '#formats/json';
import { isZero } from '../diff/compare.ts';
import type { Difference } from '../diff/diff.ts';
import { applyLeaves, isConfigured } from '../source.ts';
import type { AttributeCause } from './cause.ts';
import { spelled } from '../providers/spellings.ts';

const LIFELONG = new Set<unknown>(spelled('lifelong').flat());
const UNDER_WAY =
  /^(?:pending|in.?progress|creating|provisioning|initiali[sz]ing|deploying|updating|modifying|backing.up)/i;
const WELL =
  /^(?:active|available|deployed|ready|running|issued|succe(?:ss|eded)|in.?sync|healthy|completed?|verified)$/i;
const TROUBLE =
  /(?<![a-z])(?:fail(?:ed|ure)?|errors?|denied|expired|revoked|unhealthy|degraded|timed.out)(?![a-z])/i;

/** Whether a value that the cloud reports now tells of a failure. */
export function isBadNews({ path, after }: Difference): boolean {
  return !isZero(after) && TROUBLE.test([path.at(-1), ...scalarsOf(after)].join(' '));
}

/** What was still under way when the state was written has ended well. */
export const settled: AttributeCause = (difference, subject, context) => {
  const { attribute, path, before, after } = difference;
  const ended =
    /(?:status|state)$/.test(String(path.at(-1))) &&
    UNDER_WAY.test(textOf(before)) &&
    WELL.test(textOf(after));
  const reported = attribute === 'status' && path.length > 1 && isZero(before) && !isBadNews(difference);
  const assigned = attribute === 'ip_address' && before === '';
  // Some providers write the state before they have read the new object back.
  const named = before === '' && LIFELONG.has(path.at(-1));
  const isOwn = isConfigured(context, subject, attribute) === true;
  if (!(named || ((ended || reported || assigned) && !isOwn)) || applyLeaves(subject, path) === false)
    return null;
  return {
    cause: 'representation-only',
    actionable: false,
    pattern: 'settled',
    evidence: [`${attribute} shows that the cloud has finished what an apply began.`],
  };
};
