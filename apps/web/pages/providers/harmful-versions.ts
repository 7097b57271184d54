import type { Canary } from '#contracts/canary';
import type { Shift } from '#contracts/shift';
import { useList } from '../../api/queries.ts';

/** The versions of a provider that an open shift or a canary has shown to do harm. */
export function useHarmfulVersions(provider: string): string[] {
  const shifts = useList<Shift>('shifts', { status: 'open' }).data ?? [];
  const canaries = useList<Canary>('providers/canaries', { status: 'harmful' }).data ?? [];
  return [...shifts.map((shift) => ({ ...shift, version: shift.to })), ...canaries]
    .filter((one) => one.provider === provider)
    .map(({ version }) => version);
}
