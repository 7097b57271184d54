import { childOf, textOf, valueAt, type Json, type JsonObject } from '#formats/json';
import { groupBy, unique } from '#util/collections';
import { indexed, type Context } from '../context.ts';
import type { Subject } from '../subject.ts';
import { hooksOf } from '../providers/hooks.ts';
import type { Place } from '../providers/provider-spellings.ts';
import { ownPlace } from '../providers/spellings.ts';

export type { Place };

function only(values: (string | null)[]): string | null {
  const [first = null, second] = unique(values.filter(Boolean));
  return second === undefined ? first : null;
}

/** An argument of a provider block that is a constant, or a variable of the root module. */
function argumentOf({ plan }: Context, key: string, path: (string | number)[]): Json {
  const expression = valueAt(plan.providerConfigs, [key, 'expressions', ...path]);
  const variable = /^var\.([\w-]+)$/.exec(textOf(valueAt(expression, ['references', 0])))?.[1];
  const isRoot = valueAt(plan.providerConfigs, [key, 'module_address']) === null;
  return (
    childOf(expression, 'constant_value') ?? (variable && isRoot ? childOf(plan.variables, variable) : null)
  );
}

function configKeyOf({ block, provider }: Subject): string {
  return block?.providerKey ?? provider.replace(/.*\//, '');
}

/** For objects that do not say: where the others of their provider configuration are. */
const providerPlaces = indexed((context) => {
  const places = new Map<string, Place>();
  for (const [key, subjects] of groupBy(context.subjects, configKeyOf)) {
    const own = subjects.filter(({ managed }) => managed).map(({ stored }) => ownPlace(stored));
    const written = (...path: (string | number)[]): string => textOf(argumentOf(context, key, path));
    const usual = only(own.map((place) => place.account));
    const hooks = hooksOf(subjects[0]?.type ?? '');
    places.set(key, {
      account: hooks.accountOf?.({ subjects, usual, written }, context) ?? usual,
      region:
        only(own.map((place) => place.region)) ??
        /^[a-z]+(?:-[a-z]+)+-?\d$/.exec(written('region'))?.[0] ??
        null,
    });
  }
  return places;
});

export function placeOf(subject: Subject, context: Context): Place {
  const own = ownPlace(subject.stored ?? subject.actual);
  const usual = providerPlaces(context).get(configKeyOf(subject));
  const shown = (text: string | null | undefined): string | null =>
    text && context.masks.prose(text) === text ? text : null;
  return {
    account: shown(own.account ?? usual?.account),
    region: hooksOf(subject.type).isGlobal?.(subject.type) ? null : shown(own.region ?? usual?.region),
  };
}

/** The part of its cloud that an object belongs to. */
export function serviceOf(type: string, values: JsonObject | null): string {
  const [, word = type] = type.split('_');
  return hooksOf(type).serviceOf?.(type, values) ?? word;
}

/** Where a parent's children must be. Anywhere, if its id is unique in the whole cloud. */
export function scopeOf({ type }: Subject, place: Place): Place {
  return hooksOf(type).hasUniqueIds?.(type) ? { account: null, region: null } : place;
}

/** Whether two places can be the same one. What is not known does not tell them apart. */
export function mayBeSamePlace(left: Partial<Place>, right: Partial<Place>): boolean {
  const agree = (key: keyof Place): boolean => !left[key] || !right[key] || left[key] === right[key];
  return agree('account') && agree('region');
}
