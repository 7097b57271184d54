import type { Workspace } from '#config/workspace';
import type { Finding } from '#contracts/finding';
import type { Proof } from '#contracts/impact';
import { conclude, type Conclusion } from '#features/providers/shifts/comparison';
import { plannedAddresses, providerFindings } from '#features/providers/shifts/impact';
import { countPlan, hasNews, withCulprits } from '#features/providers/shifts/rulings';
import { versionsOf } from '#features/providers/versions/spans';
import type { Context } from '../prepare/engine-choice.ts';
import type { PreviousScan } from '../outcome.ts';
import { experimentOn } from './experiment-on.ts';
import { historySince } from '../history.ts';

export interface CanaryResult extends Proof {
  /** What only the tried version shows. Empty where there is an obstacle. */
  findings: Finding[];
  /** How many resources the workspace's own version plans to change, and the tried one does not. */
  cleared: number;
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
    history: historySince({ snapshot, openFindings }),
  });
  const first = await experiment.plan('new');
  if ('fault' in first) {
    return { findings: [], cleared: 0, runs: [], obstacle: `${version} could not plan it: ${first.fault}` };
  }
  const { findings, novel, runs, obstacle } = hasNews(first.findings, openFindings)
    ? await conclude(experiment, first.findings)
    : nothingNew(first.findings);
  if (obstacle) return { findings: [], cleared: 0, runs, obstacle };
  // A fault that the workspace has already, and that this version has too, is still the version's.
  const own = withCulprits(findings, [provider], openFindings).filter(
    ({ address, root, actionable }) => actionable || novel.has(root ?? address),
  );
  const stillPlanned = new Set(plannedAddresses(findings));
  const cleared = plannedAddresses(openFindings).filter((address) => !stillPlanned.has(address)).length;
  return { findings: providerFindings(own, provider), cleared, runs, obstacle };
}

function nothingNew(findings: Finding[]): Omit<Conclusion, 'retry'> {
  const runs = [{ side: 'new' as const, refresh: true, ...countPlan(findings) }];
  return { findings, novel: new Set(), runs, obstacle: null };
}
