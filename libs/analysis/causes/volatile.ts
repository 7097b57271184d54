import type { Json, Path } from '#formats/json';
import { fieldAt } from '#formats/schema/schema';
import { isNamedForAccess } from '../risk/about-access.ts';
import type { Context } from '../context.ts';
import { isUnknown, overlap, type Difference } from '../diff/diff.ts';
import { applyLeaves, isConfigured, isInDocument, isReadOnly } from '../source.ts';
import type { Subject } from '../subject.ts';
import type { AttributeCause, Verdict } from './cause.ts';
import { isBadNews } from './progress.ts';
import { spelled } from '../providers/spellings.ts';

export function isTimestamp(value: Json): boolean {
  return /^(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.{0,30})?|1\d{9}(?:\d{3})?)$/.test(
    JSON.stringify(value).replaceAll('"', ''),
  );
}

/** Times that tell of a new object, a new password or a coming end, not of bookkeeping. */
const MEANINGFUL_TIME =
  /creat|expir|delet|destroy|not_after|valid|until|deadline|password|(?:\b|_)ends?(?:\b|_)/;
const LAST_WRITE = /^(?:last_(?:modified|updated).*|(?:updated?|modified)_(?:at|on|time|date))$/;
/** What counts use, as opposed to what sets a size. */
const STATISTIC =
  /^(?:estimated|approximate|used)_|_(?:used|usage)(?:_in)?(?:_[kmg]b|_bytes)?$|^(?:user|item|row|object|document|message)s?_count$/;
/** Maps whose keys are the user's own words, and so say nothing of who writes the value. */
const FREE_FORM =
  /(?:^|_)(?:tags|labels|annotations|data|variables|settings|parameters|env|headers)(?:_all)?$/;

/** A count that moves with each write, which may be the only sign of one. */
const COUNTS_WRITES = /version|revision|serial|generation|sequence/;

function fieldOf(path: Path, { schema }: Subject): string {
  const parent = fieldAt(schema, path.slice(0, -1));
  const isFreeForm =
    parent && parent.kind !== 'dynamic'
      ? parent.kind === 'map' && parent.settable
      : FREE_FORM.test(String(path.at(-2)));
  return isFreeForm ? '' : String(path.at(-1));
}

/** Of a provider that Driftline has no facts about: a number or an etag that its schema lets nobody set. */
function isGauge({ path, before, after }: Difference, subject: Subject, { knowledge }: Context): boolean {
  if (isReadOnly(subject, path) !== true || knowledge.knowsProviderOf(subject.type)) return false;
  const field = String(path.at(-1));
  const isNumber = typeof before === 'number' && typeof after === 'number' && !isTimestamp(after);
  return (
    field === 'etag' ||
    (isNumber && !COUNTS_WRITES.test(field) && !/(?:^|_)(?:id|port)$/.test(field) && !isNamedForAccess(field))
  );
}

function isBookkeeping({ path, before, after }: Difference, subject: Subject, readOnly: boolean): boolean {
  const field = fieldOf(path, subject);
  if (LAST_WRITE.test(field)) return true;
  if (!readOnly || field === '') return false;
  if (STATISTIC.test(field)) return typeof after === 'number';
  const isTime = typeof after === 'string' ? after.includes('-') : /time|date|_at$/.test(path.join());
  return isTime && isTimestamp(before) && isTimestamp(after) && !MEANINGFUL_TIME.test(path.join());
}

/** Where a value cannot be read back, its version or date is the only sign that someone changed it. */
function marksHiddenWrite({ attribute }: Difference, { actual, schema, block }: Subject): boolean {
  if (attribute !== 'version' && !LAST_WRITE.test(attribute)) return false;
  // The engine shows a write-only argument as null, so only the code, or its companion version, tells that it is set.
  return Object.entries(actual ?? {}).some(([name, value]) =>
    value === null
      ? fieldAt(schema, [name])?.writeOnly && Object.hasOwn(block?.expressions ?? {}, name)
      : name.endsWith('_wo_version') || spelled('unreadable').flat().includes(name),
  );
}

/** An update leaves many a computed value unknown, and that does not take it back. */
function isReverted({ path }: Difference, subject: Subject): boolean {
  return (
    applyLeaves(subject, path) === false &&
    subject.pending.some((one) => overlap(one.path, path) && !isUnknown(one.after))
  );
}

function keptByCloud(attribute: string): Verdict {
  return {
    cause: 'representation-only',
    actionable: false,
    pattern: 'volatile',
    evidence: [`The cloud changes ${attribute} by itself, and the code does not set it.`],
  };
}

/** A read-only value that the cloud keeps for itself: a version, an etag, a count, the time of last use. */
export const volatile: AttributeCause = (difference, subject, context) => {
  const { attribute, path, entry } = difference;
  const unset = isConfigured(context, subject, attribute) !== true;
  if (!unset && path.length === 1) return null;
  const field = fieldAt(subject.schema, path);
  const readOnly = field ? !field.settable || (field.computed && unset) : unset;
  const listed = context.knowledge.has('volatile', subject.type, path);
  const byName = !isInDocument(context, subject, path) && isBookkeeping(difference, subject, readOnly);
  if (!listed && !byName && !isGauge(difference, subject, context)) return null;
  if (entry && !readOnly && !(listed && typeof path.at(-1) === 'string')) return null;
  const real =
    isReverted(difference, subject) || isBadNews(difference) || marksHiddenWrite(difference, subject);
  return real ? null : keptByCloud(attribute);
};

function onlyStamps(subject: Subject, context: Context): boolean {
  const { change, pending } = subject;
  return (
    change?.action === 'update' &&
    pending.some(({ attribute }) => LAST_WRITE.test(attribute)) &&
    pending.every(
      ({ attribute, after }) =>
        (LAST_WRITE.test(attribute) || ['version', 'etag'].includes(attribute)) &&
        isUnknown(after) &&
        isConfigured(context, subject, attribute) === false,
    )
  );
}

/** Some providers plan an update for ever that writes nothing but its own date. */
export const emptyUpdate: AttributeCause = ({ attribute }, subject, context) =>
  onlyStamps(subject, context) ? { ...keptByCloud(attribute), pattern: 'empty-update' } : null;
