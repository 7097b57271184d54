import { decode } from '@msgpack/msgpack';
import { isPlainObject, memoize } from 'es-toolkit';
import type { JsonObject } from '#formats/json';
import { groupBy } from '#util/collections';
import { fieldAt } from './wire.ts';

// Field numbers of a request for PlanResourceChange, and of a value in it.
const [TYPE_NAME, PRIOR_STATE, CONFIG] = [1, 2, 4];
const MSGPACK = 1;

/** The arguments of each object of this type and id, as the engine worked them out. A plan's JSON lacks them. */
export type GivenArguments = (type: string, id: unknown) => JsonObject[];

/** Decodes nothing until it is asked, which few scans do. */
export function givenArguments(requests: Buffer[]): GivenArguments {
  const ofType = memoize((type: string) =>
    groupBy(
      requests.filter((request) => String(fieldAt(request, TYPE_NAME)) === type),
      (request): unknown => objectAt(request, PRIOR_STATE)?.id ?? null,
    ),
  );
  return (type, id) => (ofType(type).get(id) ?? []).map((request) => objectAt(request, CONFIG) ?? {});
}

function objectAt(request: Buffer, field: number): JsonObject | null {
  const packed = fieldAt(request, field, MSGPACK);
  const value = packed && decode(packed);
  return isPlainObject(value) ? (value as JsonObject) : null;
}
