import type { Workspace } from '#config/workspace';
import type { Finding } from '#contracts/finding';
import type { Proof } from '#contracts/impact';
import { conclude } from '#fleet/shifts/comparison';
import { providerFindings } from '#fleet/shifts/impact';
import { versionsOf } from '#fleet/versions/spans';
import { countPlan, hasNews } from '#fleet/shifts/rulings';
import type { Context } from '../engine-choice.ts';
import type { PreviousScan } from '../outcome.ts';
import { experimentOn, historyOf } from './experiment-on.ts';

export interface CanaryResult extends Proof {
  /** What only the tried version shows. Empty where there is an obstacle. */
  findings: Finding[];
}

/** Plans a workspace, in scratch copies, under a provider version that it has not taken. */
export async function tryVersion(
  workspace: Workspace,
  context: Context,
  { snapshot, openFindings }: PreviousScan,
  { provider, version }: { provider: string; version: string },
): Promise<CanaryResult> {
  const current = versionsOf(snapshot.providers);
  const experiment = experimentOn(workspace, context, {
    old: { [provider]: current[provider] ?? '' },
    new: { [provider]: version },
    providers: snapshot.providers,
    history: historyOf(snapshot, openFindings),
  });
  const first = await experiment.plan('new');
  if ('fault' in first)
    return { findings: [], runs: [], obstacle: `${version} could not plan it: ${first.fault}` };
  if (!hasNews(first.findings, openFindings)) {
    const runs = [{ side: 'new' as const, refresh: true, ...countPlan(first.findings) }];
    // A fault that the workspace has already, and that this version has too, is still the version's.
    return {
      findings: providerFindings(
        first.findings.filter(({ actionable }) => actionable),
        provider,
      ),
      runs,
      obstacle: null,
    };
  }
  const { findings, novel, runs, obstacle } = await conclude(experiment, first.findings);
  const own = findings.filter(({ address, root, actionable }) => actionable || novel.has(root ?? address));
  return { findings: obstacle ? [] : providerFindings(own, provider), runs, obstacle };
}
