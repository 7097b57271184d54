import { isPlainObject } from 'es-toolkit';
import { parsePath } from '#formats/attribute-path';
import type { Expression } from '#formats/hcl/syntax';
import { childOf, isObject, valueAt, type Json, type Path } from '#formats/json';
import { indexed, type Context } from '../context.ts';
import { isEmpty, same } from '../diff/compare.ts';
import { sourceOf } from '../source.ts';
import type { Subject } from '../subject.ts';

/** A variable and nothing else, also as JSON syntax writes it. */
const VARIABLE = /^(?:"\$\{)?var\.([\w-]+)(?:\}")?$/;
const GIVES_TEXT = ['jsonencode', 'yamlencode', 'file', 'templatefile', 'format', 'filebase64sha256'];
const POLICY_DOCUMENT = /^data\.[\w-]+\.[\w-]+\.json$/;

/** An argument's value, where it is a constant or a variable that leads to one. */
function valueOf(context: Context, module: string, source: string, expression: Json): Json | undefined {
  if (isObject(expression) && 'constant_value' in expression) return expression.constant_value ?? null;
  if (source === 'null') return null;
  const name = VARIABLE.exec(source)?.[1];
  if (name === undefined) return undefined;
  if (module === '') return childOf(context.plan.variables, name);
  const called = context.plan.modules.get(module);
  const fallback = valueAt(called?.variables ?? null, [name, 'default']);
  const input = childOf(called?.inputs ?? null, name);
  if (input === null) return fallback;
  const calls = module.split('.').filter((_, index) => index % 2 === 1);
  const own = calls.pop();
  const call = context.input.code?.modules.get(calls.join('.'))?.calls.find((one) => one.name === own);
  const caller = calls.map((one) => `module.${one}`).join('.');
  const passed = valueOf(context, caller, call?.attributes.get(name)?.source.trim() ?? '', input);
  // A variable that is not nullable takes its default in place of null, and the plan does not say which is.
  return passed === null && fallback !== null ? undefined : passed;
}

function valueAsWritten(context: Context, { address, block }: Subject, path: Path): Json | undefined {
  const attributes = sourceOf(context, address)?.attributes;
  const [attribute = '', ...rest] = path;
  const source = attributes?.get(String(attribute))?.source.trim();
  const expression = childOf(block?.expressions ?? null, attribute);
  if (source === undefined && expression === null) return attributes ? null : undefined;
  const whole = valueOf(context, block?.module ?? '', source ?? '', expression);
  if (whole !== undefined) return valueAt(whole, rest);
  // A plan shows the arguments of blocks that are written out, and nothing of dynamic ones.
  const body = rest.length > 0 && source === '' ? valueAt(expression, rest.slice(0, -1)) : null;
  if (!isObject(body) || 'references' in body) return undefined;
  const argument = valueAt(expression, rest);
  return argument === null ? null : valueOf(context, '', '', argument);
}

/** What the engine does not know yet is no JSON. */
function isKnown(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return (Array.isArray(value) || isPlainObject(value)) && Object.values(value).every(isKnown);
}

const givenTo = indexed(() => new Map<string, Json[]>());

/** What the engine made of the code. Nothing tells which arguments are an object's if it ignores them all. */
function valueAsGiven(context: Context, { address, type, actual }: Subject, path: Path): Json | undefined {
  const id = childOf(actual, 'id');
  const ignores = sourceOf(context, address)?.lifecycle.ignoreChanges;
  if (id === null || !ignores || ignores.includes('all')) return undefined;
  const ignored = ignores.map((entry) => String(parsePath(entry)[0]));
  const all = givenTo(context).get(address) ?? context.input.givenArguments?.(type, id, ignored) ?? [];
  givenTo(context).set(address, all);
  // The engine also validates each block once before it knows any value.
  const [first, ...others] = all.map((one) => valueAt(one, path.slice(0, 1))).filter(isKnown);
  return first !== undefined && others.every((one) => same(one, first))
    ? valueAt(first, path.slice(1))
    : undefined;
}

/** The value that the code gives at a path: null if it gives none, undefined where that is not known. */
export function valueInCode(context: Context, subject: Subject, path: Path): Json | undefined {
  const written = valueAsWritten(context, subject, path);
  return written === undefined ? valueAsGiven(context, subject, path) : written;
}

function isNeverEmpty(expression: Expression | undefined): boolean {
  switch (expression?.kind) {
    case 'template':
      return expression.parts.some(isNeverEmpty);
    case 'literal':
      return expression.value !== null && expression.value !== '';
    case 'list':
      return expression.items.length > 0;
    case 'object':
      return expression.entries.length > 0;
    case 'call':
      return GIVES_TEXT.includes(expression.name);
    default:
      return false;
  }
}

const neverEmptySources = indexed(() => new Map<string, boolean>());

/** Whether an argument that the code has gives a value. Providers take null, and most an empty one, as not written at all. */
export function givesValue(context: Context, subject: Subject, attribute: string): boolean | null {
  const value = valueInCode(context, subject, [attribute]);
  if (value !== undefined) return value !== '' && !isEmpty(value);
  const source = sourceOf(context, subject.address)?.attributes.get(attribute)?.source.trim();
  if (!source) return null;
  const known = neverEmptySources(context);
  const gives =
    known.get(source) ?? (POLICY_DOCUMENT.test(source) || isNeverEmpty(context.input.code?.parse(source)));
  known.set(source, gives);
  return gives || null;
}
