// Edits of source text that keep the layout and the comments around them.
import { stringify } from 'yaml';
import { quoteHcl } from '#formats/address';
import { asJsonCode } from '#formats/hcl/json-code';
import {
  textAt,
  type Block,
  type Expression,
  type Notation,
  type Piece,
  type Span,
} from '#formats/hcl/syntax';
import { formatHclKey, formatHclValue, indented, type Substitute } from '#formats/hcl/value';
import type { Json } from '#formats/json';
import { withEdits, type Edit } from '../trace/sources.ts';

type Collection = Extract<Expression, { kind: 'list' | 'object' }>;

const TRAILING_COMMENT = /^[ \t]*,?[ \t]*(?:(?:#|\/\/).*)?(?:\n|$)/;
const LAST_ARGUMENTS = new Set(['depends_on']);

export function formatValue(value: Json, notation: Notation, substitute?: Substitute): string {
  if (notation === 'hcl') return formatHclValue(value, substitute);
  if (notation === 'json-code')
    return JSON.stringify(asJsonCode(`value = ${formatHclValue(value, substitute)}`).value, null, 2);
  if (notation === 'json') return JSON.stringify(value, null, 2);
  return stringify(value, { collectionStyle: 'flow', lineWidth: 0 }).trimEnd();
}

function lineStart({ piece, start }: Span): number {
  return start === 0 ? 0 : piece.text.lastIndexOf('\n', start - 1) + 1;
}

function indentOf(span: Span): string {
  return /^[ \t]*/.exec(span.piece.text.slice(lineStart(span)))?.[0] ?? '';
}

/** New text is indented by two spaces a level. In a JSON file it takes that file's step. */
function placed(text: string, at: Span): string {
  const step = at.piece.file.endsWith('.json') ? /\n([ \t]+)/.exec(at.piece.text)?.[1] : undefined;
  const stepped = text.replaceAll(/(?<=\n)( {2})+/g, (spaces) => step?.repeat(spaces.length / 2) ?? spaces);
  return indented(stepped, indentOf(at));
}

function startsLine(span: Span): boolean {
  return span.piece.text.slice(lineStart(span), span.start).trim() === '';
}

/** Just before the line break that ends the line, or null where more code follows on it. */
function lineEnd({ piece, end }: Span): number | null {
  const rest = TRAILING_COMMENT.exec(piece.text.slice(end))?.[0];
  return rest === undefined ? null : end + rest.replace(/\n$/, '').length;
}

function insert(piece: Piece, at: number, text: string): Edit {
  return { piece, start: at, end: at, text };
}

export function replace({ piece, start, end }: Span, text: string): Edit {
  return { piece, start, end, text: placed(text, { piece, start, end }) };
}

/** Puts text before and after a span, whose own lines stay as they are. */
export function surround(span: Span, before: string, after: string): Edit[] {
  const indent = indentOf(span);
  return [
    insert(span.piece, span.start, indented(before, indent)),
    insert(span.piece, span.end, indented(after, indent)),
  ];
}

/** Makes edits of a value in JSON code or a JSON heredoc, whose result is an expression and no longer JSON. */
export function interpolated({ piece, start, end, notation }: Expression, edits: Edit[]): Edit {
  const expression = withEdits(piece.text.slice(0, end), edits).slice(start);
  if (notation !== 'json-code') return { piece, start, end, text: `\${jsonencode(${expression})}` };
  const plain = expression.replaceAll(/"\$\{([\w.]+)\}"/g, '$1');
  return { piece, start, end, text: JSON.stringify(`\${${plain}}`) };
}

/** Takes out an item, entry, argument or block, with its comma, and its line if it has one to itself. */
export function remove(span: Span): Edit {
  const { piece } = span;
  const { text } = piece;
  const last = lineEnd(span);
  const head = text.slice(lineStart(span), span.start);
  if (last !== null && /^\s*(- )?$/.test(head)) {
    const start = lineStart(span);
    // The blank line that set it apart goes with it, and so does JSON's comma before a last item.
    const closes = /^\s*[\]}]/.test(text.slice(last));
    const isApart = text.slice(0, start).endsWith('\n\n') && (closes || /^\n?(\n|$)/.test(text.slice(last)));
    const comma = closes && !/^\s*,/.test(text.slice(span.end)) && text.slice(0, start).endsWith(',\n');
    if (comma) return { piece, start: start - 2, end: last, text: '' };
    const isFirst = text.slice(0, start).endsWith('{\n') && text.startsWith('\n\n', last);
    return {
      piece,
      start: start - Number(isApart),
      end: Math.min(last + 1 + Number(isFirst), text.length),
      text: '',
    };
  }
  const after = /^\s*,[ \t]*/.exec(text.slice(span.end))?.[0] ?? '';
  const before = after ? '' : (/,\s*$/.exec(text.slice(0, span.start))?.[0] ?? '');
  return { piece, start: span.start - before.length, end: span.end + after.length, text: '' };
}

