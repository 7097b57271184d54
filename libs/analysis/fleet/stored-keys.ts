import { sha256 } from '#util/digest';

// A declaration key can hold a secret on either side, as when a group's id is passed on through a parameter
// store. Such a key is stored only in a short form, and the other side has a form that meets it.

/** The database cannot index much more. */
export const LONGEST_KEY_BYTES = 2000;

/** 20 bits for the parent and 20 for the entry: enough to tell entries apart, too few to confirm a guess. */
function shortForm(key: string): string {
  return [key.split(' ', 2).join(' '), key].map((text) => sha256(text).slice(0, 5)).join('');
}

/** What the index holds for a key that a child declares. */
export function formsOfChild(key: string, isPlain: boolean): string[] {
  return [isPlain ? key : `secret:${shortForm(key)}`, `any:${shortForm(key)}`];
}

/** What to look for in the index for a key of a parent's entry. */
export function formsOfParent(key: string, isPlain: boolean): string[] {
  return isPlain ? [key, `secret:${shortForm(key)}`] : [`any:${shortForm(key)}`];
}
