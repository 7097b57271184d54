import { sumBy } from 'es-toolkit';
import type { Canary } from '#contracts/canary';
import type { ChannelHealth } from '#contracts/delivery';
import type { EventSourceStatus } from '#contracts/events';
import type { Severity } from '#contracts/finding';
import type { Hold } from '#contracts/hold';
import type { WorkspaceLock } from '#contracts/lock';
import type { AnomalyGroup, CauseGroup, Overview, UnknownGroup } from '#contracts/overview';
import type { Shift } from '#contracts/shift';
import type { FindingSummary } from '#contracts/stored-finding';
import type { SystemStatus } from '#contracts/system';
import { withQuery } from '../../api/client.ts';
import { count, number, providerName, someOf, words } from '../../text/format.ts';
import { CAUSES, reasonInWords } from '#contracts/words';
import { holdScope } from '../../text/vocabulary.ts';
import { SEVERITIES } from '../../ui/looks.ts';
import { triedVersionOf, yetToBeHit } from '../providers/yet-to-be-hit.ts';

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
  /** Those whose recovery checks failed. */
  unrecovered: Shift[];
  canaries: Canary[];
  holds: Hold[];
  staleLocks: WorkspaceLock[];
  /** Missing where it could not be read. */
  system?: SystemStatus;
  channels: ChannelHealth[];
  eventSources: EventSourceStatus[];
}

function ofCause({ cause, severity, findings, workspaces, worst }: CauseGroup): Concern {
  return {
    kind: cause === 'config-change' ? 'Pending' : 'Drift',
    severity,
    title: `${CAUSES[cause].label}: ${count(findings, 'finding')} in ${count(workspaces, 'workspace')}`,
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
    title: `${words(reasonInWords(reason))}: ${subject}`,
    why: example.message ?? 'Results appear here as the first scans finish.',
    to:
      workspaces === 1
        ? `/workspaces/${example.id}`
        : withQuery('/workspaces', { status: 'unknown', reason }),
  };
}

function ofShift(shift: Shift, canaries: Canary[]): Concern {
  const { id, title, impact, affected, counts, firstSeen } = shift;
  const canary = canaries.find((one) => triedVersionOf(shift, one));
  const next = canary && yetToBeHit(shift, canary);
  const attributes = someOf(impact.signatures.map(({ type, attribute }) => `${type}.${attribute}`));
  const why = `${words(impact.confidence)}: the new version treats ${attributes} differently in ${someOf(affected, counts.affected)}.`;
  return {
    kind: 'Provider shift',
    severity: impact.severity,
    title,
    why: next ? `${why} A canary shows that it would also hit ${next}.` : why,
    to: `/shifts/${id}`,
    since: firstSeen.at,
  };
}

/** Driftline checks a recovery again for this long. */
const RECOVERY_MS = 7 * 86_400_000;

function ofFailedRecovery({ id, provider, to, resolvedAt }: Shift): Concern[] {
  if (!resolvedAt || Date.now() - Date.parse(resolvedAt) > RECOVERY_MS) return [];
  return [
    {
      kind: 'Provider shift',
      severity: 'high',
      title: `The recovery from ${providerName(provider)} ${to} failed its checks`,
      why: 'The version is out, but a workspace is not as it was before. See which check failed before anyone applies.',
      to: `/shifts/${id}`,
      since: resolvedAt,
    },
  ];
}

function ofCanary({ id, title, impact, affected, counts, createdAt }: Canary): Concern {
  const why = `Do not take this version. It was tried on a scratch copy of ${someOf(affected, counts.affected)}.`;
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
    why: `${hold.overdue ? 'It is due for review. ' : ''}Owned by ${hold.owner}. ${hold.reason}`,
    to: '/providers?tab=holds',
    since: hold.createdAt,
  };
}

