import { embeddedJson, type Json } from '#formats/json';
import { sha1 } from '#util/digest';
import { isEmpty, same } from '../diff/compare.ts';
import { statementsOf } from '../diff/policy.ts';
import { isCaseless, isFullPath, spelled } from '../providers/spellings.ts';

const WORDS = {
  'id-to-arn': 'names the same object, as a full path instead of an id',
  'arn-to-id': 'names the same object, as an id instead of a full path',
  'hash-to-text': 'is the same text, in clear instead of as its hash',
  'text-to-hash': 'is the same text, as its hash instead of in clear',
  'letter-case': 'differs only in letter case',
  'trailing-mark': 'differs only in a trailing dot, slash or space',
  spacing: 'differs only in spaces and letter case',
  layout: 'differs only in line ends, in the indentation of XML, or in enclosing quotes',
  unit: 'is the same amount, in another unit',
  'empty-fields': 'is the same JSON, but for empty fields or an etag',
};
type Pattern = keyof typeof WORDS;

export interface Rewrite {
  pattern: Pattern;
  words: string;
  /** A person could have made this change as well, and meant something by it. */
  slight: boolean;
}

/** How `after` says what `before` said in another format, as a provider might. */
export function rewriteOf(before: Json, after: Json): Rewrite | null {
  if (typeof before !== 'string' || typeof after !== 'string' || before === '' || after === '') return null;
  const sure = surePattern(before, after);
  const pattern = sure ?? slightPattern(before, after);
  return pattern && { pattern, words: WORDS[pattern], slight: !sure && !isCaseless(before) };
}

function surePattern(before: string, after: string): Pattern | null {
  if (isPathOf(after, before)) return 'id-to-arn';
  if (isPathOf(before, after)) return 'arn-to-id';
  if (before.length === 40 && sha1(after) === before) return 'hash-to-text';
  return after.length === 40 && sha1(before) === after ? 'text-to-hash' : null;
}

function slightPattern(before: string, after: string): Pattern | null {
  const alike = (form: (text: string) => Json): boolean => {
    const old = form(before);
    return old !== null && same(old, form(after));
  };
  if (alike((text) => text.toLowerCase())) return 'letter-case';
  if (alike((text) => text.trimEnd().replace(/[./]$/, ''))) return 'trailing-mark';
  if (alike((text) => text.toLowerCase().replaceAll(' ', '')) && !before.includes('\n')) return 'spacing';
  if (alike(withoutLayout)) return 'layout';
  if ([...spelled('amountOf'), secondsOf].some(alike)) return 'unit';
  return alike(withoutEmptyFields) ? 'empty-fields' : null;
}

function isPathOf(path: string, id: string): boolean {
  return isFullPath(path) && !id.includes('*') && (path.endsWith(`/${id}`) || path.endsWith(`:${id}`));
}

function withoutLayout(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replaceAll(/>\s+</g, '><')
    .replace(/^"([^"]*)"$/, '$1');
}

function secondsOf(text: string): number | null {
  const match = /^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/.exec(text);
  return match && Number(match[1] ?? 0) * 3600 + Number(match[2] ?? 0) * 60 + Number(match[3] ?? 0);
}

/** Null for a policy, where an empty list can grant or deny. */
function withoutEmptyFields(text: string): Json {
  const document = embeddedJson(text);
  if (document === null || statementsOf(document)) return null;
  const keep = (key: string, value: Json): Json | undefined =>
    key !== '' && (key === 'etag' || isEmpty(value)) ? undefined : value;
  return JSON.parse(JSON.stringify(document, keep)) as Json;
}
