import type { Alert } from '#contracts/alert';
import type { Hold } from '#contracts/hold';
import { providerLabel } from '#util/names';
import { listed, utcMinute } from '#util/wording';
import { nameMatcher } from '#util/globs';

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

export function describeHold({ provider, version, workspaces }: Hold): string {
  const what = provider ? `${providerLabel(provider)}${version ? ` ${version}` : ''}` : 'all applies';
  return `${what} in ${workspaces.length > 0 ? listed(workspaces) : 'every workspace'}`;
}

/** A hold worsens when it is due for review. */
export function holdAlert(hold: Hold, transition: Alert['transition'], workspaceIds: string[]): Alert {
  const news = {
    opened: { title: 'On hold', nextStep: `Do not apply until ${hold.owner} releases the hold.` },
    worsened: {
      title: 'Hold due for review',
      nextStep: `${hold.owner}: release the hold, or set a new time. It stays in force until it is released.`,
    },
    resolved: { title: `Hold released by ${hold.releasedBy}`, nextStep: null },
  }[transition];
  return {
    kind: 'hold',
    transition,
    subject: `hold:${hold.id}`,
    groupKey: `hold:${hold.id}`,
    severity: 'high',
    workspaceIds,
    title: `${news.title}: ${describeHold(hold)}`,
    details:
      transition === 'resolved'
        ? [`The reason for the hold was: ${hold.reason}`]
        : [
            `Reason: ${hold.reason}`,
            `Owner: ${hold.owner}. Due for review at ${utcMinute(hold.reconveneAt)}.`,
          ],
    nextStep: news.nextStep,
    path: '/providers/holds',
  };
}
