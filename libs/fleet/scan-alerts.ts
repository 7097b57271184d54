import type { Alert } from '#contracts/alert';
import type { Cause } from '#contracts/finding';
import type { Result } from '#contracts/result';
import { needsAction, type OpenFinding } from './lifecycle.ts';

/** Unapplied code is not drift, a follower is told with its root, and a provider's doing with its shift. */
const DRIFT_CAUSES: Cause[] = ['out-of-band-change', 'deleted-outside', 'state-edit', 'unexplained'];
/** One failed scan is weather. */
const FAILURES_BEFORE_ALERT = 2;

interface Named {
  id: string;
  name: string;
  account: string | null;
}

export function driftAlerts(
  workspace: Named,
  transition: Alert['transition'],
  findings: OpenFinding[],
): Alert[] {
  return findings
    .filter((open) => needsAction(open) && DRIFT_CAUSES.includes(open.finding.cause))
    .map(({ id, finding }) => ({
      kind: 'drift',
      transition,
      subject: `finding:${id}`,
      groupKey: `drift:${finding.cause}:${workspace.id}`,
      severity: finding.severity,
      workspaceIds: [workspace.id],
      title: `Drift in ${workspace.name} (${finding.cause})`,
      details: [`${finding.address}: ${finding.summary}`],
      nextStep: finding.fixes[0]?.title ?? null,
      path: `/findings/${id}`,
    }));
}

/** For a workspace whose run of failed scans went from `before` to `now`. */
export function unknownAlerts(
  workspace: Named,
  result: Result,
  streak: { before: number; now: number },
): Alert[] {
  const failing = streak.now >= FAILURES_BEFORE_ALERT;
  if (failing === streak.before >= FAILURES_BEFORE_ALERT) return [];
  const where = workspace.account ? ` in account ${workspace.account}` : '';
  return [
    {
      kind: 'unknown',
      transition: failing ? 'opened' : 'resolved',
      subject: `unknown:${workspace.id}`,
      groupKey: `unknown:${result.reason ?? 'resolved'}:${workspace.account ?? ''}`,
      severity: 'medium',
      workspaceIds: [workspace.id],
      title: failing ? `Scans${where} keep failing (${result.reason})` : `Scans${where} work again`,
      // The scan's message may quote a provider, and so a value.
      details: [workspace.name],
      nextStep: failing
        ? 'Open the workspace: its message says what to mend. Drift there is not seen until then.'
        : null,
      path: `/workspaces/${workspace.id}`,
    },
  ];
}
