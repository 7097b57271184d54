import { forEachChild, parse, type Command, type SyntaxNode, type Word } from 'unbash';
import { withoutStrings } from './in-text.ts';
import { masking, type RedactInner, type Span } from './mask.ts';
import { COMMAND_WORDS, HINT, isSecretName, secretInArgument } from './names.ts';

/** What a shell would take for syntax, though it is a mask, an apostrophe, a YAML merge or a Windows line end. */
const NOT_SYNTAX = /\(sensitive\)|(?<=\p{L}{2})'(?=(?:s|t|d|m|re|ve|ll)\s)|<<(?=:)|\\\r+\n/gu;
/** A command can also stand in a comment, a log or markup, where a parser of the whole text finds none. */
const COMMAND_LINE = new RegExp(String.raw`\b(?:echo|${COMMAND_WORDS})(?:\\\n|.){1,2000}`, 'g');
/** What was meant as part of an unquoted password, though a shell would end the word before it. */
const ATTACHED = /(?:[&|][^\s&|;]+)*/y;
const MAX_RESTARTS = 20;
/** The parser's time grows with the depth. */
const MAX_OPEN_BRACKETS = 100;
const READS_PASSWORD = /^(chpasswd|passwd|--password-stdin|--with-token)\r*$/;

/** The secrets of a text that is a shell script or an env file, or that quotes commands. */
export function shellSecrets(text: string, redact: RedactInner): Span[] {
  if (!HINT.test(text) && !/<<|\$'/.test(text)) return [];
  checkDepth(text);
  const source = text.replaceAll(NOT_SYNTAX, (part) =>
    part.startsWith('\\') ? '\\\n'.padStart(part.length) : '_'.repeat(part.length),
  );
  const spans: Span[] = [];
  /** Of the part that is being parsed. */
  let offset = 0;

  function mask({ pos, end }: Pick<Word, 'pos' | 'end'>, skip = 0): void {
    const start = offset + pos + skip;
    ATTACHED.lastIndex = offset + end;
    const attached = /["']/.test(text[offset + end - 1] ?? '') ? '' : (ATTACHED.exec(text)?.[0] ?? '');
    spans.push(...masking(text.slice(start, offset + end).trimEnd() + attached, start));
  }

  function lookInto(start: number, document: string): void {
    const redacted = redact(document);
    if (redacted !== document) spans.push({ start, end: start + document.length, text: redacted });
  }

  function maskInput({ redirects }: Command, writer?: SyntaxNode): void {
    const written = writer?.type === 'Command' ? wordsOf(writer) : [];
    const printer = written.findIndex(({ value }) => /^(echo|printf)$/.test(value));
    for (const word of printer < 0 ? [] : written.slice(printer + 1))
      if (!/^(-\w|%s(\\n)?)$/.test(word.value)) mask(word);
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') mask(redirect.body);
      if (redirect.type === 'HereString' && redirect.target) mask(redirect.target);
    }
  }

  function search(node: SyntaxNode, writer?: SyntaxNode): void {
    if (node.type === 'Pipeline')
      return node.commands.forEach((one, at) => search(one, node.commands[at - 1]));
    if (node.type === 'HereDocBody')
      return lookInto(offset + node.pos, text.slice(offset + node.pos, offset + node.end));
    // Between escaped backticks, positions are of another text.
    if (node.type === 'Script' && node.source !== undefined) return;
    if (node.type === 'Assignment' && isSecretName(node.name)) mask(node.value);
    if (
      node.type === 'ParameterExpansion' &&
      node.operation?.type === 'Default' &&
      isSecretName(node.parameter)
    )
      if (/[-=]/.test(node.operation.operator)) mask(node.operation.operand);
    if (node.type === 'AnsiCQuoted' && redact(node.value) !== node.value) mask(node);
    if (node.type === 'Command') {
      const words = wordsOf(node);
      const values = words.map(({ value }) => value);
      for (const [index, word] of words.entries()) {
        const start = secretInArgument(values, index);
        if (start !== null) mask(word, word.text.startsWith(word.value.slice(0, start)) ? start : 0);
      }
      if (values.some((value) => READS_PASSWORD.test(value))) maskInput(node, writer);
    }
    forEachChild(node, (child) => search(child));
  }

  /** The parser stops at what is no shell, so it starts again behind that. */
  function searchPart(start: number, end: number): void {
    offset = start;
    for (let restarts = 0; offset < end && restarts <= MAX_RESTARTS; restarts++) {
      const script = parse(source.slice(offset, end));
      search(script);
      if (!script.errors) return;
      offset += Math.max(script.commands.at(-1)?.end ?? 0, script.errors[0]?.pos ?? 0, 1);
    }
  }

  searchPart(0, source.length);
  for (const { 0: line, index } of withoutStrings(source).matchAll(COMMAND_LINE))
    searchPart(index, index + line.length);
  return spans;
}

function checkDepth(text: string): void {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[(){}]/g)) {
    depth = '({'.includes(bracket) ? depth + 1 : Math.max(0, depth - 1);
    if (depth > MAX_OPEN_BRACKETS) throw new RangeError('The text is nested too deeply.');
  }
}

function wordsOf({ name, args }: Command): Word[] {
  return [name, ...args].filter((one) => one?.type === 'Word');
}
