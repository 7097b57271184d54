import { setFlagsFromString } from 'node:v8';
import type { Result } from '#contracts/result';
import { counted } from '#util/wording';
import { attributeBriefly } from '#features/attribution/jobs';
import { deliverNow } from '#features/alerts/jobs';
import { evaluate } from '#features/system/evaluate.job';
import { sweep } from '#features/scans/sweep.job';
import { recordTrend } from '#features/overview/trend.job';
import { recoveryTask } from '#features/providers/shifts/recovery.task';
import { runDue } from '#features/scheduling/run-task.job';
import { anomaliesFor } from '#features/anomalies/queries';
import { shiftsFor } from '#features/providers/shifts/queries';
import { printJson } from '../output.ts';
import { printable } from '../render-result.ts';
import { renderSweep } from '../render-sweep.ts';
import { narrow, withFleet } from '../with-fleet.ts';

export interface ScanFlags {
  workspace?: string[];
  full: boolean;
  json: boolean;
  verbose: boolean;
}

function exitCode(results: Result[], problems: string[]): number {
  if (problems.length > 0 || results.some(({ status }) => status === 'unknown')) return 1;
  return results.some(({ status }) => status !== 'clean') ? 2 : 0;
}

export async function runScanCommand(path: string, flags: ScanFlags): Promise<void> {
  // A sweep mostly waits, and little of its code runs often enough to repay the optimiser.
  setFlagsFromString('--interrupt-budget=1000000');
  await withFleet(path, async (fleet) => {
    const context = narrow(fleet, flags.workspace);
    const startedAt = new Date().toISOString();
    const { size } = context.workspaces;
    console.error(`Scanning ${counted(size, 'workspace')}.`);
    let done = 0;
    const onResult = ({ name, status, reason, via }: Result): void =>
      console.error(`[${++done}/${size}] ${printable(name)}: ${status} (${reason ?? via})`);
    const workspaces = await sweep(context, { databaseUrl: context.databaseUrl, full: flags.full, onResult });
    await runDue(context, recoveryTask);
    await evaluate(context);
    await recordTrend(context);

    const ids = [...context.workspaces.keys()];
    const found = {
      workspaces,
      shifts: await shiftsFor(context.db, ids),
      anomalies: await anomaliesFor(context.db, ids),
    };
    if (flags.json) printJson({ ...found, problems: context.problems });
    else {
      // An upgrade that needs nothing is news only once.
      const shifts = found.shifts.filter(
        ({ status, firstSeen }) => status === 'open' || firstSeen.at >= startedAt,
      );
      process.stdout.write(renderSweep({ ...found, shifts }, flags.verbose));
    }
    process.exitCode = exitCode(workspaces, context.problems);
    await attributeBriefly(context);
    await deliverNow(context);
  });
}
