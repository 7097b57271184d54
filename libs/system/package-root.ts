import { createRequire } from 'node:module';
import path from 'node:path';

const packageRoot = path.dirname(createRequire(import.meta.url).resolve('#manifest'));

/** A file that ships with Driftline, found the same way from source and from the build. */
export function packagePath(...segments: string[]): string {
  return path.join(packageRoot, ...segments);
}