/** A top-level block, with the comment right above it. */
export function removeBlock(block: Block): Edit {
  const above = /(?:^[ \t]*(?:#|\/\/).*\n)*(?![^])/m.exec(block.piece.text.slice(0, block.start))?.[0] ?? '';
  const edit = remove({ ...block, start: block.start - above.length });
  return block.piece.text.slice(0, edit.start).trim() === '' ? { ...edit, start: 0 } : edit;
}

function addMember(collection: Collection, text: string): Edit[] {
  const { piece, notation } = collection;
  const members: Span[] = collection.kind === 'list' ? collection.items : collection.entries;
  const last = members.at(-1);
  if (!last) {
    const inner = collection.kind === 'object' && notation !== 'yaml' ? `${indented(`\n${text}`)}\n` : text;
    const hasComment = textAt(collection).slice(1, -1).trim() !== '';
    if (hasComment)
      return [insert(piece, collection.start + 1, indented(indented(`\n${text}`), indentOf(collection)))];
    return [replace(collection, collection.kind === 'list' ? `[${inner}]` : `{${inner}}`)];
  }
  const end = lineEnd(last);
  const next = placed(text, last);
  if (end === null || !startsLine(last)) return [insert(piece, last.end, `, ${next}`)];
  const hasComma = /^[ \t]*,/.test(piece.text.slice(last.end));
  const isSeparated = members.some((member) => /^[ \t]*,/.test(piece.text.slice(member.end)));
  const needsComma = !hasComma && (collection.kind === 'list' || notation !== 'hcl' || isSeparated);
  const line = insert(piece, end, `\n${indentOf(last)}${next}${hasComma ? ',' : ''}`);
  return needsComma ? [insert(piece, last.end, ','), line] : [line];
}

/** For YAML's indented collections, which have no brackets. */
function addYamlLines(collection: Collection, added: Json): Edit[] | null {
  if (collection.notation !== 'yaml' || /^[[{]/.test(textAt(collection))) return null;
  const indent = ' '.repeat(collection.start - lineStart(collection));
  const lines = indented(`\n${stringify(added, { lineWidth: 0 }).trimEnd()}`, indent);
  return [insert(collection.piece, lineEnd(collection) ?? collection.end, lines)];
}

export function addItem(list: Collection, item: Json, substitute?: Substitute): Edit[] {
  const last = list.kind === 'list' ? list.items.at(-1) : undefined;
  return (
    addYamlLines(list, [item]) ??
    addMember(list, shapedLike(last, formatValue(item, list.notation, substitute)))
  );
}

/** An object goes on one line where its neighbour does. */
function shapedLike(neighbour: Expression | undefined, text: string): string {
  const lines = text.split('\n');
  const isFlat = lines.slice(1, -1).every((line) => /^ {2}\S.*[^[{(]$/.test(line));
  if (neighbour?.kind !== 'object' || textAt(neighbour).includes('\n') || lines[0] !== '{' || !isFlat)
    return text;
  const entries = lines.slice(1, -1).map((line) =>
    line
      .trim()
      .replace(/^(\S+) +=/, '$1 =')
      .replace(/,$/, ''),
  );
  return `{ ${entries.join(', ')} }`;
}

/** Writes the key as its neighbours are written. `text` is the value, where that is no constant. */
export function addEntry(object: Collection, key: string, value: Json, text: string): Edit[] {
  const last = object.kind === 'object' ? object.entries.at(-1) : undefined;
  const isQuoted = object.notation !== 'hcl' || (last && /^"\w+"$/.test(textAt(last.key)));
  const written = last
    ? object.piece.text.slice(last.key.end, last.value.start).replaceAll(/\s+/g, ' ')
    : null;
  const sign = written ?? (object.notation === 'hcl' ? ' = ' : ': ');
  const name = isQuoted ? quoteHcl(key) : formatHclKey(key);
  return (
    addYamlLines(object, { [key]: value }) ?? addMember(object, name + sign + shapedLike(last?.value, text))
  );
}

export function addListed(list: Collection, text: string): Edit[] {
  return addMember(list, list.notation === 'hcl' ? text : JSON.stringify(text));
}

export function addCallArgument(call: Extract<Expression, { kind: 'call' }>, text: string): Edit[] {
  return addMember({ ...call, kind: 'list', items: call.args }, text);
}

/** `code` is HCL for one argument, or for blocks of one type. */
function addToJson(body: Collection, code: string): Edit {
  const [[name, value] = ['', null]] = Object.entries(asJsonCode(code));
  const edits = addEntry(body, name, value, JSON.stringify(value, null, 2));
  return { ...body, text: withEdits(body.piece.text.slice(0, body.end), edits).slice(body.start) };
}

/** After `previous`, or first in the block. A block on one line is opened up. */
function addToBlock(block: Block, previous: Span | undefined, text: string): Edit {
  const { piece, open, end } = block;
  const indent = indentOf(block);
  const inside = piece.text.slice(open + 1, end - 1);
  if (!inside.includes('\n')) {
    const lines = [inside.trim(), inside.trim() ? text : text.trimStart()].filter(Boolean).join('\n');
    return { piece, start: open, end, text: indented(`{${indented(`\n${lines}`)}\n}`, indent) };
  }
  const anchor = previous ?? { piece, start: open, end: open + 1 };
  const line = indented(
    `\n${previous ? text : text.trimStart()}`,
    previous ? indentOf(previous) : `${indent}  `,
  );
  return insert(piece, lineEnd(anchor) ?? anchor.end, line);
}

/** In a block, a one-line argument joins the last of its kind, and a longer one comes after all. */
export function addArgument(within: Block | Piece, name: string, value: string): Edit {
  const text = `${name} = ${value}`;
  const isLong = value.includes('\n');
  if ('file' in within) {
    const isApart = isLong || /[\]}]\s*$/.test(within.text.replace(/.*=.*\s*$/, ''));
    return append(within, text, isApart);
  }
  if (within.json) return addToJson(within.json, text);
  const ordinary = within.arguments.filter((one) => !LAST_ARGUMENTS.has(one.name));
  const short = ordinary.findLast((one) => !textAt(one).includes('\n'));
  const previous = isLong ? ordinary.at(-1) : (short ?? ordinary.at(-1));
  return addToBlock(within, previous, isLong ? `\n${text}` : text);
}

/** After the last block of its type, or else before `lifecycle`. */
export function addBlock(within: Block, type: string, text: string): Edit {
  if (within.json) return addToJson(within.json, text);
  const isSame = (block: Block): boolean =>
    (block.type === 'dynamic' ? block.labels[0] : block.type) === type;
  const others = [...within.arguments, ...within.blocks.filter((block) => block.type !== 'lifecycle')];
  const previous = within.blocks.findLast(isSame) ?? others.toSorted((a, b) => a.start - b.start).at(-1);
  return addToBlock(within, previous, `\n${text}`);
}

/** At the end of a piece, by default after a blank line. */
export function append(piece: Piece, text: string, isApart = true): Edit {
  const end = piece.text.trimEnd().length;
  const gap = end === 0 ? '' : '\n'.repeat(isApart ? 2 : 1);
  return { piece, start: end, end: piece.text.length, text: `${gap}${text}\n` };
}
