import { parseJsonAt } from '#formats/hcl/parse-syntax';
import { argumentOf, blocksIn, textAt, type Block, type Expression } from '#formats/hcl/syntax';
import type { Json } from '#formats/json';
import { callFunction, indexInto } from './functions.ts';
import {
  inPlaceOf,
  itemsOf,
  OPAQUE,
  opaque,
  plainOf,
  scalarOf,
  valueOf,
  withNames,
  type Place,
  type Scope,
  type Value,
} from './value.ts';

type Of<Kind> = Extract<Expression, { kind: Kind }>;

const META = new Set(['count', 'for_each', 'depends_on', 'provider', 'providers', 'lifecycle']);
const heredocDocuments = new WeakMap<Expression, Expression | null>();

/** Works out as much of a value as the code and the state allow, and notes each place that it passes. */
export function evaluate(expression: Expression, scope: Scope): Value {
  const value = compute(expression, scope);
  return { ...value, places: [...value.places, { kind: 'expression', expression, scope }] };
}

function compute(expression: Expression, scope: Scope): Value {
  const inner = (one: Expression): Value => evaluate(one, scope);
  switch (expression.kind) {
    case 'literal':
      return valueOf(expression.value);
    case 'name':
    case 'index':
      return reference(expression, scope);
    case 'list':
      return { data: expression.items.map(inner), places: [] };
    case 'object':
      return {
        data: new Map(expression.entries.map(({ key, value }) => [keyOf(inner(key)), inner(value)])),
        places: [],
      };
    case 'template':
      return template(expression, scope);
    case 'call': {
      const given = expression.args.map(inner);
      const last = given.at(-1)?.data;
      if (expression.spread && !Array.isArray(last)) return opaque(expression.name, given);
      const args = expression.spread && Array.isArray(last) ? [...given.slice(0, -1), ...last] : given;
      return scope.module.callFunction(expression.name, args, scope) ?? callFunction(expression.name, args);
    }
    case 'conditional':
      return conditional(inner(expression.test), inner(expression.yes), inner(expression.no));
    case 'for':
      return loop(expression, scope);
    case 'other':
      return opaque(textAt(expression), expression.inner.map(inner));
  }
}

export function keyOf(key: Value): string {
  return String(scalarOf(key) ?? OPAQUE + JSON.stringify(plainOf(key)));
}

/** The names of a plain reference such as `var.size`. */
export function namesOf(expression: Expression): string[] | null {
  if (expression.kind === 'name') return [expression.name];
  if (expression.kind !== 'index' || expression.key.kind !== 'literal') return null;
  const before = namesOf(expression.of);
  return before && [...before, String(expression.key.value as string)];
}

function reference(expression: Of<'name' | 'index'>, scope: Scope): Value {
  const names = namesOf(expression);
  const local = scope.names.get(names?.[0] ?? '');
  const declared = names && !local ? scope.module.lookUp(names) : null;
  if (declared) return declared;
  if (expression.kind === 'name') return local ?? opaque(expression.name);
  const [of, key] = [evaluate(expression.of, scope), evaluate(expression.key, scope)];
  const step = scalarOf(key);
  return step === undefined ? opaque('index', [of, key]) : indexInto(of, String(step));
}

function conditional(test: Value, yes: Value, no: Value): Value {
  const choice = scalarOf(test);
  if (choice === undefined) return opaque('?', [test, yes, no]);
  const isOn = String(choice) === 'true';
  const [taken, other] = isOn ? [yes, no] : [no, yes];
  const flip: Place = {
    kind: 'input',
    input: test,
    invert: (wanted) => (JSON.stringify(wanted) === JSON.stringify(plainOf(other)) ? !isOn : undefined),
  };
  // A test such as `var.env == "prod"` is no switch for this one value.
  const isSwitch = test.places.length > 1;
  const places = taken.places.map((place) =>
    place.kind === 'expression' && place === taken.places.at(-1) ? { ...place, otherBranch: other } : place,
  );
  const value = other.data === null ? inPlaceOf([other], taken) : { ...taken, places };
  return isSwitch ? { ...value, places: [flip, ...value.places] } : value;
}

function template(expression: Of<'template'>, scope: Scope): Value {
  const document = expression.heredoc ? heredocDocument(expression) : null;
  if (document) return callFunction('jsonencode', [evaluate(document, scope)]);
  const parts = expression.parts.map((part) => evaluate(part, scope));
  const [before, only, after] = parts;
  if (only && parts.length === 3 && before?.data === '' && after?.data === '') return only;
  const texts = parts.map(scalarOf);
  if (texts.includes(undefined)) return opaque('template', parts);
  // Text and interpolations take turns.
  const places = parts.flatMap((input, at): Place[] => {
    const [head, tail] = [texts.slice(0, at).join(''), texts.slice(at + 1).join('')];
    const invert = (wanted: Json): Json | undefined =>
      typeof wanted === 'string' && wanted.startsWith(head) && wanted.slice(head.length).endsWith(tail)
        ? wanted.slice(head.length, wanted.length - tail.length)
        : undefined;
    return at % 2 === 1 ? [{ kind: 'input', input, invert }] : [];
  });
  return { data: texts.join(''), places };
}

