// Each way to change one value: in the place where it is written, or by wrapping the expression that gives it.
import { isZero } from '#analysis/diff/compare';
import { textAt, type Block, type Expression, type Span } from '#formats/hcl/syntax';
import { braced, formatHclBlock, isBlockList, type Substitute } from '#formats/hcl/value';
import { isObject, type Json } from '#formats/json';
import { evaluate, keyOf } from '../trace/evaluate.ts';
import type { Edit } from '../trace/sources.ts';
import {
  childAt,
  plainOf,
  scalarOf,
  withValueAt,
  type Place,
  type Scope,
  type Value,
} from '../trace/value.ts';
import { distance, indexOf, withoutZeros } from './changes.ts';
import {
  addArgument,
  addBlock,
  addCallArgument,
  addEntry,
  addItem,
  formatValue,
  remove,
  replace,
  surround,
} from './text-edits.ts';

export type Written = Extract<Place, { kind: 'expression' | 'block' | 'blocks' }>;

/** Code that changes a value through an expression, which can then differ from one instance to the next. */
export interface Wrapping {
  /** Makes a name for a new variable from the argument's. */
  name(argument: string): string;
  /** What the expression must give here. */
  wanted: Json;
  /** What it must give elsewhere, so that nothing changes there. */
  neutral: Neutral;
  write(expression: string): Edit[];
}

export interface Neutral {
  text: string;
  /** Only a constant can be a variable's default. */
  isConstant: boolean;
}

export interface Operation {
  update(current: Json): Json;
  /** Whether it is enough to change one of the collections that the value was merged from. */
  reachesParts: boolean;
  inPlace(place: Written, value: Value, substitute: Substitute): Edit[] | null;
  wrap(place: Written, value: Value): Wrapping | null;
}

export function isConstant(expression: Expression): boolean {
  if (expression.kind === 'list') return expression.items.every(isConstant);
  if (expression.kind === 'object') return expression.entries.every(({ value }) => isConstant(value));
  if (expression.kind === 'call') return expression.name === '-' && expression.args.every(isConstant);
  return expression.kind === 'literal' || (expression.kind === 'template' && expression.parts.length === 1);
}

const constant = (text: string): Neutral => ({ text, isConstant: true });

/** `"3"` stays a string, and `3` a number, whichever the provider makes of it. */
function typedLike(old: Json, wanted: Json): Json {
  if (typeof old === 'string' && (typeof wanted === 'number' || typeof wanted === 'boolean'))
    return String(wanted);
  if (typeof old === 'boolean' && (wanted === 'true' || wanted === 'false')) return wanted === 'true';
  return typeof old === 'number' && String(Number(wanted)) === wanted ? Number(wanted) : wanted;
}

