import { groupBy } from '#util/collections';
import type { Alert } from '#contracts/alert';
import type { CanaryStatus } from '#contracts/canary';
import type { Pin } from '#contracts/pin';
import { newestSatisfying } from '#formats/hcl/version-constraint';
import { providerLabel } from '#util/names';
import { compareVersions } from '../versions/order.ts';
import type { Use } from '../versions/spans.ts';
import { counted } from '#util/wording';
import { nameMatcher } from '#util/globs';
import { canaryStatus } from '../canaries/summary.ts';

/** A canary, counted over one pin's workspaces. */
export interface Retest {
  canaryId: string;
  version: string;
  planned: number;
  failed: number;
  /** Queued, and not run yet. */
  waiting: number;
  harmed: number;
}

const majorOf = (version: string): number => Number.parseInt(version);

export const NOT_RETESTED = 'No newer release has been tried yet.';

/** For a workspace that a pin keeps back: the newest release of each major version, since the fix may be in any. */
export function retestVersions(pins: Pin[], workspace: string, use: Use, offered: string[]): string[] {
  const pinned = pins.some(
    (pin) =>
      pin.provider === use.name && pin.version === use.version && nameMatcher(pin.workspaces)(workspace),
  );
  return pinned
    ? [...groupBy(offered, majorOf).values()].flatMap((line) => newestSatisfying(line, '') ?? [])
    : [];
}

/** A pin can go once a release changes none of its workspaces' plans, and is newer than one that did. */
export function judgePin(
  pin: Pin,
  retests: Retest[],
  workspaces: number,
): Pick<Pin, 'status' | 'summary' | 'retests'> {
  if (workspaces === 0) {
    return {
      status: pin.status,
      summary: `None of its workspaces is on ${pin.version}.`,
      retests: pin.retests,
    };
  }
  const judged = retests
    .filter(({ version }) => compareVersions(version, pin.version) > 0)
    .toSorted((a, b) => compareVersions(b.version, a.version))
    .map((retest) => {
      // A workspace that it was never tried in leaves the same doubt as one where it failed.
      const failed = workspaces - retest.planned - retest.waiting;
      return {
        ...retest,
        status: canaryStatus({ harmful: retest.harmed > 0, waiting: retest.waiting, failed }),
      };
    });
  const list = judged.map(({ canaryId, version, status }) => ({ canaryId, version, status }));
  const newestOfMajors = [...groupBy(judged, ({ version }) => majorOf(version)).values()].map(([one]) => one);
  const firstDoubt = judged.findLast(({ status }) => status !== 'harmless')?.version ?? pin.version;
  const cleared = newestOfMajors.findLast(
    (one) => one?.status === 'harmless' && compareVersions(one.version, firstDoubt) > 0,
  );
  const latest = cleared ?? judged.find(({ status }) => status !== 'harmless');
  if (!latest) return { status: 'needed', summary: NOT_RETESTED, retests: list };
  const all = counted(workspaces, 'workspace');
  const verdicts: Record<CanaryStatus, string> = {
    harmless: `changes no plan in its ${all}: the pin can go`,
    harmful: `would still change the plan in ${latest.harmed} of its ${all}`,
    inconclusive:
      latest.failed > 0
        ? `could not be planned in ${latest.failed} of its ${all}`
        : `was tried in only ${latest.planned} of its ${all}`,
    running: `has been tried in ${latest.planned} of its ${all}`,
  };
  return {
    status: latest.status === 'harmless' ? 'can-go' : 'needed',
    summary: `${latest.version} ${verdicts[latest.status]}.`,
    retests: list,
  };
}

/** Why the version that a pin keeps may be a mistake. */
export function pinWarning(
  { provider, version }: Pin,
  { known, harmful }: { known: boolean; harmful: boolean },
): string | null {
  const release = `${providerLabel(provider)} ${version}`;
  if (harmful)
    return `${release} is itself harmful: it changes the plan of a workspace under this pin. A pin names the version to stay on.`;
  return known ? null : `No workspace has used or tried ${release}. Check the version.`;
}

export function pinAlert(pin: Pin, workspaceIds: string[]): Alert {
  return {
    kind: 'canary',
    transition: 'opened',
    subject: `pin:${pin.id}`,
    groupKey: `pin:${pin.id}`,
    severity: 'low',
    workspaceIds,
    title: `The pin of ${providerLabel(pin.provider)} at ${pin.version} is no longer needed`,
    details: [pin.summary, pin.link],
    nextStep: `${pin.owner}: move the constraint and the lock file to that release, then remove the pin.`,
    path: '/providers/pins',
  };
}
