import { unique } from '#util/collections';
import type { Context } from '../context.ts';
import { originalOf } from '../diff/copies.ts';
import { type Draft, callsForAction, type Judged } from '../causes/cause.ts';

/** A change of a copy counts as one of its original. */
export function attributesOf(judged: Judged[]): string[] {
  return unique(judged.map(({ difference }) => String(originalOf(difference.path)[0])));
}

/** Of the attributes that drifted, those that an update in place takes back, and those that it does not touch. */
export function revertedAndLeft(
  { subject, judged }: Draft,
  { knowledge }: Context,
): { reverted: string[]; left: string[] } {
  const argumentsOf = (some: Judged[]): string[] =>
    unique(attributesOf(some).map((attribute) => knowledge.argumentOf(subject.type, attribute)));
  const reverted = argumentsOf(judged.filter(({ origin }) => origin === 'plan')).toSorted();
  const drifted = judged.filter(
    ({ origin, verdict, difference }) =>
      // A version only counts the other changes.
      origin === 'drift' && callsForAction(verdict) && difference.path.at(-1) !== 'version',
  );
  return {
    reverted,
    left: argumentsOf(drifted)
      .filter((attribute) => !reverted.includes(attribute))
      .toSorted(),
  };
}
