import type { StandardSchemaConverter } from '@nestjs/swagger';
import { z } from 'zod';
import * as access from '#contracts/access';
import * as anomaly from '#contracts/anomaly';
import * as attribution from '#contracts/attribution';
import * as canary from '#contracts/canary';
import * as delivery from '#contracts/delivery';
import * as finding from '#contracts/finding';
import * as hold from '#contracts/hold';
import * as impact from '#contracts/impact';
import * as lock from '#contracts/lock';
import * as overview from '#contracts/overview';
import * as pin from '#contracts/pin';
import * as provider from '#contracts/provider';
import * as report from '#contracts/report';
import * as result from '#contracts/result';
import * as rule from '#contracts/rule';
import * as scan from '#contracts/scan';
import * as shift from '#contracts/shift';
import * as state from '#contracts/state';
import * as storedFinding from '#contracts/stored-finding';
import * as system from '#contracts/system';
import * as triage from '#contracts/triage';
import * as workspace from '#contracts/workspace';

const CONTRACTS = [
  access,
  anomaly,
  attribution,
  canary,
  delivery,
  finding,
  hold,
  impact,
  lock,
  overview,
  pin,
  provider,
  report,
  result,
  rule,
  scan,
  shift,
  state,
  storedFinding,
  system,
  triage,
  workspace,
];

/** Gives each shape its name in the code, so that a generated client has one `Finding` and not one for each route. */
export function nameShapes(): void {
  for (const [id, shape] of CONTRACTS.flatMap((contract) => Object.entries<unknown>(contract))) {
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
