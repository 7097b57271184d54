import type { Canary } from '#contracts/canary';
import type { Shift } from '#contracts/shift';
import { someOf } from '../../text/format.ts';

export function triedVersionOf(shift: Shift, { provider, version }: Canary): boolean {
  return shift.provider === provider && shift.to === version;
}

/** Names the workspaces that the canary found harmed and that have not taken the version since. Empty for none. */
export function yetToBeHit(shift: Shift, { affected, counts }: Canary): string {
  const names = affected.filter((name) => !shift.affected.includes(name) && !shift.unaffected.includes(name));
  return names.length > 0 ? someOf(names, counts.affected - (affected.length - names.length)) : '';
}
