import type { Spellings } from '../provider-spellings.ts';

export const GITHUB_SPELLINGS: Spellings = { unreadable: ['plaintext_value', 'encrypted_value'] };
