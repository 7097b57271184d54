// Lists the edits that might change one value, the best first. None is trusted: the editor evaluates each.
import path from 'node:path';
import { snakeCase } from 'es-toolkit';
import { isLabel } from '#analysis/diff/copies';
import { quoteHcl } from '#formats/address';
import type { Span } from '#formats/hcl/syntax';
import { braced, formatHclValue, type Substitute } from '#formats/hcl/value';
import { isObject, type Json } from '#formats/json';
import { ANY_CODE, type Edit, type Sources } from '../trace/sources.ts';
import {
  childAt,
  isKnown,
  plainOf,
  withValueAt,
  type ModuleInstance,
  type Place,
  type Scope,
  type Value,
} from '../trace/value.ts';
import { indexOf, pathOf, type Change } from './changes.ts';
import { dropsAtSource, extending } from './loop-items.ts';
import {
  appendItem,
  dropItem,
  dropKey,
  putKey,
  setTo,
  type Neutral,
  type Operation,
  type Written,
} from './operations.ts';
import { addArgument, append, interpolated } from './text-edits.ts';

/**
 * From the least intrusive: the workspace's own values, a constant in reusable code, new expressions, and last a
 * constant under a `for_each` of one key, which every key that is added later would get too.
 */
const LEVELS = ['own-values', 'reusable-code', 'new-code', 'repeated-code'] as const;
type Level = (typeof LEVELS)[number];

export interface Setting {
  sources: Sources;
  cliWorkspace: string;
  /** For naming a new variable. */
  argument: string;
  hasUnseenReaders(file: string): boolean;
  referencesIn(scope: Scope | null): Substitute;
}

export type Attempt = [Value, Operation];

/** The values that could carry a change, the narrowest first. */
export function attemptsFor(values: Value, change: Change): Attempt[] {
  const steps = pathOf(plainOf(values), change);
  const chain = [values];
  for (
    let next;
    chain.length <= steps.length && (next = childAt(chain.at(-1) ?? values, steps[chain.length - 1] ?? ''));
  )
    chain.push(next);
  const opened = (value: Value): Value => value.document?.value ?? value;
  const [deepest = values, parent] = chain.toReversed();
  const { operation, value } = change;
  const [missing, ...rest] = steps.slice(chain.length - 1);
  if (missing !== undefined) {
    const added = withValueAt(null, rest, operation === 'append' ? [value] : value);
    return [[opened(deepest), typeof missing === 'number' ? appendItem(added) : putKey(missing, added)]];
  }
  const list = opened(deepest);
  if (operation === 'append')
    return [
      ...(list.loops ?? []).map((loop): Attempt => [loop.collection, extending(loop, value)]),
      [list, appendItem(value)],
    ];
  if (operation === 'drop') {
    const item = childAt(list, indexOf(plainOf(list), [value]));
    return [...dropsAtSource(item), [list, dropItem(value)]];
  }
  const key = steps.at(-1);
  const own: Attempt = [deepest, setTo(value)];
  if (!parent || typeof key !== 'string') return [own];
  return value === null
    ? [[opened(parent), dropKey(key)], ...(parent.places[0]?.kind === 'block' ? [own] : [])]
    : [own, [opened(parent), putKey(key, value)]];
}

export function* candidates(attempts: Attempt[], setting: Setting): Generator<Edit[]> {
  for (const level of LEVELS) {
    // One new input for extra tags serves every tag.
    const ordered = level === 'new-code' && isLabel([setting.argument]) ? attempts.toReversed() : attempts;
    for (const [value, operation] of ordered) {
      for (const edits of new Search(setting, level).change(value, operation)) {
        // New code in a module keeps its old behaviour for every caller that does not ask for another.
        const isSafe = ({ piece: { file } }: Edit): boolean =>
          !setting.hasUnseenReaders(file) || (level === 'new-code' && ANY_CODE.test(file));
        if (edits.every(isSafe)) yield edits;
      }
    }
  }
}

class Search {
  constructor(
    private readonly setting: Setting,
    private readonly level: Level,
  ) {}

  *change(value: Value, operation: Operation): Generator<Edit[]> {
    for (const place of value.places) {
      if (place.kind === 'argument' || place.kind === 'entry' || place.kind === 'input') {
        yield* this.fill(place, operation.update(plainOf(value)), plainOf(value));
      } else if (this.level === 'new-code') {
        const foreign =
          place.kind === 'expression' && place.expression.notation !== 'hcl' ? place.expression : null;
        // A file of data cannot refer to its module's variables.
        const wrapping = foreign && !ANY_CODE.test(foreign.piece.file) ? null : operation.wrap(place, value);
        if (!wrapping) continue;
        const name = qualified(wrapping.name(this.setting.argument), spanOf(place), place.scope);
        for (const [text, edits] of this.expressions(place.scope, name, wrapping.wanted, wrapping.neutral))
          yield [
            ...(foreign ? [interpolated(foreign, wrapping.write(text))] : wrapping.write(text)),
            ...edits,
          ];
      } else if (this.isAtLevel(place.scope)) {
        const edits = operation.inPlace(place, value, this.setting.referencesIn(place.scope));
        if (edits) yield edits;
      }
    }
    if (operation.reachesParts)
      for (const part of value.parts?.toReversed() ?? []) yield* this.change(part, operation);
  }

  private isAtLevel(scope: Scope | null): boolean {
    if (scope?.module.call && isUnderOnlyKey(scope)) return this.level === 'repeated-code';
    return this.level === (scope?.module.isReusable ? 'reusable-code' : 'own-values');
  }

