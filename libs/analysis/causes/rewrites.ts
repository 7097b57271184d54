import type { Json } from '#formats/json';
import { sha1 } from '#system/digest';

const WORDS = {
  'id-to-arn': 'names the same object, as a full path instead of an id',
  'arn-to-id': 'names the same object, as an id instead of a full path',
  'hash-to-text': 'is the same text, in clear instead of as its hash',
  'text-to-hash': 'is the same text, as its hash instead of in clear',
  'letter-case': 'differs only in letter case',
  'trailing-mark': 'differs only in a trailing dot, slash or space',
};
type Rewrite = keyof typeof WORDS;

/** How `after` says what `before` said in another format, as a new provider version might. */
export function rewriteOf(before: Json, after: Json): { pattern: Rewrite; words: string } | null {
  const pattern = typeof before === 'string' && typeof after === 'string' ? patternOf(before, after) : null;
  return pattern && { pattern, words: WORDS[pattern] };
}

function patternOf(before: string, after: string): Rewrite | null {
  if (before === '' || after === '') return null;
  if (isPathOf(after, before)) return 'id-to-arn';
  if (isPathOf(before, after)) return 'arn-to-id';
  if (before.length === 40 && sha1(after) === before) return 'hash-to-text';
  if (after.length === 40 && sha1(before) === after) return 'text-to-hash';
  if (before.toLowerCase() === after.toLowerCase()) return 'letter-case';
  const [old, now] = [before, after].map((text) => text.trimEnd().replace(/[./]$/, ''));
  return old === now ? 'trailing-mark' : null;
}

/** An ARN, a Google self link or an Azure resource id that ends in `id`. */
function isPathOf(path: string, id: string): boolean {
  const isPath = /^(?:arn:|https:\/\/[\w.]*googleapis\.com\/|projects\/|\/subscriptions\/)/.test(path);
  return isPath && (path.endsWith(`/${id}`) || path.endsWith(`:${id}`));
}
