import { z } from 'zod';
import type { Alert } from '#contracts/alert';
import { Canary, type CanaryRunStatus, type CanaryStatus } from '#contracts/canary';
import { severityRank, Severity } from '#contracts/finding';
import type { Impact } from '#contracts/impact';
import type { WorkspaceRef } from '#contracts/provider';
import { NAMES_SHOWN, type Recovery, type RecoveryStatus } from '#contracts/shift';
import { providerLabel } from '#util/names';
import type { Evidence } from '../shifts/evidence.ts';
import {
  changesThePlan,
  describeEffect,
  describeImpact,
  explainImpact,
  HOLD_ADVICE,
  isDisruptive,
  sizesReached,
  totalImpact,
} from '../shifts/impact.ts';
import { recoveryAlerts, recoveryOf } from '../shifts/recovery.ts';
import { listed, counted } from '#util/wording';
import { dismissal } from '#features/alerts/notice';

export interface RunResult {
  workspace: WorkspaceRef;
  status: CanaryRunStatus;
  /** Null unless it is affected. */
  impact: Impact | null;
  exposed: boolean;
  recovery: Omit<Recovery, 'checkedAt'> | null;
}

export const CanarySummary = Canary.pick({
  status: true,
  title: true,
  affected: true,
  counts: true,
  impact: true,
  recovery: true,
  advice: true,
});
export type CanarySummary = z.infer<typeof CanarySummary>;

/** What the last alert said. */
export const Alerted = z.object({
  workspaceIds: z.array(z.string()),
  severity: Severity,
});
export type Alerted = z.infer<typeof Alerted>;

export function canaryStatus(runs: { harmful: boolean; waiting: number; failed: number }): CanaryStatus {
  if (runs.harmful) return 'harmful';
  if (runs.waiting > 0) return 'running';
  return runs.failed > 0 ? 'inconclusive' : 'harmless';
}

function adviceOn(version: string, impact: Impact, runs: RunResult[]): string[] {
  const exposed = runs.filter((run) => run.exposed).map(({ workspace }) => workspace.name);
  if (exposed.length === 0) {
    return [
      `As far as Driftline can see, your pipelines will not use ${version} until someone upgrades. Read these changes before upgrading.`,
    ];
  }
  return [
    `The next pipeline run can install ${version} in ${listed(exposed, 10)}.`,
    ...(isDisruptive(impact) ? HOLD_ADVICE : []),
    'Pin the current version, with the patch that Driftline has prepared.',
  ];
}

export function summariseCanary(
  { provider, version }: Pick<Canary, 'provider' | 'version'>,
  runs: RunResult[],
): CanarySummary {
  const having = (status: CanaryRunStatus): RunResult[] => runs.filter((run) => run.status === status);
  const affected = having('affected');
  const counts = {
    waiting: having('waiting').length,
    affected: affected.length,
    unaffected: having('unaffected').length,
    failed: having('failed').length,
  };
  const impacts = affected.flatMap((run) => run.impact ?? []);
  const impact = totalImpact(impacts);
  const status =
    runs.length === 0 ? 'inconclusive' : canaryStatus({ ...counts, harmful: changesThePlan(impact) });
  const verdicts: Record<CanaryStatus, string> = {
    harmful: `would ${describeEffect(impact)} in ${counted(impacts.filter(changesThePlan).length, 'workspace')}`,
    running: 'is being tried',
    inconclusive:
      runs.length === 0
        ? 'has no workspace left to be tried in'
        : `could not be planned in ${counts.failed} of ${counted(runs.length, 'workspace')}`,
    harmless: `would add nothing to the plan in ${counted(runs.length, 'workspace')}`,
  };
  return {
    status,
    title: `${providerLabel(provider)} ${version} ${verdicts[status]}`,
    affected: affected.slice(0, NAMES_SHOWN).map(({ workspace }) => workspace.name),
    counts,
    impact,
    recovery: recoveryOf(
      runs.map(({ recovery }) => recovery?.status ?? null),
      runs.some(({ exposed }) => exposed),
    ),
    advice: status === 'harmful' ? adviceOn(version, impact, runs) : [],
  };
}

