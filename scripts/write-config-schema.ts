import { writeFileSync } from 'node:fs';
import { configJsonSchema } from '#config/json-schema';
import { packagePath } from '#system/package-root';

writeFileSync(packagePath('driftline.schema.json'), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
