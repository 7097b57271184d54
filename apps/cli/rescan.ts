import { sweep } from '#jobs/sweep';
import { verifyRecoveries } from '#jobs/versions/verify-recoveries';
import { retryFailedRecoveries } from '#store/recoveries';
import { printable } from './render-result.ts';
import type { FleetContext } from './with-fleet.ts';

/** Scans today's code and checks recoveries. Returns the scans that failed, which it has told the user of. */
export async function rescan(context: FleetContext): Promise<string[]> {
  const results = await sweep(context, { databaseUrl: context.databaseUrl, full: false, onResult: () => {} });
  const unknown = results
    .filter(({ status }) => status === 'unknown')
    .map(({ name, message }) => `${name}: ${message}`);
  for (const problem of unknown) console.error(`driftline: ${printable(problem)}`);
  await retryFailedRecoveries(context.db, [...context.workspaces.keys()]);
  await verifyRecoveries(context);
  return unknown;
}
