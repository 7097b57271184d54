import type { Topic } from '#contracts/live';
import { deliverAndWait } from '#features/alerts/jobs';
import { pruneInventory } from '#features/inventory/list.task';
import { checkSources } from '#features/events/upkeep.job';
import { recordTrend } from '#features/overview/trend.job';
import { publishReports } from '#features/reports/jobs';
import { applyRulesAndWait } from '#features/rules/apply.job';
import type { JobContext } from '#features/scheduling/context.job';
import { TASK_KINDS } from '#features/scheduling/registry.job';
import { ensureTasks } from '#features/scheduling/tasks.store';
import { evaluate } from '#features/system/evaluate.job';
import { applyRetention } from '#features/system/retention.job';
import { followSlackMessages, ROUND_MS } from '#features/slack/messages.job';
import { askForLockWatch } from '#features/locks/watch.task';
import { MINUTE } from '#util/time';

/** What can call for a job before its turn: a change in the database, or the end of this worker's scan or canary. */
export type Cue = Topic | 'engine';

/** It needs no account's credentials, and is safe to run twice at once. */
export interface PeriodicJob {
  /** One that fails stops no other. One that returns a number runs the job again after so many milliseconds. */
  steps: ((context: JobContext) => Promise<number | null | void>)[];
  every: number;
  after?: Cue[];
  /** How long a cue waits for others, and so the least time between two runs. */
  gatherMs?: number;
}

const askForDueTasks = TASK_KINDS.flatMap(({ due }) =>
  due ? async (context: JobContext): Promise<void> => ensureTasks(context.db, await due(context)) : [],
);

export const catalogue = new Map<string, PeriodicJob>([
  ['deliver', { steps: [deliverAndWait], every: MINUTE, after: ['deliveries', 'findings', 'anomalies'] }],
  [
    'due',
    {
      steps: askForDueTasks,
      every: MINUTE,
      after: ['engine', 'findings', 'providers', 'shifts', 'inventory', 'audit'],
    },
  ],
  ['evaluate', { steps: [evaluate, recordTrend], every: MINUTE, after: ['engine'], gatherMs: 2000 }],
  ['event-sources', { steps: [checkSources], every: MINUTE }],
  ['lock-watch', { steps: [askForLockWatch], every: MINUTE }],
  ['reports', { steps: [publishReports], every: MINUTE }],
  ['retention', { steps: [applyRetention, pruneInventory], every: 60 * MINUTE }],
  ['rules', { steps: [applyRulesAndWait], every: MINUTE, after: ['rules'] }],
  [
    'slack',
    {
      steps: [followSlackMessages],
      every: MINUTE,
      after: ['scans', 'findings', 'anomalies'],
      gatherMs: ROUND_MS,
    },
  ],
]);
