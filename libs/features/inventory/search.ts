import { unique } from '#util/collections';
import type { Verdict } from './judge.ts';
import type { Scope } from './objects.ts';

/** Longer ones would not fit the index. */
const MAX_TERM_LENGTH = 600;

export function wholeTerm(text: string): string {
  return text.trim().toLowerCase().slice(0, MAX_TERM_LENGTH);
}

export function wordsOf(text: string): string[] {
  return wholeTerm(text).match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** A filter's value as a term, so that one index answers a search with its filters. No search has capitals. */
export function filterTerm(
  filter: 'STATUS' | 'OWNER' | 'ACCOUNT' | 'REGION' | 'TYPE',
  value: string,
): string {
  return `${filter} ${value}`;
}

export const ATTACHED_TERM = 'ATTACHED';

/** What a search finds an object by. */
export function termsOf(object: Verdict & Scope): string[] {
  const { objectId, arn, name, status, owner, workspaceId } = object;
  return unique([
    ...[objectId, arn ?? name, name].map(wholeTerm),
    ...wordsOf(name),
    filterTerm('STATUS', status),
    filterTerm('ACCOUNT', object.account),
    filterTerm('REGION', object.region),
    filterTerm('TYPE', object.type),
    ...(owner ? [filterTerm('OWNER', owner)] : []),
    ...(status !== 'managed' && workspaceId !== null ? [ATTACHED_TERM] : []),
  ]);
}
