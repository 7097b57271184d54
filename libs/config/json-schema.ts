import { z } from 'zod';
import { Config } from './schema.ts';

/** What editors check driftline.yaml against. */
export function configJsonSchema(): object {
  return {
    ...z.toJSONSchema(Config, { io: 'input', target: 'draft-7' }),
    title: 'Driftline configuration',
    patternProperties: { '^x-': { description: 'Room for YAML anchors' } },
  };
}
