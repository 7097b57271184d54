import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'test/support/run-folder.ts',
    projects: [
      {
        oxc: { target: 'node20' },
        test: {
          name: 'unit',
          include: ['{apps,libs}/**/*.test.{ts,tsx}'],
          setupFiles: ['test/support/seed.ts'],
          isolate: false,
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        oxc: { target: 'node20' },
        test: {
          name: 'end-to-end',
          include: ['test/**/*.test.ts'],
          setupFiles: ['test/support/seed.ts'],
          testTimeout: 600_000,
          hookTimeout: 600_000,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