/** Keeps the interpolations of a template whose values the new text still holds. */
function retemplated(template: Expression, scope: Scope, wanted: Json): string | null {
  if (template.kind !== 'template' || template.heredoc || typeof wanted !== 'string') return null;
  const quoted = (text: string): string =>
    JSON.stringify(text)
      .slice(1, -1)
      .replaceAll(/[$%](?=\{)/g, '$&$&');
  let [done, rest] = ['', wanted];
  for (const part of template.parts.filter((_, at) => at % 2 === 1)) {
    const text = String(scalarOf(evaluate(part, scope)) ?? '');
    const at = text === '' ? -1 : rest.indexOf(text);
    const neighbours = (rest[at - 1] ?? '') + (rest[at + text.length] ?? '');
    if (at < 0 || /[a-z\d]/i.test(neighbours)) continue;
    done += `${quoted(rest.slice(0, at))}\${${textAt(part)}}`;
    rest = rest.slice(at + text.length);
  }
  return done === '' ? null : `"${done}${quoted(rest)}"`;
}

function rewrite(
  { expression, scope }: Extract<Place, { kind: 'expression' }>,
  value: Value,
  wanted: Json,
  substitute: Substitute,
): Edit[] {
  const old = plainOf(value);
  // One item becomes a list that holds it, and keeps its references.
  const kept =
    Array.isArray(wanted) && !Array.isArray(old) ? wanted.findIndex((item) => distance(item, old) === 0) : -1;
  const format = (item: Json): string => formatValue(item, expression.notation, substitute);
  if (Array.isArray(wanted) && kept >= 0)
    return surround(
      expression,
      '[',
      `${wanted
        .toSpliced(kept, 1)
        .map((item) => `, ${format(item)}`)
        .join('')}]`,
    );
  return [replace(expression, retemplated(expression, scope, wanted) ?? format(typedLike(old, wanted)))];
}

export function setTo(wanted: Json): Operation {
  return {
    update: () => wanted,
    reachesParts: false,
    inPlace(place, value, substitute) {
      if (place.kind !== 'expression' || value.foreign) return null;
      // A condition with two equal branches would decide nothing.
      if (place.otherBranch?.data === wanted && wanted !== null) return null;
      const { expression, scope } = place;
      // A constant in place of a reference would hold for every later user of the module.
      const isOwnText =
        isConstant(expression) || (expression.kind === 'template' && retemplated(expression, scope, wanted));
      const grows = Array.isArray(wanted) && !Array.isArray(value.data) && expression.kind !== 'call';
      return isOwnText || grows || !scope.module.isReusable
        ? rewrite(place, value, wanted, substitute)
        : null;
    },
    wrap(place, value) {
      if (place.kind !== 'expression' || value.foreign) return null;
      const { expression } = place;
      const text = textAt(expression);
      if (text.includes('\n')) return null;
      const isList = Array.isArray(wanted) && !Array.isArray(value.data);
      return {
        name: (argument) => argument,
        wanted: typedLike(plainOf(value), wanted),
        neutral: { text: isList ? `[${text}]` : text, isConstant: isConstant(expression) },
        write: (written) => [replace(expression, written)],
      };
    },
  };
}

function combined(expression: Expression, name: string, added: string): Edit[] {
  const isSame = expression.kind === 'call' && expression.name === name && !expression.spread;
  return isSame ? addCallArgument(expression, added) : surround(expression, `${name}(`, `, ${added})`);
}

function nestedBlocks(block: Block, type: string, items: Json[], substitute: Substitute): Edit[] {
  return [
    addBlock(
      block,
      type,
      items.map((item) => formatHclBlock(type, withoutZeros(item), substitute)).join('\n\n'),
    ),
  ];
}

function dynamicBlocks(block: Block, type: string, item: Json): Wrapping | null {
  const wanted = withoutZeros(item);
  const fields = (name: string, values: Json): string[] =>
    Object.entries(isObject(values) ? values : {}).map(([key, value]) =>
      isBlockList(value)
        ? `\n${dynamic(key, `${name}.value.${key}`, value[0] ?? null)}`
        : `${key} = ${name}.value.${key}`,
    );
  const dynamic = (name: string, over: string, values: Json): string =>
    `dynamic "${name}" ${braced([`for_each = ${over}`, `\ncontent ${braced(fields(name, values))}`])}`;
  return {
    name: (argument) => `extra_${argument}`,
    wanted: [wanted],
    neutral: constant('[]'),
    write: (over) => [addBlock(block, type, dynamic(type, over, wanted))],
  };
}

export function putKey(key: string, wanted: Json): Operation {
  return {
    update: (current) => withValueAt(current, [key], wanted),
    reachesParts: true,
    inPlace(place, value, substitute) {
      if (childAt(value, key)?.places.length) return null;
      if (place.kind === 'block') {
        if (isBlockList(wanted)) return nestedBlocks(place.block, key, wanted, substitute);
        return [addArgument(place.block, key, formatValue(wanted, 'hcl', substitute))];
      }
      if (place.kind !== 'expression') return null;
      const { expression } = place;
      if (expression.kind === 'literal') return rewrite(place, value, { [key]: wanted }, substitute);
      if (expression.kind !== 'object') return null;
      return addEntry(expression, key, wanted, formatValue(wanted, expression.notation, substitute));
    },
    wrap(place, value) {
      if (place.kind === 'block') {
        if (childAt(value, key)?.places.length) return null;
        if (isBlockList(wanted)) return dynamicBlocks(place.block, key, wanted[0] ?? null);
        const write = (text: string): Edit[] => [addArgument(place.block, key, text)];
        return { name: () => key, wanted, neutral: constant('null'), write };
      }
      if (place.kind !== 'expression' || value.document) return null;
      return {
        name: (argument) => `extra_${argument}`,
        wanted: { [key]: wanted },
        neutral: constant('{}'),
        write: (text) => combined(place.expression, 'merge', text),
      };
    },
  };
}

export function dropKey(key: string): Operation {
  return {
    update: (current) => withValueAt(current, [key], null),
    reachesParts: true,
    inPlace(place) {
      let written: Span | undefined;
      if (place.kind === 'block') written = place.block.arguments.find(({ name }) => name === key);
      if (place.kind === 'expression' && place.expression.kind === 'object')
        written = place.expression.entries.find((entry) => keyOf(evaluate(entry.key, place.scope)) === key);
      return written ? [remove(written)] : null;
    },
    wrap(place, value) {
      if (place.kind !== 'expression' || value.document) return null;
      return {
        name: (argument) => `omitted_${argument}`,
        wanted: [key],
        neutral: constant('[]'),
        write: (keys) =>
          surround(place.expression, '{ for key, value in ', ` : key => value if !contains(${keys}, key) }`),
      };
    },
  };
}

export function appendItem(item: Json): Operation {
  return {
    update: (current) => [current ?? [], [item]].flat(),
    reachesParts: true,
    inPlace(place, value, substitute) {
      if (place.kind === 'blocks') return nestedBlocks(place.within, place.type, [item], substitute);
      if (place.kind !== 'expression') return null;
      const { expression } = place;
      if (expression.kind === 'literal' && value.data === null)
        return rewrite(place, value, [item], substitute);
      return expression.kind === 'list' ? addItem(expression, item, substitute) : null;
    },
    wrap(place, value) {
      if (place.kind === 'blocks') return dynamicBlocks(place.within, place.type, item);
      if (place.kind !== 'expression' || value.document || value.data === null) return null;
      return {
        name: (argument) => `extra_${argument}`,
        wanted: [item],
        neutral: constant('[]'),
        write: (text) => combined(place.expression, value.isSet ? 'setunion' : 'concat', text),
      };
    },
  };
}

export function dropItem(item: Json): Operation {
  return {
    update: (current) => [current ?? []].flat().toSpliced(indexOf(current, [item]), 1),
    reachesParts: true,
    inPlace(place, value) {
      const at = indexOf(plainOf(value), [item]);
      if (place.kind === 'expression') {
        const written = place.expression.kind === 'list' ? place.expression.items[at] : undefined;
        return written ? [remove(written)] : null;
      }
      const found = childAt(value, at);
      const block = found?.madeFrom ? undefined : found?.places[0];
      return block?.kind === 'block' ? [remove(block.block)] : null;
    },
    wrap(place, value) {
      if (place.kind !== 'expression' || value.document || isObject(item) || isZero(item)) return null;
      return {
        name: (argument) => `omitted_${argument}`,
        wanted: [item],
        neutral: constant('[]'),
        write: (items) =>
          surround(place.expression, '[for item in ', ` : item if !contains(${items}, item)]`),
      };
    },
  };
}