/** Until its runs are first summed up. */
export function queuedCanary(key: Pick<Canary, 'provider' | 'version'>): CanarySummary {
  return {
    ...summariseCanary(key, []),
    status: 'running',
    title: `${providerLabel(key.provider)} ${key.version} is being tried`,
  };
}

export function explainRun(
  run: { impact: Impact | null; types: string[]; evidence: Evidence | null },
  fleet: Impact,
): string {
  if (!run.impact)
    return run.evidence?.obstacle ?? "It waits for a worker that holds this workspace's account.";
  const why = explainImpact(run.impact, run.types, fleet, null);
  const cleared = run.evidence?.cleared;
  return cleared
    ? `${why} It takes ${counted(cleared, 'resource')} out of the plan that the workspace has now.`
    : why;
}

interface CanaryNews {
  canary: CanarySummary & Pick<Canary, 'id' | 'provider' | 'version'>;
  runs: RunResult[];
  /** How the version would get into the exposed workspaces. */
  waysIn: string[];
  /** Whether enough runs are in to warn. */
  ready: boolean;
  alerted: Alerted | null;
  recoveryBefore: RecoveryStatus | null;
}

export function canaryAlerts(news: CanaryNews): { alerts: Alert[]; alerted: Alerted | null } {
  const { canary, runs, alerted, recoveryBefore } = news;
  const release = `${providerLabel(canary.provider)} ${canary.version}`;
  const harmed = runs
    .filter(({ impact }) => impact && changesThePlan(impact))
    .map(({ workspace }) => workspace);
  const now = { workspaceIds: harmed.map(({ id }) => id), severity: canary.impact.severity };
  const about = {
    kind: 'canary',
    subject: `canary:${canary.id}`,
    path: `/providers/canaries/${canary.id}`,
  } as const;
  const groupKey = `canary:${canary.provider}@${canary.version}`;
  const alerts = recoveryAlerts({
    ...about,
    ...now,
    release,
    before: recoveryBefore,
    after: canary.recovery,
    workspaces: runs.map(({ workspace, recovery }) => ({ ...workspace, checks: recovery?.checks ?? [] })),
  });
  const resolved = (title: string): Alert => {
    return {
      ...about,
      ...now,
      ...alerted,
      groupKey,
      transition: 'resolved',
      title,
      details: [],
      nextStep: null,
    };
  };
  if (
    alerted &&
    !runs.some(({ workspace }) => alerted.workspaceIds.includes(workspace.id)) &&
    harmed.length === 0
  ) {
    const closed = dismissal(
      resolved(`The warning about ${release}`),
      'The workspaces that it would harm have left the fleet.',
    );
    return { alerts: [...alerts, closed], alerted: null };
  }
  if (alerted && canary.status === 'harmless' && news.ready) {
    return { alerts: [...alerts, resolved(canary.title)], alerted: null };
  }
  if (canary.recovery === 'verified' && recoveryBefore !== 'verified') {
    alerts.push(resolved(`Pipelines can no longer install ${release}, and the recovery is verified`));
  }

  const told = new Set(alerted?.workspaceIds);
  const worse =
    now.workspaceIds.some((id) => !told.has(id)) ||
    (alerted !== null && severityRank(now.severity) > severityRank(alerted.severity));
  if (!worse || !news.ready) return { alerts, alerted };
  const names = harmed.map(({ name }) => name);
  alerts.push({
    ...about,
    ...now,
    groupKey,
    transition: alerted ? 'worsened' : 'opened',
    title: `Before you upgrade: ${canary.title}`,
    details: [
      ...describeImpact(canary.impact),
      `Found by a trial plan of ${listed(names, 10)} with this version. Nothing has changed there.`,
      ...news.waysIn,
    ],
    marks: sizesReached(canary.impact),
    nextStep: canary.advice.join(' '),
  });
  return { alerts, alerted: now };
}
