// How the dashboard, alerts and reports say what the API gives as a code. The dashboard bundles this file,
// so it imports only types.
import type { Cause } from './finding.ts';
import type { PlanCounts } from './fix.ts';

/** `phrase` stands within a sentence or a title. */
export const CAUSES: Record<Cause, { label: string; phrase: string; meaning: string }> = {
  'out-of-band-change': {
    label: 'Changed outside',
    phrase: 'changed outside the code',
    meaning: 'A person or a tool edited it in the cloud, not through the code.',
  },
  'deleted-outside': {
    label: 'Deleted outside',
    phrase: 'deleted outside the code',
    meaning: 'The state has it, and the cloud no longer does.',
  },
  'provider-change': {
    label: 'Provider change',
    phrase: 'caused by a new provider version',
    meaning: 'A new provider version reads or plans the same object differently.',
  },
  'config-change': {
    label: 'Unapplied code',
    phrase: 'edited since the last apply',
    meaning: 'The code changed and has not been applied. This is not drift.',
  },
  'address-change': {
    label: 'Address change',
    phrase: 'given a new address',
    meaning: 'The same object has a new address in the code.',
  },
  'index-shift': {
    label: 'Index shift',
    phrase: 'moved within a list',
    meaning: 'A list that drives count changed, so later items moved.',
  },
  cascade: {
    label: 'Cascade',
    phrase: 'caused by another change',
    meaning: 'Changes only because a resource that it depends on does.',
  },
  undeclared: {
    label: 'Undeclared',
    phrase: 'additions that no code declares',
    meaning: 'The object has something that no code in the fleet declares.',
  },
  'state-edit': {
    label: 'State edit',
    phrase: 'state edited by hand',
    meaning: 'The state was edited by hand.',
  },
  'representation-only': {
    label: 'Representation only',
    phrase: 'the same value, written another way',
    meaning: 'The same value, written another way.',
  },
  unexplained: {
    label: 'Unexplained',
    phrase: 'cause not known',
    meaning: 'The difference is real, and the evidence does not show its cause.',
  },
};

const PATTERNS: Record<string, string> = {
  'id-to-arn': 'an id becomes an ARN or full path',
  'arn-to-id': 'an ARN or full path becomes an id',
  'hash-to-text': 'a hash becomes its text',
  'text-to-hash': 'a text becomes its hash',
  'trailing-mark': 'a trailing dot, slash or space',
  unit: 'another unit',
};

/** How a provider version rewrites a value. */
export function patternInWords(pattern: string): string {
  return PATTERNS[pattern] ?? pattern.replaceAll('-', ' ');
}

/** Only those whose code does not read well with spaces for its hyphens. */
const REASONS: Record<string, string> = {
  'credentials-denied': 'credentials refused',
  'invalid-configuration': 'invalid code or settings',
  'missing-state': 'no state found',
  'plan-errored': 'plan failed',
  'prevent-destroy': 'stopped by prevent_destroy',
  'provider-checksum': 'wrong provider checksum',
  'read-incomplete': 'some values unreadable',
  'state-moved': 'state changed during the scan',
  'state-newer-provider': 'state needs a newer provider',
  throttled: 'rate limited',
  timeout: 'timed out',
  'too-large': 'workspace too large',
};

/** Why a scan ended unknown, to stand within a sentence. */
export function reasonInWords(reason: string): string {
  return REASONS[reason] ?? reason.replaceAll('-', ' ');
}

/** "1 to import, 2 to change", or "no changes". */
export function describeCounts(counts: PlanCounts): string {
  const parts = Object.entries(counts).flatMap(([verb, count]) => (count > 0 ? `${count} to ${verb}` : []));
  return parts.join(', ') || 'no changes';
}
