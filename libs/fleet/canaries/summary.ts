import { listed } from '#analysis/summary';
import type { Alert } from '#contracts/alert';
import type { Canary, CanaryRunStatus, CanaryStatus } from '#contracts/canary';
import { severityRank, type Severity } from '#contracts/finding';
import type { Impact, Proof } from '#contracts/impact';
import type { WorkspaceRef } from '#contracts/provider';
import { NAMES_SHOWN } from '#contracts/shift';
import { providerLabel } from '../names.ts';
import {
  changesThePlan,
  describeEffect,
  describeImpact,
  explainImpact,
  totalImpact,
} from '../shifts/impact.ts';
import { counted } from '../wording.ts';

export interface RunResult {
  workspace: WorkspaceRef;
  status: CanaryRunStatus;
  /** Null unless it is affected. */
  impact: Impact | null;
}

export type CanarySummary = Pick<Canary, 'status' | 'title' | 'affected' | 'counts' | 'impact'>;

/** What the last alert said. */
export interface Alerted {
  workspaceIds: string[];
  severity: Severity;
}

export function canaryStatus(runs: { harmful: boolean; waiting: number; failed: number }): CanaryStatus {
  if (runs.harmful) return 'harmful';
  if (runs.waiting > 0) return 'running';
  return runs.failed > 0 ? 'inconclusive' : 'harmless';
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
  const status = runs.length === 0 ? 'running' : canaryStatus({ ...counts, harmful: changesThePlan(impact) });
  const verdicts: Record<CanaryStatus, string> = {
    harmful: `would ${describeEffect(impact)} in ${counted(impacts.filter(changesThePlan).length, 'workspace')}`,
    running: 'is being tried',
    inconclusive: `could not be planned in ${counts.failed} of ${counted(runs.length, 'workspace')}`,
    harmless: `would change no plan in ${counted(runs.length, 'workspace')}`,
  };
  return {
    status,
    title: `${providerLabel(provider)} ${version} ${verdicts[status]}`,
    affected: affected.slice(0, NAMES_SHOWN).map(({ workspace }) => workspace.name),
    counts,
    impact,
  };
}

export function explainRun(
  run: { impact: Impact | null; types: string[]; evidence: Proof | null },
  fleet: Impact,
): string {
  if (run.impact) return explainImpact(run.impact, run.types, fleet, null);
  return run.evidence?.obstacle ?? "It waits for a worker that holds this workspace's account.";
}

export function canaryAlert(
  canary: CanarySummary & Pick<Canary, 'id' | 'provider' | 'version'>,
  runs: RunResult[],
  before: Alerted | null,
): { alert: Alert; alerted: Alerted | null } | null {
  const harmed = runs
    .filter(({ impact }) => impact && changesThePlan(impact))
    .map(({ workspace }) => workspace);
  const now = { workspaceIds: harmed.map(({ id }) => id), severity: canary.impact.severity };
  const common = {
    kind: 'canary',
    subject: `canary:${canary.id}`,
    groupKey: `canary:${canary.provider}@${canary.version}`,
    title: canary.title,
    path: `/providers/canaries/${canary.id}`,
  } as const;
  if (before && canary.status === 'harmless') {
    return {
      alert: { ...common, ...before, transition: 'resolved', details: [], nextStep: null },
      alerted: null,
    };
  }
  const told = new Set(before?.workspaceIds);
  const worse =
    now.workspaceIds.some((id) => !told.has(id)) ||
    (before !== null && severityRank(now.severity) > severityRank(before.severity));
  if (!worse) return null;
  const alert: Alert = {
    ...common,
    ...now,
    transition: before ? 'worsened' : 'opened',
    details: [
      ...describeImpact(canary.impact),
      `Seen in scratch copies of ${listed(
        harmed.map(({ name }) => name),
        10,
      )}.`,
    ],
    nextStep: `Keep ${canary.version} out with the pin's patch, and check whether a pipeline runs init -upgrade.`,
  };
  return { alert, alerted: now };
}
