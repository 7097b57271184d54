import type { Anomaly } from '#contracts/anomaly';
import type { Canary } from '#contracts/canary';
import type { ChannelHealth } from '#contracts/delivery';
import type { Severity } from '#contracts/finding';
import type { Hold } from '#contracts/hold';
import type { WorkspaceLock } from '#contracts/lock';
import type { CauseGroup, Overview, UnknownGroup } from '#contracts/overview';
import type { Shift } from '#contracts/shift';
import type { FindingSummary } from '#contracts/stored-finding';
import { withQuery } from '../../api/client.ts';
import { count, someOf, words } from '../../text/format.ts';
import { CAUSES, holdScope } from '../../text/vocabulary.ts';
import { SEVERITIES } from '../../ui/looks.ts';
import { isSnoozed } from '../../ui/triage-tags.tsx';

/** One thing that needs a person. */
export interface Concern {
  kind: string;
  severity: Severity;
  title: string;
  why: string;
  to: string;
  since?: string | null;
  findings?: FindingSummary[];
}

export interface Signals {
  overview: Overview;
  shifts: Shift[];
  canaries: Canary[];
  holds: Hold[];
  staleLocks: WorkspaceLock[];
  anomalies: Anomaly[];
  problems: string[];
  channels: ChannelHealth[];
}

function ofCause({ cause, severity, findings, workspaces, worst }: CauseGroup): Concern {
  return {
    kind: cause === 'config-change' ? 'Pending' : 'Drift',
    severity,
    title: `${CAUSES[cause].label}: ${count(findings, 'resource')} in ${count(workspaces, 'workspace')}`,
    why: CAUSES[cause].meaning,
    to: findings === 1 ? `/findings/${worst[0]?.id}` : withQuery('/findings', { cause }),
    findings: worst,
  };
}

function ofUnknown({ reason, workspaces, example }: UnknownGroup): Concern {
  const waiting = reason === 'never-scanned';
  const subject = workspaces === 1 ? example.name : count(workspaces, 'workspace');
  return {
    kind: 'Unknown',
    severity: waiting ? 'info' : 'medium',
    title: `${words(reason)}: ${subject}`,
    why: example.message ?? 'Results appear here as the first scans finish.',
    to:
      workspaces === 1
        ? `/workspaces/${example.id}`
        : withQuery('/workspaces', { status: 'unknown', reason }),
  };
}

function ofShift({ id, title, impact, affected, counts, firstSeen }: Shift): Concern {
  const attributes = someOf(impact.signatures.map(({ type, attribute }) => `${type}.${attribute}`));
  const why = `${words(impact.confidence)}: the new version treats ${attributes} differently in ${someOf(affected, counts.affected)}.`;
  return {
    kind: 'Provider shift',
    severity: impact.severity,
    title,
    why,
    to: `/shifts/${id}`,
    since: firstSeen.at,
  };
}

function ofCanary({ id, title, impact, affected, counts, createdAt }: Canary): Concern {
  const why = `Tried on a scratch copy of ${someOf(affected, counts.affected)}. Do not take this version.`;
  return {
    kind: 'Canary',
    severity: impact.severity,
    title,
    why,
    to: `/providers/canaries/${id}`,
    since: createdAt,
  };
}

function ofHold(hold: Hold): Concern {
  return {
    kind: 'Hold',
    severity: hold.overdue ? 'high' : 'low',
    title: `Applies are on hold: ${holdScope(hold)}`,
    why: `${hold.overdue ? 'Past its time to reconvene. ' : ''}Owned by ${hold.owner}. ${hold.reason}`,
    to: '/providers?tab=holds',
    since: hold.createdAt,
  };
}

function ofLocks(locks: WorkspaceLock[]): Concern[] {
  const [first] = locks;
  if (!first) return [];
  const one = locks.length === 1;
  return [
    {
      kind: 'Lock',
      severity: 'high',
      title: one ? `Stale lock on ${first.workspace}` : 'Stale locks on several workspaces',
      why: one
        ? `Held by ${first.who ?? 'an unknown holder'}. A forgotten lock keeps other applies out.`
        : `A forgotten lock keeps other applies out: ${someOf(locks.map(({ workspace }) => workspace))}.`,
      to: one ? `/locks/${first.episodeId}` : '/locks?state=stale',
      since: first.since,
    },
  ];
}

function ofAnomalies(anomalies: Anomaly[], now: number): Concern[] {
  const awake = anomalies.filter((anomaly) => !isSnoozed(anomaly, now));
  return [...new Set(awake.map(({ kind }) => kind))].flatMap((kind) => {
    const [worst, ...others] = awake.filter((anomaly) => anomaly.kind === kind).toSorted(bySeverity);
    if (!worst) return [];
    const { id, severity, title, nextStep, firstSeenAt } = worst;
    const alone = others.length === 0;
    const to = alone ? `/anomalies/${id}` : withQuery('/anomalies', { kind });
    return {
      kind: 'Anomaly',
      severity,
      title: alone ? title : `${title}, and more like it`,
      why: nextStep,
      to,
      since: firstSeenAt,
    };
  });
}

function ofSystem({ problems, channels }: Signals): Concern[] {
  const system = { kind: 'System', severity: 'high' } as const;
  const broken = channels.filter(({ error, failed }) => error !== null || failed > 0);
  return [
    ...problems.slice(0, 1).map((why) => ({
      ...system,
      title: `The configuration has ${count(problems.length, 'problem')}`,
      why,
      to: '/system',
    })),
    ...broken.map(({ name, error, failed }) => ({
      ...system,
      title: `Alerts are not reaching ${name}`,
      why: error ?? `${count(failed, 'message')} failed.`,
      to: withQuery('/system', { tab: 'deliveries', channel: name }),
    })),
  ];
}

function bySeverity(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** Whether another line already tells of these findings: their roots', or their shift's. */
function toldElsewhere(group: CauseGroup, { overview, shifts }: Signals): boolean {
  if (group.cause === 'provider-change')
    return group.findings <= shifts.reduce((sum, { impact }) => sum + impact.roots, 0);
  return (
    group.cause === 'cascade' &&
    overview.causes.some((other) => other !== group && bySeverity(other, group) <= 0)
  );
}

/** Everything that needs a person, the worst first and each cause once. */
export function rankConcerns(signals: Signals, now: number): Concern[] {
  const { overview, shifts, canaries } = signals;
  // A group with no worst finding is all snoozed.
  const causes = overview.causes.filter((group) => group.worst.length > 0 && !toldElsewhere(group, signals));
  const warnings = canaries.filter(
    ({ provider, version }) => !shifts.some((shift) => shift.provider === provider && shift.to === version),
  );
  return [
    ...shifts.map(ofShift),
    ...causes.map(ofCause),
    ...ofSystem(signals),
    ...ofLocks(signals.staleLocks),
    ...warnings.map(ofCanary),
    ...overview.unknown.map(ofUnknown),
    ...ofAnomalies(signals.anomalies, now),
    ...signals.holds.map(ofHold),
  ].toSorted(bySeverity);
}
