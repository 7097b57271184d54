import { mkdirSync } from 'node:fs';
import path from 'node:path';
import pRetry from 'p-retry';
import { lock } from 'proper-lockfile';

/** Runs `work` while no other process or task works on `target`. A killed holder's lock lapses. */
export async function exclusively<Value>(
  target: string,
  signal: AbortSignal,
  work: () => Promise<Value>,
): Promise<Value> {
  mkdirSync(path.dirname(target), { recursive: true, mode: 0o700 });
  // Results are published by renaming, so a lock lost to a stall costs only work done twice.
  const release = await pRetry(() => lock(target, { realpath: false, stale: 15_000, onCompromised() {} }), {
    retries: Infinity,
    minTimeout: 20,
    maxTimeout: 250,
    signal,
    shouldRetry: ({ error }) => (error as NodeJS.ErrnoException).code === 'ELOCKED',
  });
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
