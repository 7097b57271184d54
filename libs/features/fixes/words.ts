import type { PlanProof } from '#contracts/fix';
import { counted } from '#util/wording';
import { describeCounts } from '#contracts/words';

export function describeProof({ role, before, after, editsTakenOut }: PlanProof): string {
  if (role === 'shares-files') return `reads an edited file, and plans as before (${describeCounts(after)})`;
  const rest =
    editsTakenOut > 0 ? ` (planned with ${counted(editsTakenOut, 'more edit')}, since left out)` : '';
  return `${describeCounts(before)} without the patch; ${describeCounts(after)} with it${rest}`;
}
