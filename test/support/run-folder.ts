import { appendFileSync, chmodSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { openStore } from '#db/open';
import { addPrivateProgramsToPath } from '#system/private-programs';

/** What `dataFolder` copies, so that no test waits for `initdb`, the migrations or the disk. */
async function makeCluster(dataDir: string) {
  await (await openStore(dataDir, ''))[Symbol.asyncDispose]();
  appendFileSync(path.join(dataDir, 'postgres', 'postgresql.conf'), 'fsync = off\nshared_buffers = 16MB\n');
}

/** Vitest ends its workers without their exit handlers, so one folder holds a run's files and goes with it. */
export default async function setup() {
  addPrivateProgramsToPath();
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'driftline-run-')));
  chmodSync(folder, 0o755);
  process.env.DRIFTLINE_TEST_FOLDER = folder;
  await makeCluster(path.join(folder, 'ready'));
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
