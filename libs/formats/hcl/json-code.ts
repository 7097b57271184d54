// The engines' JSON syntax, as in main.tf.json: read into the blocks that HCL gives, and written from HCL.
import { parseTree, type Node, type ParseError } from 'jsonc-parser';
import { groupBy } from '#util/collections';
import type { Json, JsonObject } from '../json.ts';
import { emptyPiece, parsePieces } from './parse-syntax.ts';
import {
  lineAt,
  textAt,
  type Block,
  type Body,
  type Expression,
  type Form,
  type Piece,
  type Span,
} from './syntax.ts';

const LABELS: Record<string, number> = {
  resource: 2,
  data: 2,
  module: 1,
  variable: 1,
  output: 1,
  provider: 1,
  dynamic: 1,
};
/** Without a schema only the language's own blocks can be told from objects. By the block that holds them. */
const NESTED: Record<string, string[]> = {
  terraform: ['required_providers'],
  variable: ['validation'],
  provider: ['default_tags'],
  resource: ['lifecycle', 'dynamic'],
  data: ['lifecycle', 'dynamic'],
  dynamic: ['content'],
  content: ['dynamic'],
};
/** Their strings hold an expression with no `${}` around it. */
const BARE = /^(variable\.type|(resource|data)\.provider|dynamic\.iterator)$/;

/** Null for broken syntax. */
export function parseJsonCode(file: string, text: string): Piece | null {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { disallowComments: true });
  if (!root || errors.length > 0) return null;
  const piece = emptyPiece(file, text);
  piece.body.blocks = propertiesOf(root).flatMap((one) => blocksOf(piece, one, one.name));
  return piece;
}

interface Property {
  name: string;
  node: Node;
  key: Node;
  value: Node;
}

/** A list of objects stands for their properties in turn, and `//` is a comment. */
function propertiesOf({ type, children = [] }: Node): Property[] {
  if (type === 'array') return children.flatMap(propertiesOf);
  return children.flatMap((node) => {
    const [key, value] = node.children ?? [];
    return key && value && key.value !== '//' ? { name: String(key.value), node, key, value } : [];
  });
}

function spanOf(piece: Piece, { offset, length }: Node): Span {
  return { piece, start: offset, end: offset + length };
}

function blocksOf(piece: Piece, { value }: Property, type: string, labels: string[] = []): Block[] {
  if (labels.length < (LABELS[type] ?? 0))
    return propertiesOf(value).flatMap((one) => blocksOf(piece, one, type, [...labels, one.name]));
  return (value.type === 'array' ? (value.children ?? []) : [value]).flatMap((node) => {
    const json = expressionOf(piece, node);
    if (json.kind !== 'object') return [];
    const inner = propertiesOf(node);
    const isBlock = ({ name }: Property): boolean => NESTED[type]?.includes(name) ?? false;
    const own = inner.filter((one) => !isBlock(one));
    const body: Body = {
      arguments: own.map(({ name, node: property, value: given }) => {
        const span = spanOf(piece, property);
        const bare = BARE.test(`${type}.${name}`) ? embedded(span, String(given.value)) : null;
        return { ...span, name, value: bare ?? expressionOf(piece, given) };
      }),
      blocks: inner.filter(isBlock).flatMap((one) => blocksOf(piece, one, one.name)),
    };
    return { ...spanOf(piece, outermost(node)), type, labels, open: node.offset, json, ...body };
  });
}

/** With the labels that lead to nothing else, which must not be left empty when the block goes. */
function outermost(node: Node): Node {
  const { parent } = node;
  return parent?.parent && (parent.type === 'property' || parent.children?.length === 1)
    ? outermost(parent)
    : node;
}

function expressionOf(piece: Piece, node: Node): Expression {
  const span = spanOf(piece, node);
  const form = (): Form => {
    if (node.type === 'array')
      return { kind: 'list', items: (node.children ?? []).map((one) => expressionOf(piece, one)) };
    if (node.type === 'object') {
      const entries = propertiesOf(node).map(({ node: entry, key, value }) => ({
        ...spanOf(piece, entry),
        ...{ key: expressionOf(piece, key), value: expressionOf(piece, value) },
      }));
      return { kind: 'object', entries };
    }
    const value = node.value as Json;
    if (typeof value !== 'string' || !/[$%]\{/.test(value)) return { kind: 'literal', value };
    const inner = embedded(span, quotedTemplate(value));
    if (inner?.kind === 'literal') return { kind: 'literal', value: inner.value };
    return inner ? { kind: 'call', name: '()', args: [inner], spread: false } : { kind: 'other', inner: [] };
  };
  return { ...span, notation: 'json-code', ...form() };
}

/** HCL from inside a string. Its piece is part of no file, so it can be followed but not edited. */
function embedded(span: Span, code: string): Expression | null {
  return (
    parsePieces(span.piece.file, `value = ${code}`, { line: lineAt(span) })?.[0]?.body.arguments[0]?.value ??
    null
  );
}

/** Escapes what lies outside its interpolations. */
function quotedTemplate(template: string): string {
  let depth = 0;
  const escaped = template.replaceAll(/\$\$\{|%%\{|[$%]\{|[{}"\\\n]/g, (token) => {
    if (token.length === 2 || (token === '{' && depth > 0)) depth++;
    else if (token === '}' && depth > 0) depth--;
    else if (depth === 0) return JSON.stringify(token).slice(1, -1);
    return token;
  });
  return `"${escaped}"`;
}

/** The arguments and blocks that this HCL has, as the JSON syntax writes them. */
export function asJsonCode(code: string): JsonObject {
  return bodyAsJson(parsePieces('', code)?.[0]?.body ?? { arguments: [], blocks: [] });
}

function bodyAsJson({ arguments: own, blocks }: Body): JsonObject {
  const nested = [...groupBy(blocks, ({ type }) => type)].map(([type, all]): [string, Json] => {
    const bodies = all.map((block) =>
      block.labels.reduceRight<Json>((inner, label) => ({ [label]: inner }), bodyAsJson(block)),
    );
    return [
      type,
      bodies.length === 1 && Object.values(NESTED).flat().includes(type) ? (bodies[0] ?? null) : bodies,
    ];
  });
  const values = own.map(({ name, value }): [string, Json] => [
    name,
    name === 'ignore_changes' && value.kind === 'list' ? value.items.map(textAt) : valueAsJson(value),
  ]);
  return Object.fromEntries([...values, ...nested]);
}

function valueAsJson(expression: Expression): Json {
  if (expression.kind === 'literal') {
    const { value } = expression;
    return typeof value === 'string' ? value.replaceAll(/[$%](?=\{)/g, '$&$&') : value;
  }
  if (expression.kind === 'list') return expression.items.map(valueAsJson);
  if (expression.kind === 'object')
    return Object.fromEntries(
      expression.entries.map(({ key, value }) => [valueAsJson(key), valueAsJson(value)]),
    ) as JsonObject;
  if (expression.kind === 'call' && expression.name === 'jsonencode' && expression.args[0])
    return JSON.stringify(valueAsJson(expression.args[0]));
  return `\${${textAt(expression)}}`;
}
