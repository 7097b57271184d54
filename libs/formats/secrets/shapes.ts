import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { MASK, replaceSpans, type Span } from './mask.ts';

/** Secrets that give themselves away by where they stand, whoever issued them. */
const PLACES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY( BLOCK)?-----|$)/g,
  // A URL's password may hold a slash, but what follows `host.name:8080/` is a path.
  /(?<=:\/\/[^\s/:@]{0,200}:)(?!(?<=(?:\.[\w-]+|localhost):)\d{1,5}\/)[^\s"'<>]{1,500}?(?=@[^\s@/"'<>]{0,300}(?:[\s/"'<>]|$))/g,
  // A token in the user's place, as git takes it.
  /(?<=\bhttps?:\/\/)(?=[a-z_-]{0,200}\d)[\w-]{20,200}(?=@)/gi,
  /(?<=\b(?:Bearer|Authorization: Basic) )[\w.~+/=-]{12,}/g,
  /(?<=[?&](?:X-Amz-Signature|X-Goog-Signature|Signature|sig)=)[^\s&"']+/g,
  /\beyJ[\w-]{10,2000}\.eyJ[\w-]{10,20000}\.[\w-]{10,}/g,
];

/** What 0.1.0 masked, where the library asks for more: an exact length or a checksum. */
const PREFIXED =
  /\b(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,})|(?<=hooks\.slack\.com\/services\/)[\w/]+/g;

/** These would mask a whole URL or a name, or need a file. */
const NOT_FOR_TOKENS = /-(aws|gcp|basicauth|database-connection-string|privatekey|filter-comments)$/;
const MAY_HOLD_TOKEN = /[\w-]{20}/;

let reported: Span[] = [];

/** Secretlint's own runner is asynchronous and reads files, so its rules are called directly. */
const scanners = rules
  .filter(({ meta }) => !NOT_FOR_TOKENS.test(meta.id))
  .map((rule) => {
    const context = {
      sharedOptions: {},
      createTranslator: () => () => ({}),
      report: ({ range: [start, end] }: { range: [number, number] }) => void reported.push({ start, end }),
    };
    return rule.create(context as never, {});
  });

/** Masks the tokens of well-known services, keys, and credentials in URLs and headers. */
export function maskShapes(text: string): string {
  const masked = [...PLACES, PREFIXED].reduce((rest, place) => rest.replaceAll(place, MASK), text);
  if (!MAY_HOLD_TOKEN.test(masked)) return masked;
  reported = [];
  for (const scanner of scanners) void scanner.file?.({ content: masked, filePath: '', ext: '' } as never);
  return replaceSpans(masked, reported);
}
