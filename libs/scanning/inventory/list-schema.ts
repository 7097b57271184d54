import { mapValues } from 'es-toolkit';
import { blockOfSchema } from '#engine/relay/read-schemas';
import type { ProviderSchema } from '#engine/relay/schema-cache';
import { fieldAt, mapAt } from '#engine/relay/wire';
import type { Values } from '#features/inventory/objects';
import type { WireBlock } from '#formats/schema/schema';

// Field numbers of the plugin protocol. Versions 5 and 6 agree on all of them.
const RESPONSE = { provider: 1, resources: 2, lists: 9, identities: 1 };

export interface ListType {
  config: WireBlock;
  hasIdentity: boolean;
  resource(): WireBlock;
}

export interface ListSchema {
  provider: WireBlock;
  lists: Map<string, ListType>;
}

/** The little of a provider's schema that listing needs. The rest is never decoded. */
export function listSchemaOf({ protocol, schema, identities }: ProviderSchema): ListSchema {
  const resources = mapAt(schema, RESPONSE.resources);
  const identityOf = mapAt(identities, RESPONSE.identities);
  const lists = [...mapAt(schema, RESPONSE.lists)].map(([type, list]): [string, ListType] => [
    type,
    {
      config: blockOfSchema(list, protocol),
      hasIdentity: identityOf.has(type),
      resource: () => blockOfSchema(resources.get(type), protocol),
    },
  ]);
  return {
    provider: blockOfSchema(fieldAt(schema, RESPONSE.provider), protocol),
    lists: new Map(lists.toSorted(([a], [b]) => (a < b ? -1 : 1))),
  };
}

/** HCL converts between text, numbers and booleans, and a provider does not. */
function converted(type: unknown, value: unknown): unknown {
  if (type === 'bool' && typeof value === 'string') return value === 'true';
  if (type === 'string' && (typeof value === 'number' || typeof value === 'boolean')) return String(value);
  return value ?? null;
}

/** Exactly the attributes and blocks of the schema, as a provider demands. Others are dropped. */
export function shaped({ attributes = {}, block_types = {} }: WireBlock, values: Values): Values {
  const nested = mapValues(block_types, ({ nesting_mode: nesting, block = {} }, name) => {
    const given = [values[name] ?? []].flat().map((one) => shaped(block, one as Values));
    if (nesting === 'single') return given[0] ?? null;
    if (nesting === 'group') return given[0] ?? shaped(block, {});
    return nesting === 'map' ? {} : given;
  });
  return { ...mapValues(attributes, ({ type }, name) => converted(type, values[name])), ...nested };
}
