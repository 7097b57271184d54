import {
  fieldOfBlock,
  schemaKey,
  type Field,
  type Schemas,
  type TypeName,
  type WireAttribute,
  type WireBlock,
} from '#formats/schema/schema';
import type { Cache } from '../cache.ts';
import type { RunOptions } from '../process.ts';
import type { Protocol } from './calls.ts';
import type { ProviderPackage } from './provider-process.ts';
import { loadSchema } from './schema-cache.ts';
import { fieldAt, fieldsOf, mapAt, repeated } from './wire.ts';

// Field numbers of the plugin protocol's messages.
const RESOURCES = 2;
const SCHEMA_BLOCK = 2;
const BLOCK = { attributes: 2, blocks: 3 };
const NESTED_BLOCK = { block: 2, nesting: 3 };
const OBJECT = { attributes: 1, nesting: 3 };
const NAME = 1;
const ATTRIBUTE = { type: 2, required: 4, optional: 5, computed: 6, sensitive: 7 };
const ATTRIBUTE_IN = { 5: { nestedType: 0, writeOnly: 10 }, 6: { nestedType: 10, writeOnly: 11 } };
const NESTING = ['invalid', 'single', 'list', 'set', 'map', 'group'];

/** The schemas of some resource types, from the answers that the relay has cached. */
export async function readSchemas(
  cache: Cache,
  providers: ProviderPackage[],
  launch: RunOptions,
  types: TypeName[],
): Promise<Schemas> {
  const wanted = new Set(types.map(schemaKey));
  const schemas = new Map<string, Field>();
  for (const provider of providers.filter(({ source }) => types.some((one) => one.provider === source))) {
    const { protocol, schema } = await loadSchema(cache, provider, launch);
    for (const [type, resource] of mapAt(schema, RESOURCES)) {
      const key = schemaKey({ provider: provider.source, type });
      if (wanted.has(key)) schemas.set(key, fieldOfBlock(blockOfSchema(resource, protocol)));
    }
  }
  return schemas;
}

export function blockOfSchema(schema: Buffer | undefined, protocol: Protocol): WireBlock {
  return blockOf(fieldAt(schema, SCHEMA_BLOCK), protocol);
}

function byName<Value>(messages: Buffer[], read: (message: Buffer) => Value): Record<string, Value> {
  return Object.fromEntries(messages.map((message) => [String(fieldAt(message, NAME)), read(message)]));
}

function nestingOf(message: Buffer, number: number): string | undefined {
  return NESTING[fieldAt(message, number)?.[0] ?? 0];
}

function blockOf(block: Buffer | undefined, protocol: Protocol): WireBlock {
  return {
    attributes: byName(repeated(block, BLOCK.attributes), (one) => attributeOf(one, protocol)),
    block_types: byName(repeated(block, BLOCK.blocks), (one) => ({
      nesting_mode: nestingOf(one, NESTED_BLOCK.nesting),
      block: blockOf(fieldAt(one, NESTED_BLOCK.block), protocol),
    })),
  };
}

function attributeOf(attribute: Buffer, protocol: Protocol): WireAttribute {
  const values = new Map(fieldsOf(attribute).map(({ number, value }) => [number, value]));
  const isSet = (number: number): boolean => values.get(number)?.[0] === 1;
  const [type, object] = [values.get(ATTRIBUTE.type), values.get(ATTRIBUTE_IN[protocol].nestedType)];
  return {
    type: type?.length ? JSON.parse(String(type)) : undefined,
    nested_type: object && {
      nesting_mode: nestingOf(object, OBJECT.nesting),
      attributes: byName(repeated(object, OBJECT.attributes), (one) => attributeOf(one, protocol)),
    },
    required: isSet(ATTRIBUTE.required),
    optional: isSet(ATTRIBUTE.optional),
    computed: isSet(ATTRIBUTE.computed),
    sensitive: isSet(ATTRIBUTE.sensitive),
    write_only: isSet(ATTRIBUTE_IN[protocol].writeOnly),
  };
}
