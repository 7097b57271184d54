import type { Json } from '#formats/json';
import { applyLeaves, isConfigured } from '../source.ts';
import type { Subject } from '../subject.ts';
import type { AttributeCause } from '../verdict.ts';

export function isTimestamp(value: Json): boolean {
  return /^(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.{0,30})?|1\d{9}(?:\d{3})?)$/.test(
    JSON.stringify(value).replaceAll('"', ''),
  );
}

/** Times that tell of a new object or a coming end, not of bookkeeping. */
const MEANINGFUL_TIME = /creat|expir|delet|not_after|valid/;

function hasWriteOnlyValue({ actual }: Subject): boolean {
  return Object.entries(actual ?? {}).some(([name, value]) => name.endsWith('_wo_version') && value !== null);
}

/** A read-only value that the cloud keeps for itself: a version, an etag, the time of last use. */
export const volatile: AttributeCause = ({ attribute, path, before, after, entry }, subject, context) => {
  const readOnly = isConfigured(context, subject, attribute) !== true && applyLeaves(subject, path) !== false;
  const isTime = typeof after === 'string' ? after.includes('-') : /time|date|_at$/.test(path.join());
  const clock =
    readOnly && isTime && isTimestamp(before) && isTimestamp(after) && !MEANINGFUL_TIME.test(path.join());
  const known = context.knowledge.has('volatile', subject.type, path) && (!entry || readOnly);
  if (!clock && !(known && (path.length > 1 || isConfigured(context, subject, attribute) !== true)))
    return null;
  // Where a value is write-only, its version is the only sign that someone changed it.
  if (!clock && hasWriteOnlyValue(subject)) return null;
  return {
    cause: 'representation-only',
    actionable: false,
    pattern: 'volatile',
    evidence: [`The cloud changes ${attribute} by itself, and the code does not set it.`],
  };
};
