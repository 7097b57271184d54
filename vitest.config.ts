import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const LONGEST = /(\.scenario|browser\/demo|differential|sandbox)\.test/;

function leftOut(): string[] {
  if (process.env.LONG_TESTS) return [];
  return ['**/*.long.test.ts', ...(process.env.SCENARIO_TESTS ? [] : ['**/*.scenario.test.ts'])];
}

/** Started last, one of these would run on alone for minutes. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!LONGEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    globalSetup: 'test/support/run-folder.ts',
    // End-to-end tests spend much of their time waiting for a daemon's timers.
    maxWorkers: Math.min(availableParallelism() + 2, 8),
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        oxc: { target: 'node20' },
        test: {
          name: 'unit',
          include: ['{apps,libs}/**/*.test.{ts,tsx}'],
          setupFiles: ['test/support/seed.ts'],
          isolate: false,
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
      {
        oxc: { target: 'node20' },
        test: {
          name: 'end-to-end',
          include: ['test/**/*.test.ts'],
          exclude: leftOut(),
          setupFiles: ['test/support/seed.ts'],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
