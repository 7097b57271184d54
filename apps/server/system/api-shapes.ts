import type { StandardSchemaConverter } from '@nestjs/swagger';
import { z } from 'zod';
import * as contracts from '#contracts/api';

/** Gives each shape its name in the code, so that a generated client has one `Finding` and not one for each route. */
export function nameShapes(): void {
  for (const [id, shape] of Object.entries<unknown>(contracts)) {
    // A query stays unnamed, to be spread into parameters.
    if ((shape instanceof z.ZodObject && !id.endsWith('Query')) || shape instanceof z.ZodEnum)
      z.globalRegistry.add(shape, { ...shape.meta(), id });
  }
}

export const describeShape = ((shape, { schemaType }) => {
  if (!(shape instanceof z.ZodType)) return undefined;
  const { definitions, ...schema } = z.toJSONSchema(shape, {
    target: 'openapi-3.0',
    io: schemaType,
    override: ({ jsonSchema }) => {
      // A later release may add fields to an answer, and a client must not refuse them.
      if (schemaType === 'output' && jsonSchema.additionalProperties === false)
        delete jsonSchema.additionalProperties;
      if (jsonSchema.format) delete jsonSchema.pattern;
    },
  });
  return { schema, components: definitions as Record<string, object> | undefined };
}) satisfies StandardSchemaConverter;
