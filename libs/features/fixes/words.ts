import type { PlanCounts, PlanProof } from '#contracts/fix';
import { counted } from '#util/wording';

/** "1 to import, 2 to change", or "no changes". */
export function describeCounts(counts: PlanCounts): string {
  const parts = Object.entries(counts).flatMap(([verb, count]) => (count > 0 ? `${count} to ${verb}` : []));
  return parts.join(', ') || 'no changes';
}

export function describeProof({ role, before, after, editsTakenOut }: PlanProof): string {
  if (role === 'shares-files') return `reads an edited file, and plans as before (${describeCounts(after)})`;
  const rest =
    editsTakenOut > 0 ? ` (planned with ${counted(editsTakenOut, 'more edit')}, since left out)` : '';
  return `${describeCounts(before)} without the patch; ${describeCounts(after)} with it${rest}`;
}
