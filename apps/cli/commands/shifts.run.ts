import type { ShiftMember } from '#contracts/shift';
import { describeShift } from '#fleet/shifts/alerts';
import { verifyRecoveries } from '#jobs/versions/verify-recoveries';
import { queueRecoveries } from '#store/moves';
import { shiftReport, type ShiftReport } from '#store/shift-members';
import { shiftPatch, shiftReproduction, shiftsFor } from '#store/shift-queries';
import { withDatabase } from '../operator.ts';
import { printJson } from '../output.ts';
import { exposureLines, printPatch, printReproduction } from '../print-response.ts';
import { section } from '../render-sweep.ts';
import type { ResponseFlags } from '../fleet-options.ts';
import { withFleet } from '../with-fleet.ts';

export interface ShiftsFlags extends ResponseFlags {
  verify: boolean;
}

function describeMember({ workspace, standing, why, recovery }: ShiftMember): string[] {
  const checks =
    recovery?.checks.map(({ passed, detail }) => `  ${passed ? 'ok    ' : 'FAILED'} ${detail}`) ?? [];
  const pending =
    recovery?.status === 'pending' ? ['  Its recovery is not checked yet: use --verify.'] : checks;
  return [`${workspace.name}: ${standing}. ${why}`, ...pending];
}

function render(shift: ShiftReport): string {
  const status = shift.recovery ? `${shift.status}, recovery ${shift.recovery}` : shift.status;
  const open = shift.status === 'open';
  return section(`Shift ${shift.id} (${status}):`, shift.title, [
    ...describeShift(shift),
    ...(shift.notMoved.length > 0 ? [`Yet to move: ${shift.notMoved.length}.`] : []),
    ...(shift.impact.roots > 0 ? shift.members.flatMap(describeMember) : []),
    ...(open ? exposureLines(shift.exposures) : []),
    ...shift.advice,
    ...(open ? [`Next: driftline shifts --patch ${shift.id}, or --reproduction ${shift.id}`] : []),
  ]);
}

export async function runShifts(path: string, flags: ShiftsFlags): Promise<void> {
  const { patch, reproduction } = flags;
  if (patch) return printPatch(await withDatabase((db) => shiftPatch(db, patch)), flags);
  if (reproduction)
    return printReproduction(await withDatabase((db) => shiftReproduction(db, reproduction)), flags);

  return withFleet(path, async (context) => {
    const { db } = context;
    const ids = [...context.workspaces.keys()];
    if (flags.verify) {
      await queueRecoveries(db, { workspaceId: { in: ids }, recovery: 'failed' });
      await verifyRecoveries(context);
    }
    const found = await shiftsFor(db, ids, { left: true });
    const shifts = await Promise.all(found.map((shift) => shiftReport(db, shift, ids)));
    if (flags.json) printJson({ shifts });
    else process.stdout.write(shifts.map(render).join('\n') || 'No scan has seen a provider move.\n');
    const needed = shifts.some(({ status, recovery }) => status === 'open' || recovery === 'failed');
    process.exitCode = context.problems.length > 0 ? 1 : Number(needed) * 2;
  });
}
