import { valueAt, type Json, type Path } from '#formats/json';
import type { Context } from '../context.ts';
import type { Subject } from '../subject.ts';
import { valueInCode } from './expression.ts';

export interface Intended {
  value: Json;
  from: 'code' | 'default';
}

/** What a new object made from the same code would have at a path; null where that is not known. */
export function intendedValue(subject: Subject, path: Path, context: Context): Intended | null {
  const given = valueInCode(context, subject, path);
  if (given === undefined) return null;
  // The engine converts a text to the switch that the provider asks for.
  const isSwitch = typeof valueAt(subject.actual, path) === 'boolean' && typeof given === 'string';
  if (given !== null) return { value: isSwitch ? given === 'true' : given, from: 'code' };
  const name = path.filter((step) => typeof step === 'string').join('.');
  const value = context.knowledge.defaultsOf(subject.type).get(name);
  return value === undefined ? null : { value, from: 'default' };
}
