import { chmodSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Vitest ends its workers without their exit handlers, so one folder holds a run's files and goes with it. */
export default function setup() {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'driftline-run-')));
  chmodSync(folder, 0o755);
  process.env.DRIFTLINE_TEST_FOLDER = folder;
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
