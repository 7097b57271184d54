import path from 'node:path';
import envPaths from 'env-paths';

export function dataFolder(): string {
  return path.resolve(process.env.DRIFTLINE_DATA_DIR || envPaths('driftline', { suffix: '' }).data);
}

/** Keys live apart from the data they protect, so that a copy of the data folder opens nothing. */
export function keyFolder(): string {
  return path.resolve(process.env.DRIFTLINE_KEY_DIR || envPaths('driftline', { suffix: '' }).config);
}