  /** Gives a value where none is written. */
  private *fill(place: Place, wanted: Json, current: Json): Generator<Edit[]> {
    if (!isKnown([wanted, current])) return;
    if (place.kind === 'input') {
      const input = place.invert(wanted);
      if (input !== undefined && input !== null) yield* this.change(place.input, setTo(input));
    } else if (place.kind === 'entry') {
      if (!place.isGiven || this.level !== 'new-code')
        yield* this.change(place.map, putKey(place.key, wanted));
    } else if (place.kind === 'argument') {
      const { within, name, scope } = place;
      if (this.isAtLevel(scope))
        yield [addArgument(within, name, formatHclValue(wanted, this.setting.referencesIn(scope)))];
      if (this.level !== 'new-code' || !scope) return;
      const neutral = { text: formatHclValue(current), isConstant: true };
      for (const [text, edits] of this.expressions(
        scope,
        'file' in within ? name : qualified(name, within, scope),
        wanted,
        neutral,
      ))
        yield [addArgument(within, name, text), ...edits];
    }
  }

  /** Expressions that give `wanted` in this scope, each with the edits that it needs elsewhere. */
  private *expressions(
    scope: Scope,
    name: string,
    wanted: Json,
    neutral: Neutral,
  ): Generator<[string, Edit[]]> {
    const { module, repeat } = scope;
    const { cliWorkspace } = this.setting;
    // Inside a longer expression, an object of one entry reads best on one line.
    const text = formatHclValue(wanted, this.setting.referencesIn(scope)).replace(
      /^\{\n +(.*)\n\}$/,
      '{ $1 }',
    );
    if (!module.isReusable) {
      const instance = repeat ? [`${repeat.reference} == ${formatHclValue(repeat.key)}`] : [];
      const workspace = `terraform.workspace == ${quoteHcl(cliWorkspace)}`;
      const tests = [
        ...instance,
        ...(module.folders.length > 0 ? [[workspace, ...instance].join(' && ')] : []),
      ];
      if (!isOnlyKey(scope)) yield [text, []];
      for (const test of tests)
        yield [
          text === 'true' && neutral.text === 'false' ? test : `${test} ? ${text} : ${neutral.text}`,
          [],
        ];
      return;
    }
    const suffix = repeat && !/(^|_)(extra|omitted)_|_overrides$/.test(name) ? '_overrides' : '';
    const variable = unusedName(module, snakeCase(name).replaceAll(/_(?=\d)/g, '') + suffix);
    const reference = `var.${variable}`;
    let [use, given, fallback] = [reference, wanted, neutral.text];
    if (repeat)
      [use, given, fallback] = [
        `lookup(${reference}, ${repeat.reference}, ${neutral.text})`,
        { [repeat.key]: wanted },
        '{}',
      ];
    else if (!neutral.isConstant)
      [use, fallback] = [`${reference} != null ? ${reference} : ${neutral.text}`, 'null'];
    const declaration = this.declare(module, variable, given, fallback);
    const unset = { text: fallback, isConstant: true };
    for (const slot of module.slotsFor(variable)) {
      if (slot.kind === 'argument' && slot.scope && !('file' in slot.within)) {
        const outer = qualified(variable, slot.within, slot.scope);
        for (const [passed, edits] of this.expressions(slot.scope, outer, given, unset))
          yield [use, [...declaration, addArgument(slot.within, variable, passed), ...edits]];
      } else {
        for (const edits of new Search(this.setting, 'own-values').fill(slot, given, null))
          yield [use, [...declaration, ...edits]];
      }
    }
  }

  /** After the module's last variable. */
  private declare(module: ModuleInstance, name: string, example: Json, fallback: string): Edit[] {
    const last = module.blocks.findLast(({ type, json }) => type === 'variable' && !json);
    const piece =
      last?.piece ?? this.setting.sources.pieces(path.join(module.folders[0] ?? '', 'variables.tf')).at(-1);
    const block = `variable "${name}" ${braced([`type = ${typeOf(example)}`, `default = ${fallback}`])}`;
    return piece ? [append(piece, block)] : [];
  }
}

/** With one key, nothing shows that an edit for all keys is too wide. */
function isOnlyKey({ repeat }: Scope): boolean {
  return repeat?.reference === 'each.key' && repeat.isAlone;
}

function isUnderOnlyKey(scope: Scope): boolean {
  return isOnlyKey(scope) || (scope.module.call !== null && isUnderOnlyKey(scope.module.call.scope));
}

function spanOf(place: Written): Span {
  if (place.kind === 'expression') return place.expression;
  return place.kind === 'block' ? place.block : place.within;
}

/** Puts the name of the top-level block in front, unless that is the one thing that its module makes. */
function qualified(name: string, { piece, start }: Span, { module }: Scope): string {
  const labels = piece.body.blocks.find(({ end }) => start < end)?.labels ?? [];
  const [own = '', type = ''] = labels.toReversed();
  const owner = /^(this|main|default)$/.test(own)
    ? (module.call === null && type.replace(/^[a-z]+_/, '')) || ''
    : own;
  return owner === '' || name.startsWith(`${owner}_`) ? name : `${owner}_${name}`;
}

function unusedName({ blocks }: ModuleInstance, name: string): string {
  const taken = new Set(blocks.filter(({ type }) => type === 'variable').map(({ labels }) => labels[0]));
  for (const reserved of ['source', 'version', 'providers', 'count']) taken.add(reserved);
  let unused = name;
  for (let number = 2; taken.has(unused); number++) unused = `${name}_${number}`;
  return unused;
}

function typeOf(value: Json): string {
  if (typeof value === 'boolean') return 'bool';
  if (value === null) return 'any';
  if (typeof value !== 'object') return typeof value;
  const [inner = 'any', ...others] = new Set(Object.values(value).map(typeOf));
  if (inner === 'any' || others.length > 0) return 'any';
  return `${isObject(value) ? 'map' : 'list'}(${inner})`;
}
