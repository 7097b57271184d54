import type { FixStatus } from '#contracts/fix';
import { ConflictError } from '#util/errors';

export function requireForge({ canOpenPullRequest }: FixStatus): void {
  if (!canOpenPullRequest)
    throw new ConflictError("No entry of forges in driftline.yaml is for this workspace's repository.");
}
