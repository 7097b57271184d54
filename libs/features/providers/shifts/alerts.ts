import type { Alert } from '#contracts/alert';
import { severityRank, type Finding } from '#contracts/finding';
import { providerLabel } from '#util/names';
import { listed, utcMinute } from '#util/wording';
import { describeEffect, describeImpact, impactOf, providerFindings, sizesReached } from './impact.ts';
import { recoveryAlerts } from './recovery.ts';
import type { Member, ShiftSummary } from './summary.ts';

const groupKeyOf = (provider: string, version: string | undefined): string => `shift:${provider}@${version}`;

export function describeShift(shift: ShiftSummary): string[] {
  const { workspace, at, commit } = shift.firstSeen;
  const confidence =
    shift.impact.confidence === 'proven'
      ? 'Proven: the old version plans the same code and state without these changes.'
      : 'Likely: it came with the new version, but no experiment could prove it.';
  return [
    ...describeImpact(shift.impact),
    ...(shift.impact.roots > 0 ? [confidence] : []),
    ...(shift.affected.length > 0 ? [`Affected: ${listed(shift.affected, 10)}.`] : []),
    ...(shift.unaffected.length > 0
      ? [`Also on this version, and not affected: ${listed(shift.unaffected, 10)}.`]
      : []),
    `First seen in ${workspace.name}, ${utcMinute(at)}${commit ? `, commit ${commit.slice(0, 8)}` : ''}.`,
  ];
}

function transitionOf(before: ShiftSummary | null, after: ShiftSummary): Alert['transition'] | null {
  if (after.status !== 'open') {
    // People release their holds on this news, so it waits for the recovery checks.
    const untold = before?.status === 'open' || before?.recovery === 'pending';
    return untold && after.recovery !== 'pending' ? 'resolved' : null;
  }
  if (before?.status !== 'open') return 'opened';
  const worse =
    after.counts.affected > before.counts.affected ||
    severityRank(after.impact.severity) > severityRank(before.impact.severity);
  return worse ? 'worsened' : null;
}

function endingOf({ recovery }: ShiftSummary): string {
  if (recovery === null) return 'has nothing left to act on';
  return `has been rolled back or replaced, ${recovery === 'verified' ? 'and the recovery is verified' : 'but the recovery failed its checks'}`;
}

/** `waysIn` are the lines that say how the version got into the affected workspaces. */
export function shiftAlerts(
  { id, before, after }: { id: string; before: ShiftSummary | null; after: ShiftSummary },
  members: Member[],
  waysIn: string[],
): Alert[] {
  const release = `${providerLabel(after.provider)} ${after.to}`;
  const about = {
    kind: 'shift',
    subject: `shift:${id}`,
    severity: after.impact.severity,
    workspaceIds: members.filter(({ affected }) => affected).map(({ workspace }) => workspace.id),
    path: `/shifts/${id}`,
  } as const;
  const recovery = recoveryAlerts({
    ...about,
    release,
    before: before?.recovery ?? null,
    after: after.recovery,
    workspaces: members.map(({ workspace, recoveryChecks: checks }) => ({ ...workspace, checks })),
  });
  const transition = transitionOf(before, after);
  if (!transition) return recovery;
  const news =
    transition === 'resolved'
      ? { title: `${release} ${endingOf(after)}`, details: [] }
      : {
          title: after.title,
          details: [...describeShift(after), ...waysIn],
          marks: sizesReached(after.impact),
        };
  const nextStep = after.advice.join(' ') || null;
  return [
    { ...about, ...news, transition, groupKey: groupKeyOf(after.provider, after.to), nextStep },
    ...recovery,
  ];
}

interface Stray {
  workspace: { id: string; name: string };
  provider: string;
  version: string | undefined;
  /** The findings to act on, before this scan and after it. */
  before: Finding[];
  after: Finding[];
}

/** For a provider change in a workspace that was never seen to move, such as on its first scan. */
export function strayChangeAlert({ workspace, provider, version, ...scans }: Stray): Alert | null {
  const before = impactOf(providerFindings(scans.before, provider));
  const after = impactOf(providerFindings(scans.after, provider));
  const worse = after.roots > before.roots || severityRank(after.severity) > severityRank(before.severity);
  const resolved = before.roots > 0 && after.roots === 0;
  if (!worse && !resolved) return null;
  const impact = resolved ? before : after;
  const growth = before.roots === 0 ? 'opened' : 'worsened';
  return {
    kind: 'shift',
    transition: resolved ? 'resolved' : growth,
    subject: `provider-change:${workspace.id}:${provider}`,
    groupKey: groupKeyOf(provider, version),
    severity: impact.severity,
    workspaceIds: [workspace.id],
    title: `${providerLabel(provider)}${version && !resolved ? ` ${version}` : ''} would ${describeEffect(impact)} in ${workspace.name}`,
    details: resolved
      ? []
      : [...describeImpact(impact), 'Driftline did not see this workspace move to the version.'],
    nextStep: resolved
      ? null
      : 'Run a canary of the version that it had before, to see whether that plans clean.',
    path: `/workspaces/${workspace.id}`,
  };
}
