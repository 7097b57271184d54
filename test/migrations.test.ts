import { execa } from 'execa';
import { expect, test } from 'vitest';

test('the migrations make the schema that Prisma is given', async () => {
  const { all } = await execa('tsx', ['scripts/write-migration.ts'], {
    preferLocal: true,
    all: true,
    reject: false,
  });
  expect(all).toBe('The migrations match the schema.');
});
