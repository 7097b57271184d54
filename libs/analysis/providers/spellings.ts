import { childOf, textOf, type Json } from '#formats/json';
import { AWS_SPELLINGS } from './aws/spellings.ts';
import { AZURE_SPELLINGS } from './azure/spellings.ts';
import { GITHUB_SPELLINGS } from './github/spellings.ts';
import { GOOGLE_SPELLINGS } from './google/spellings.ts';
import { KUBERNETES_SPELLINGS } from './kubernetes/spellings.ts';
import type { Place, Spellings } from './provider-spellings.ts';

const ALL: Spellings[] = [
  AWS_SPELLINGS,
  AZURE_SPELLINGS,
  GITHUB_SPELLINGS,
  GOOGLE_SPELLINGS,
  KUBERNETES_SPELLINGS,
];

/** One entry of `Spellings`, from every provider that has it. */
export function spelled<Key extends keyof Spellings>(key: Key): NonNullable<Spellings[Key]>[] {
  return ALL.map((one) => one[key]).filter((value) => value !== undefined);
}

function matcher(key: 'path' | 'pointer' | 'globalId' | 'caseless'): (text: string) => boolean {
  const patterns = spelled(key);
  return (text) => patterns.some((pattern) => pattern.test(text));
}

export const isFullPath = matcher('path');
export const isPointer = matcher('pointer');
export const isCloudWideId = matcher('globalId');
export const isCaseless = matcher('caseless');

export const PATH_ATTRIBUTES = spelled('pathAttribute');
/** The attributes by which other objects refer to one. */
export const ID_ATTRIBUTES = ['id', ...PATH_ATTRIBUTES];

const MEANT_WHEN_EMPTY = new Set<unknown>(spelled('meantWhenEmpty').flat());

export function isMeantWhenEmpty(field: unknown): boolean {
  return MEANT_WHEN_EMPTY.has(field);
}

/** The account that a full path names. */
export function accountIn(path: Json): string | null {
  return ALL.map((one) => one.accountIn?.(textOf(path))).find(Boolean) ?? null;
}

/** The place that an object's own values tell. */
export function ownPlace(values: Json): Place {
  const told = ALL.map((one) => one.placeOf?.(values) ?? {});
  return {
    account: told.map(({ account }) => account).find(Boolean) ?? null,
    region: told.map(({ region }) => region).find(Boolean) ?? (textOf(childOf(values, 'region')) || null),
  };
}
