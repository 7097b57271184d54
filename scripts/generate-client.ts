import { execa } from 'execa';

// Prisma downloads its schema engine unless this names an existing file. `generate` never runs it.
await execa('prisma', ['generate', '--schema', 'prisma/schema', '--no-hints'], {
  env: { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' },
  preferLocal: true,
});
