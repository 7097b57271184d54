import type { Hold } from '#contracts/hold';
import { nameMatcher } from './names.ts';

export interface HoldTarget {
  /** Null where it is not known. */
  workspace: string | null;
  /** By source address. A version is null where it is not known. */
  providers: Record<string, string | null>;
}

/** Whether a hold stops an apply. What is not known counts as held. */
export function holdCovers(
  hold: Pick<Hold, 'provider' | 'version' | 'workspaces'>,
  { workspace, providers }: HoldTarget,
): boolean {
  if (workspace !== null && !nameMatcher(hold.workspaces)(workspace)) return false;
  if (hold.provider === null) return true;
  const version = providers[hold.provider];
  if (version === undefined) return false;
  return hold.version === null || version === null || version === hold.version;
}
