import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { packagePath } from '#system/package-root';
import { configJsonSchema } from './json-schema.ts';

it('publishes the schema that the loader uses', () => {
  const published = JSON.parse(readFileSync(packagePath('driftline.schema.json'), 'utf8'));
  expect(published, 'Run `npm run schema`').toEqual(configJsonSchema());
});