function heredocDocument(expression: Of<'template'>): Expression | null {
  if (!heredocDocuments.has(expression)) {
    const { piece, parts } = expression;
    heredocDocuments.set(
      expression,
      parseJsonAt({ piece, start: parts[0]?.start ?? 0, end: parts.at(-1)?.end ?? 0 }),
    );
  }
  return heredocDocuments.get(expression) ?? null;
}

function loop({ names, over, key, value, test }: Of<'for'>, scope: Scope): Value {
  const collection = evaluate(over, scope);
  const items = itemsOf(collection);
  const unknown = opaque('item', [collection]);
  const within = (item: Value, at: Value): Scope =>
    withNames(
      scope,
      [at, item].slice(-names.length).map((one, index) => [names[index] ?? '', one]),
    );
  const rows = (items ?? [[null, unknown] as const]).map(([at, item], index) => {
    const inside = within(item, at === null ? unknown : valueOf(at));
    return {
      kept: test ? evaluate(test, inside) : valueOf(true),
      name: key ? evaluate(key, inside) : valueOf(null),
      item: {
        ...evaluate(value, inside),
        madeFrom: { collection, key: Array.isArray(collection.data) ? index : (at ?? '') },
      },
    };
  });
  if (!items || rows.some(({ kept }) => scalarOf(kept) === undefined))
    return opaque('for', rows.flatMap(Object.values) as Value[]);
  const kept = rows.filter((row) => row.kept.data === true);
  const data = key
    ? new Map(kept.map(({ name, item }) => [keyOf(name), item]))
    : kept.map(({ item }) => item);
  const content = (item: Value, at: Value): Value => evaluate(value, within(item, at));
  return { data, places: [], parts: [collection], ...(!key && { loops: [{ collection, content }] }) };
}

/** A block as a map of its arguments, with a list for each type of nested block. */
export function evaluateBlock(block: Block, scope: Scope, skip: ReadonlySet<string> = META): Value {
  const data = new Map<string, Value>();
  for (const { name, value } of block.arguments) if (!skip.has(name)) data.set(name, evaluate(value, scope));
  for (const nested of block.blocks) {
    const type = nested.type === 'dynamic' ? (nested.labels[0] ?? '') : nested.type;
    if (skip.has(type)) continue;
    const list = data.get(type) ?? { data: [], places: [{ kind: 'blocks', within: block, type, scope }] };
    data.set(type, list);
    if (!Array.isArray(list.data)) continue;
    if (nested.type === 'dynamic') list.data.push(...expand(nested, list, scope));
    else list.data.push(evaluateBlock(nested, scope, new Set()));
  }
  return { data, places: [{ kind: 'block', block, scope }] };
}

function expand(dynamic: Block, list: Value, scope: Scope): Value[] {
  const [body] = blocksIn(dynamic, 'content');
  const over = argumentOf(dynamic, 'for_each');
  const named = argumentOf(dynamic, 'iterator');
  if (!body || !over) return [];
  const content = (item: Value, key: Value): Value => {
    const iterator: Value = { data: new Map(Object.entries({ key, value: item })), places: [] };
    const name = named ? textAt(named) : (dynamic.labels[0] ?? '');
    return evaluateBlock(body, withNames(scope, [[name, iterator]]), new Set());
  };
  const collection = evaluate(over, scope);
  list.loops = [...(list.loops ?? []), { collection, content }];
  const unknown = opaque('item', [collection]);
  return (
    itemsOf(collection)?.map(([key, item], at) => ({
      ...content(item, valueOf(key)),
      madeFrom: { collection, key: Array.isArray(collection.data) ? at : key },
    })) ?? [content(unknown, unknown)]
  );
}

/** Fills in what a variable's type marks as `optional`. */
export function conform(value: Value, type: Expression | undefined, scope: Scope): Value {
  const [inner] = type?.kind === 'call' ? type.args : [];
  if (type?.kind !== 'call' || !inner) return value;
  if (type.name === 'optional') return conform(value, inner, scope);
  const { data } = value;
  if (Array.isArray(data))
    return { ...value, data: data.map((item) => conform(item, inner, scope)), isSet: type.name === 'set' };
  if (!(data instanceof Map)) return value;
  if (inner.kind !== 'object')
    return { ...value, data: new Map([...data].map(([key, item]) => [key, conform(item, inner, scope)])) };
  const fields = inner.entries.map(({ key, value: field }): [string, Value] => {
    const name = keyOf(evaluate(key, scope));
    const given = indexInto(value, name);
    const fallback = field.kind === 'call' && field.name === 'optional' ? field.args[1] : undefined;
    const isLeftOut = given.failed || given.data === null;
    const filled = isLeftOut
      ? inPlaceOf([given], fallback ? evaluate(fallback, scope) : valueOf(null))
      : given;
    return [name, conform(filled, field, scope)];
  });
  return { ...value, data: new Map(fields) };
}
