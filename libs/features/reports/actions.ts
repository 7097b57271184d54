import { groupBy } from '#util/collections';
import { severityRank, type Cause } from '#contracts/finding';
import type { Action, Episode, Report } from '#contracts/report';
import { workspacesPath } from '#contracts/report-links';
import { reasonInWords } from '#contracts/words';
import { providerLabel } from '#util/names';
import { listed, counted } from '#util/wording';
import { MOST_ACTIONS, REPEAT_WEEKS, type ReportFacts, type WorkspaceStanding } from './facts.ts';

export type Figures = Omit<Report, 'actions' | 'timezone' | 'from' | 'to' | 'complete'>;

const VERBS: Partial<Record<Cause, string>> = {
  'config-change': 'Apply or undo',
  'deleted-outside': 'Look into',
};

const stillOpen = (episodes: Episode[]): Episode[] =>
  episodes.filter(({ resolvedAt }) => resolvedAt === null);

function commonestFailure(workspaces: WorkspaceStanding[]): string {
  const reasons = groupBy(
    workspaces.flatMap(({ reason }) => reason ?? []),
    (reason) => reason,
  );
  const [commonest] = [...reasons].toSorted(([, a], [, b]) => b.length - a.length);
  return commonest ? ` ${counted(commonest[1].length, 'scan')} failed: ${reasonInWords(commonest[0])}.` : '';
}

/** Each gives its actions, the worst first. Among equals in severity, this order holds. */
const SOURCES: ((figures: Figures, facts: ReportFacts) => Action[])[] = [
  ({ shifts }) =>
    stillOpen(shifts.items).map(({ id, title, severity }) => ({
      severity,
      title: 'Stop applying until a provider upgrade is fixed',
      why: title,
      path: `/shifts/${id}`,
    })),
  (_, { worstWorkspaces }) =>
    worstWorkspaces.map(({ id, name, team, findings, severity, address, summary, cause }) => ({
      severity,
      title: `${VERBS[cause] ?? 'Revert or keep'} ${counted(findings, 'change')} in ${name}${team ? ` (${team})` : ''}`,
      why: `${address}: ${summary}`,
      path: `/workspaces/${id}`,
    })),
  ({ blindSpots: { count, items }, week, team }, { workspaces }) =>
    items.slice(0, 1).map(({ workspace, workspaceId }) => ({
      severity: 'medium',
      title: `Fix the scans of ${count > 1 ? counted(count, 'workspace') : workspace}`,
      why: `Drift in ${count > 1 ? listed([workspace, `${count - 1} more`]) : workspace} goes unseen.${commonestFailure(workspaces)}`,
      path:
        count === 1 ? `/workspaces/${workspaceId}` : workspacesPath({ week, team }, ['unknown', 'unscanned']),
    })),
  ({ locks }) =>
    locks.items
      .filter(({ stale, endedAt }) => stale && endedAt === null)
      .map(({ id, workspace, who, severity }) => ({
        severity,
        title: `Check the stale lock on ${workspace}`,
        why: `It is held by ${who ?? 'an unknown holder'}. Release it if that run has stopped.`,
        path: `/locks/${id}`,
      })),
  (_, { harmfulCanaries }) =>
    harmfulCanaries.map((why) => ({
      severity: 'high',
      title: 'Keep a harmful provider version out',
      why,
      path: '/providers',
    })),
  ({ anomalies }) =>
    stillOpen(anomalies.items).map(({ id, title, severity }) => ({
      severity,
      title: 'Look into an anomaly',
      why: title,
      path: `/anomalies/${id}`,
    })),
  (_, { overdueHolds }) =>
    overdueHolds.map(({ owner, reason }) => ({
      severity: 'medium',
      title: `Release or extend the hold that ${owner} owns`,
      why: `It is overdue for review. Its reason: ${reason}`,
      path: '/providers/holds',
    })),
  ({ pinsDue }) =>
    pinsDue.items.map(({ provider, version, owner, canGo }) => ({
      severity: 'low',
      title: `${canGo ? 'Remove' : 'Review'} the pin on ${providerLabel(provider)} ${version}`,
      why: `${canGo ? 'A newer release plans clean' : 'It is due for review by next week'}. It is owned by ${owner}.`,
      path: '/providers/pins',
    })),
  ({ repeatOffenders }) =>
    repeatOffenders.items.slice(0, 1).map(({ findingId, workspace, address, times, changedBy }) => ({
      severity: 'low',
      title: `Find what keeps changing ${address}`,
      why: `It drifted ${times} times in ${REPEAT_WEEKS} weeks in ${workspace}${changedBy ? `, last by ${changedBy}` : ''}.`,
      path: `/findings/${findingId}`,
    })),
];

function inTurns(actions: Action[]): { action: Action; turn: number }[] {
  return actions.map((action, index) => ({
    action,
    turn: index - actions.findIndex(({ severity }) => severity === action.severity),
  }));
}

/** The most severe first. Among equals the kinds take turns, so that one cannot crowd out the others. */
export function chooseActions(figures: Figures, facts: ReportFacts): Action[] {
  return SOURCES.flatMap((source) => inTurns(source(figures, facts)))
    .toSorted((a, b) => severityRank(b.action.severity) - severityRank(a.action.severity) || a.turn - b.turn)
    .slice(0, MOST_ACTIONS)
    .map(({ action }) => action);
}
