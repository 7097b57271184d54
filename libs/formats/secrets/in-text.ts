import { MASK, masking, type RedactInner, type Span } from './mask.ts';
import { HINT, isCollectionName, isMessage, isSecretField, isSecretFlag, isSecretName } from './names.ts';

// Logs, errors, INI, TOML, HCL and XML share their words: names, quoted strings and bare values. The parsers of INI
// and env files cannot serve: they cut a value at `#` or `;`, and drop one that is repeated or commented out.
const DOUBLE = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"`;
const SINGLE = String.raw`'[^']*(?:'(?:\\'|"'")?'[^']*)*'`;
const NAME = String.raw`(?<![\w.-])[\w.-]{3,100}`;

const QUOTED = new RegExp(String.raw`(?<!\\)${DOUBLE}|(?<![\w\\])${SINGLE}`, 'g');
const MIME_PART = /(?<=^Content-[\w-]{1,40}:[^\n]{0,200}\n\r?\n)[^]*?(?=^--\S|$(?![^]))/gim;

const NAMED = new RegExp(
  String.raw`(${NAME})(?:\\*["']\]?)?([ \t]*(?::=|=>|=|:|,)[ \t]*|[ \t]+(?:\\\r?\n[ \t]*)?|>)`,
  'g',
);
const STRING = new RegExp(String.raw`"""[^]*?(?:"""|$)|${DOUBLE}|${SINGLE}`, 'y');
const WORD = new RegExp(String.raw`(?:${DOUBLE}|${SINGLE}|\([^()\n]{0,500}\)|\\[^]|[^\s"'\\])+`, 'y');
const REST_OF_LINE = /[^\r\n]*/y;
/** INI takes indented lines for the rest of a value. */
const CONTINUED = /[^\r\n]*(?:\r*\n[ \t]+(?!(?:fi|done|else|esac)\b)[\w+/][^\s=]*=*(?=[\r\n]|$))*/y;
const BRACES = /\{[^{}]*\}|<\w[^<>]*>/g;
const PAIR = new RegExp(
  String.raw`(?<![\w.-])("[^"\n]{1,200}"|'[^'\n]{1,200}'|[\w./-]{1,100})\s*[=:]\s*(${DOUBLE}|${SINGLE}|[^\s,{}[\]"'\\][^\s,{}[\]"']*)`,
  'g',
);

