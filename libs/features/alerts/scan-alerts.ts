import { isDestructive } from '#analysis/risk/next-apply';
import type { Alert } from '#contracts/alert';
import type { Finding } from '#contracts/finding';
import { CAUSES, reasonInWords } from '#contracts/words';
import { sha256 } from '#util/digest';
import { dismissal } from './notice.ts';
import { alertTiming, isDrift } from '#features/findings/alert-timing';
import { needsAction, type OpenFinding } from '#features/findings/lifecycle';
import { findingKey } from '#contracts/finding';

/** One failed scan is usually a passing fault. */
export const FAILURES_BEFORE_ALERT = 2;

export const UNAPPLIED = 'Unapplied code';

/** A scan's own message may quote a provider, and so a value. */
const REMEDIES: Record<string, string> = {
  'access-denied':
    "The account's credentials lack a read permission. Grant it: the workspace's page says which.",
  'credentials-denied': "Replace the account's credentials.",
  'credentials-expired': "Renew the account's credentials.",
  'credentials-missing': "Set the account's credentials in driftline.yaml, under its env.",
  'read-incomplete': "Let the account's credentials read the values that the workspace's page names.",
  'wrong-account': 'The credentials seem to be for another account or region. Check them.',
};

interface Named {
  id: string;
  name: string;
}

export interface FailingWorkspace extends Named {
  account: string | null;
  failureStreak: number;
}

/** Someone on call may do just what this says, so it never simply tells them to apply a loss of data. */
function nextStepOf({ cause, harm, nextApply, fixes: [usual, ...others] }: Finding): string {
  const mustWait =
    harm === 'data-loss' && isDestructive(nextApply) && !usual?.title.startsWith('Do not apply');
  const step = `${mustWait ? 'Do not apply yet. ' : ''}${usual?.title ?? 'Read the diff before the next apply'}.`;
  if (cause === 'deleted-outside') {
    const empty = harm === 'data-loss' ? ' An apply would create it again, empty.' : '';
    return `${step}${empty} If it was deleted on purpose, take it out of the code.`;
  }
  if (others.some(({ kind }) => kind === 'accept')) return `${step} To keep the change, put it in the code.`;
  return cause === 'undeclared' && others.some(({ kind }) => kind === 'import')
    ? `${step} To keep it, import it.`
    : step;
}

/** Where a finding does harm, its first warning says which. */
function riskOf({ harm, warnings: [risk] }: Finding): string {
  return harm && risk ? ` Risk: ${risk}` : '';
}

function driftAlert(workspace: Named, transition: Alert['transition'], open: OpenFinding): Alert {
  const { id, finding } = open;
  const { address, cause, attributes, nextApply } = finding;
  return {
    kind: 'drift',
    transition,
    // Drift that comes back is a new finding, but the same subject.
    subject: `drift:${sha256(`${workspace.id} ${open.alertKey ?? findingKey(finding)}`).slice(0, 20)}`,
    record: `finding:${id}`,
    marks: [...attributes, ...(isDestructive(nextApply) ? [`an apply ${nextApply} it`] : [])],
    groupKey: `drift:${cause}:${workspace.id}`,
    severity: finding.severity,
    workspaceIds: [workspace.id],
    title: `${isDrift(finding) ? 'Drift' : UNAPPLIED} in ${workspace.name} (${CAUSES[cause].phrase})`,
    details: [transition === 'resolved' ? address : `${address}: ${finding.summary}${riskOf(finding)}`],
    nextStep: nextStepOf(finding),
    path: `/findings/${id}`,
  };
}

const mayHaveAlerted = ({ finding, alertKey }: OpenFinding): boolean => Boolean(alertKey) || isDrift(finding);
const isDue = (open: OpenFinding): boolean => !open.waitingFor && alertTiming(open) !== 'never';

function whyDismissed({ ignoredBy, finding }: OpenFinding): string {
  if (ignoredBy) return 'a rule ignores it now';
  return finding.accepted ? `${finding.accepted.by} accepted it` : 'only a harmless difference is left';
}

export function driftAlerts(
  workspace: Named,
  transition: Alert['transition'],
  findings: OpenFinding[],
): Alert[] {
  return findings
    .filter((open) => needsAction(open) && (transition === 'resolved' ? mayHaveAlerted(open) : isDue(open)))
    .map((open) => driftAlert(workspace, transition, open));
}

/** Closes the alerts of open findings that no longer need action. */
export function dismissedAlerts(workspace: Named, findings: OpenFinding[]): Alert[] {
  return findings
    .filter((open) => !needsAction(open) && mayHaveAlerted(open))
    .map((open) =>
      dismissal(driftAlert(workspace, 'resolved', open), `${open.finding.address}: ${whyDismissed(open)}.`),
    );
}

/** `reason` is null for a workspace whose scans work again. */
export function unknownAlert({ id, name, account }: FailingWorkspace, reason: string | null): Alert {
  const remedy = REMEDIES[reason ?? ''] ?? "The workspace's page says what to fix.";
  return {
    kind: 'unknown',
    transition: reason ? 'opened' : 'resolved',
    subject: `unknown:${id}`,
    groupKey: `unknown:${reason}:${account ?? ''}`,
    severity: 'medium',
    workspaceIds: [id],
    title: reason ? `Scans keep failing (${reasonInWords(reason)})` : 'Scans work again',
    details: [name],
    nextStep: reason && `${remedy} Until then, drift there goes unseen.`,
    path: `/workspaces/${id}`,
  };
}
