import { decode } from '@msgpack/msgpack';
import { isPlainObject, memoize, omit, uniqBy } from 'es-toolkit';
import type { JsonObject } from '#formats/json';
import { groupBy } from '#util/collections';
import { fieldAt } from './wire.ts';

// Field numbers of a request for PlanResourceChange, and of a value in it.
const [TYPE_NAME, PRIOR_STATE, CONFIG] = [1, 2, 4];
const VALIDATED_CONFIG = 2;
const MSGPACK = 1;

/**
 * The arguments of each object of this type and id, as the engine worked them out. A plan's JSON lacks them.
 * With the attributes that its `ignore_changes` names, they are as they were before the engine put the object's own values there.
 */
export type GivenArguments = (type: string, id: unknown, ignored?: string[]) => JsonObject[];

/** Decodes nothing until it is asked, which few scans do. */
export function givenArguments(requests: Buffer[], validations: Buffer[]): GivenArguments {
  const ofType = memoize((type: string) =>
    groupBy(
      requests.filter((request) => String(fieldAt(request, TYPE_NAME)) === type),
      (request): unknown => objectAt(request, PRIOR_STATE)?.id ?? null,
    ),
  );
  // A validation does not name its object, so it is found by the arguments that are not ignored.
  const validated = memoize((key: string) => {
    const [type, ...ignored] = key.split(' ');
    const own = validations.filter((request) => String(fieldAt(request, TYPE_NAME)) === type);
    const distinct = uniqBy(own, (request) => request.toString('latin1'));
    const configs = distinct.map((request): JsonObject => objectAt(request, VALIDATED_CONFIG) ?? {});
    return groupBy(configs, (config) => textWithout(config, ignored));
  });
  return (type, id, ignored = []) => {
    const given = (ofType(type).get(id) ?? []).map((request) => objectAt(request, CONFIG) ?? {});
    if (ignored.length === 0) return given;
    return given.flatMap(
      (config) => validated([type, ...ignored].join(' ')).get(textWithout(config, ignored)) ?? [],
    );
  };
}

function textWithout(config: JsonObject, names: string[]): string {
  return JSON.stringify(omit(config, names));
}

function objectAt(request: Buffer, field: number): JsonObject | null {
  const packed = fieldAt(request, field, MSGPACK);
  const value = packed && decode(packed);
  return isPlainObject(value) ? (value as JsonObject) : null;
}