function ofLocks(locks: WorkspaceLock[], total: number): Concern[] {
  const [first] = locks;
  if (!first) return [];
  const one = locks.length === 1;
  const names = locks.map(({ workspace }) => workspace);
  return [
    {
      kind: 'Lock',
      severity: SEVERITIES.find((worst) => locks.some(({ severity }) => severity === worst)) ?? 'medium',
      title: one ? `Stale lock on ${first.workspace}` : `Stale locks on ${count(total, 'workspace')}`,
      why: one
        ? `Held by ${first.who ?? 'an unknown holder'}. It may keep other applies out.`
        : `They may keep applies out of ${someOf(names, total)}.`,
      to: one ? `/locks/${first.episodeId}` : '/locks?state=stale',
      since: one ? first.since : null,
    },
  ];
}

function ofAnomalies({ anomalies, worst }: AnomalyGroup): Concern {
  const { id, kind, severity, title, nextStep, firstSeenAt } = worst;
  const alone = anomalies === 1;
  return {
    kind: 'Anomaly',
    severity,
    title: alone ? title : `${title}, and ${number(anomalies - 1)} more like it`,
    why: nextStep,
    to: alone ? `/anomalies/${id}` : withQuery('/anomalies', { kind }),
    since: firstSeenAt,
  };
}

const NO_WORKER: Concern = {
  kind: 'System',
  severity: 'critical',
  title: 'No worker is running',
  why: 'Nothing is scanned and no alert is sent until one starts, so this page is going out of date.',
  to: '/system',
};

function ofSystem({ system, channels }: Signals): Concern[] {
  const fault = { kind: 'System', severity: 'high' } as const;
  const problems = system?.problems ?? [];
  const broken = channels.filter(({ failing, failed }) => failing || failed > 0);
  return [
    ...problems.slice(0, 1).map((why) => ({
      ...fault,
      title: `The configuration has ${count(problems.length, 'problem')}`,
      why,
      to: '/system',
    })),
    ...broken.map(({ name, failing, error, failed }): Concern => ({
      ...fault,
      ...(failing
        ? { title: `Alerts are not reaching ${name}`, why: error ?? 'Its latest message failed.' }
        : {
            severity: 'low',
            title: `${count(failed, 'message')} did not reach ${name}`,
            why: 'The channel works again. Retry or dismiss what failed.',
          }),
      to: withQuery('/system', { tab: 'deliveries', channel: name, status: ['failed', 'pending'] }),
    })),
  ];
}

function ofEventSources(sources: EventSourceStatus[]): Concern[] {
  const failing = sources.filter(({ problem }) => problem);
  return failing.slice(0, 1).map(({ problem }) => ({
    kind: 'System',
    severity: 'medium',
    title: `Cloud events are not arriving from ${count(failing.length, 'source')}`,
    why: `${problem} Until then, drift there waits for the next scheduled scan.`,
    to: '/system?tab=events',
  }));
}

function bySeverity(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** Whether a shift's line already covers these findings. */
function toldElsewhere({ cause, findings }: CauseGroup, { shifts }: Signals): boolean {
  return cause === 'provider-change' && findings <= sumBy(shifts, ({ impact }) => impact.roots);
}

/** Everything that needs a person, the worst first and each cause once. */
export function rankConcerns(signals: Signals): Concern[] {
  const { overview, shifts, canaries } = signals;
  const causes = overview.causes.filter((group) => !toldElsewhere(group, signals));
  const warnings = canaries.filter(
    (canary) => canary.recovery !== 'verified' && !shifts.some((shift) => triedVersionOf(shift, canary)),
  );
  // Scans that keep failing have their line already, with the reason.
  const anomalies = overview.anomalies.filter(
    ({ worst }) => worst.kind !== 'scan-failing' || bySeverity(worst, { severity: 'medium' }) < 0,
  );
  return [
    ...(signals.system?.workers.length === 0 ? [NO_WORKER] : []),
    ...shifts.map((shift) => ofShift(shift, canaries)),
    ...signals.unrecovered.flatMap(ofFailedRecovery),
    ...causes.map(ofCause),
    ...ofSystem(signals),
    ...ofEventSources(signals.eventSources),
    ...ofLocks(signals.staleLocks, overview.staleLocks),
    ...warnings.map(ofCanary),
    ...overview.unknown.map(ofUnknown),
    ...anomalies.map(ofAnomalies),
    ...signals.holds.map(ofHold),
  ].toSorted(bySeverity);
}