/** Passwords that no name is joined to: in SQL, .netrc, Windows and OpenSSL commands, and Go's MySQL addresses. */
const UNNAMED = [
  /(?<=\b(?:identified by|with (?:\w+ ){0,5}password) ')(?:[^']|'(?![\s;",)]|$))+/gi,
  /(?<=\blogin \S{1,100} password )\S+(?=[ \t]*(?:$|["'\r\n]|account |machine ))/g,
  /(?<=\bnet user \S{1,100} )(?:"[^"]+"|[^\s"'/*]\S*)/gi,
  /(?<=\bConvertTo-SecureString (?:-\w+ ){0,3})(?:"[^"]+"|'[^']+'|[^\s$(-]\S*)/gi,
  /(?<= -pass\w{0,4} ["']?pass:)[^\s"']+/g,
  /(?<=\w:)[^\s:@]{1,200}(?=@tcp\()/g,
];
const SECTION = /^\[([\w. -]{1,100})\][ \t]*\r*$((?:\n(?!\[).*\r*)*)/gm;
const SETTING = /^([\w.-]+)([ \t]*[=:][ \t]*)(\S.*)/gm;

/** The parts of a multipart message, redacted each by itself. */
export function messageParts(text: string, redact: RedactInner): Span[] {
  return [...(/^Content-/im.test(text) ? text.matchAll(MIME_PART) : [])].flatMap(
    ({ 0: body, index: start }) => {
      const redacted = redact(body);
      return redacted === body ? [] : { start, end: start + body.length, text: redacted };
    },
  );
}

/** Quoted strings, redacted each as what it stands for. */
export function quotedSecrets(text: string, redact: RedactInner): Span[] {
  return [...text.matchAll(QUOTED)].flatMap(({ 0: literal, index: start }) => {
    if (literal.length < 10 || !(HINT.test(literal) || literal.includes('\\'))) return [];
    const isYaml = literal.startsWith('"') && /:\s+$/.test(text.slice(Math.max(0, start - 40), start));
    const inner = unquote(isYaml ? unfold(literal) : literal);
    const redacted = redact(inner);
    if (redacted === inner) return [];
    const isPlain = inner === literal.slice(1, -1) && !redacted.includes(literal[0] ?? '');
    return {
      start,
      end: start + literal.length,
      text: isPlain ? literal[0] + redacted + literal[0] : JSON.stringify(redacted),
    };
  });
}

/** Blanks the quoted strings that `chosen` picks. Positions stay the same. */
export function withoutStrings(text: string, chosen: (literal: string) => boolean = () => true): string {
  return text.replaceAll(QUOTED, (literal) =>
    chosen(literal) ? literal[0] + ' '.repeat(literal.length - 2) + literal[0] : literal,
  );
}

/** Only `quotedSecrets` can read those that hold escapes. */
export function withoutEscapedStrings(text: string): string {
  return withoutStrings(text, (literal) => literal.includes('\\'));
}

/** In YAML, a line break in a string is a space, and each empty line a line break. */
function unfold(literal: string): string {
  return literal.replaceAll(/\\\r*\n[ \t]*|\\[^]|(?:\r*\n[ \t]*)+/g, (part) =>
    part.startsWith('\\') ? part : '\n'.repeat(part.split('\n').length - 2) || ' ',
  );
}

function unquote(literal: string): string {
  const inner = literal.slice(1, -1);
  if (literal.startsWith("'")) return inner.replaceAll(/'(?:\\'|"'")?'/g, "'");
  if (!literal.startsWith('"')) return literal;
  return inner.replaceAll(/\\(\r*\n[ \t]*|u[\da-f]{4}|[^])/gi, (_, escaped: string) => {
    if (escaped.includes('\n')) return '';
    if (escaped.length > 1) return String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return { n: '\n', r: '\r', t: '\t' }[escaped] ?? escaped;
  });
}

/** The values that a secret's name, flag or label comes before. */
export function namedSecretsIn(text: string): Span[] {
  const spans = /identified|pass|net user|SecureString|@tcp/i.test(text)
    ? UNNAMED.flatMap((place) =>
        [...text.matchAll(place)].flatMap(({ 0: value, index }) => masking(value, index)),
      )
    : [];
  if (!HINT.test(text)) return spans;
  let searched = 0;
  const unescaped = withoutEscapedStrings(text);
  for (const { 0: lead, 1: name = '', 2: joint = '', index } of unescaped.matchAll(NAMED)) {
    if (index < searched || !isSecretName(name)) continue;
    const start = index + lead.length;
    const before = text.slice(Math.max(0, index - 100), index);
    const value = valueAt(text, start, {
      name,
      joint,
      before,
      isQuoted: lead.length > name.length + joint.length,
    });
    const found = masking(value, start);
    if (found.length > 0) searched = start + value.length;
    spans.push(...found);
  }
  return spans.concat(fieldsInBraces(text, unescaped), settingsInSections(text));
}

interface Lead {
  name: string;
  /** What joins the name to its value. */
  joint: string;
  before: string;
  isQuoted: boolean;
}

/** Empty where the name is only a word of a sentence. */
function valueAt(text: string, start: number, { name, joint, before, isQuoted }: Lead): string {
  const read = (pattern: RegExp): string => {
    pattern.lastIndex = start;
    return pattern.exec(text)?.[0] ?? '';
  };
  const word = (): string => (read(WORD) || read(/\S*/y)).replace(/[;,]$/, '');
  const startsLine = /(?:^|\n)[ \t]*(?:[#;-][ \t]*)?["']?$/.test(before);
  const sign = joint.trim();
  if (sign === '>') return before.endsWith('<') ? read(/<!\[CDATA\[[^]*?(?:\]\]>|$)|[^<]*/y) : '';
  if (sign === ',') return isQuoted && (isSecretFlag(name) || /\(\s*["']$/.test(before)) ? read(STRING) : '';
  if (sign === '' || sign === '\\') {
    if (isSecretFlag(name)) return text.startsWith('--', start) ? '' : word();
    if (/\b(?:ENV|set|setx) $/.test(before) && name.includes('_')) return word();
    if (name === 'PASSWORD') return read(STRING);
    return startsLine && /^[a-z_-]+$/.test(name) ? read(/\S+(?=[ \t]*(?:\r?\n|$))/y) : '';
  }
  const string = read(STRING);
  if (sign === ':') {
    const line = read(REST_OF_LINE);
    if (string || isMessage(name, line) || line.startsWith(MASK) || /^[[{&*]/.test(line)) return string;
    return startsLine && joint !== ':' ? line.replace(/\s+#.*/, '').trimEnd() : '';
  }
  if (text.startsWith('<<', start)) return read(/<<-?(\w+)[^]*?(?:\n[ \t]*\1\b|$)/y);
  if (/^[[{]\s*(?:["'\n]|\w+\s*=)/.test(text.slice(start, start + 60))) return read(/\[[^\]]*\]?/y);
  // In an env or INI file, a bare value runs to the end of its line.
  if (startsLine && !string) return read(CONTINUED).trimEnd();
  if (string && joint !== '=') return string;
  // In a query or a connection string, it runs to the next setting.
  const separator = { '?': '&', '&': '&', ';': ';', ',': ',' }[before.at(-1) ?? ''];
  return separator
    ? (word().split(new RegExp(String.raw`${separator}(?=[\w. -]+(?:=|$))`))[0] ?? '')
    : word();
}

/** In INI, a section can be a collection of secrets, and a colon needs no space after it. */
function settingsInSections(text: string): Span[] {
  return [...text.matchAll(SECTION)].flatMap(
    ({ 0: { length }, 1: section = '', 2: body = '', index: offset }) =>
      [...body.matchAll(SETTING)].flatMap(({ 1: name = '', 2: joint = '', 3: value = '', index }) =>
        (joint === ':' || isCollectionName(section)) &&
        isSecretField({ [name]: value }, name, isCollectionName(section))
          ? masking(value, offset + length - body.length + index + name.length + joint.length)
          : [],
      ),
  );
}

/** As in `{ path = "app/db_password", value = "..." }`, `secrets = { ... }` and `<add key="Password" value="...">`. */
function fieldsInBraces(text: string, unescaped: string): Span[] {
  return [...unescaped.matchAll(BRACES)].flatMap(({ 0: { length }, index: offset }) => {
    const body = text.slice(offset, offset + length);
    const [, owner = ''] =
      /([\w-]+)["']?\s*[=:]?\s*$/.exec(text.slice(Math.max(0, offset - 60), offset)) ?? [];
    if (!HINT.test(owner + body)) return [];
    const pairs = [...body.matchAll(PAIR)];
    const holder = Object.fromEntries(
      pairs.map(([, key = '', value = '']) => [unquote(key), unquote(value)]),
    );
    return pairs.flatMap(({ 0: pair, 1: key = '', 2: value = '', index }) =>
      isSecretField(holder, unquote(key), isCollectionName(owner))
        ? masking(value, offset + index + pair.length - value.length)
        : [],
    );
  });
}
