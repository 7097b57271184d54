import { statusOf } from '#analysis/analyse';
import type { Workspace } from '#config/workspace';
import type { Finding } from '#contracts/finding';
import { versionsToCompare } from '#features/providers/shifts/baseline';
import { conclude } from '#features/providers/shifts/comparison';
import type { ProofRecord } from '#features/providers/shifts/evidence';
import { providerFindings } from '#features/providers/shifts/impact';
import { hasNews, withCulprits } from '#features/providers/shifts/rulings';
import { versionsOf } from '#features/providers/versions/spans';
import type { PreviousScan, ScanOutcome } from '../outcome.ts';
import type { ScanOptions } from '../scan.ts';
import { RUNS_REMOTELY, runsRemotely } from './remote.ts';
import { historySince } from '../history.ts';

const UNPROVEN = 'A provider moved, and what it changed is not proven.';

/** Keeps the record only for the providers that it is still about, and says what stood in the experiment's way. */
function withProof(
  outcome: ScanOutcome,
  previous: PreviousScan,
  found: Finding[],
  proof: ProofRecord | undefined,
): ScanOutcome {
  const { result, snapshot } = outcome;
  if (!snapshot) return outcome;
  const { proof: _, ...rest } = snapshot;
  const moved = Object.entries(proof?.against ?? {});
  const sources = moved.map(([source]) => source);
  const findings = withCulprits(found, sources, previous.openFindings);
  const unsettled = Boolean(proof?.obstacle) && findings.some(({ actionable }) => actionable);
  const suspects = moved.filter(([source]) => unsettled || providerFindings(findings, source).length > 0);
  const kept = proof && suspects.length > 0 ? { ...proof, against: Object.fromEntries(suspects) } : null;
  const note = kept?.obstacle ? [`${UNPROVEN} ${kept.obstacle}`] : [];
  const notes = [...result.notes.filter((one) => !one.startsWith(UNPROVEN)), ...note];
  return {
    ...outcome,
    result: { ...result, findings, status: statusOf(findings), notes },
    snapshot: kept ? { ...rest, proof: kept } : rest,
  };
}

/**
 * After a provider has moved, plans the same code and state under its old version too. What only the new
 * one shows is a proven `provider-change`. While such findings are open, each new change is tested likewise.
 */
export async function proveProviderChanges(
  workspace: Workspace,
  outcome: ScanOutcome,
  options: ScanOptions,
): Promise<ScanOutcome> {
  const { previous } = options;
  const { snapshot, result } = outcome;
  if (!snapshot || !previous) return outcome;
  const old = versionsToCompare(previous, snapshot);
  if (Object.keys(old).length === 0) return withProof(outcome, previous, result.findings, undefined);

  const earlier = previous.snapshot.proof;
  const retry = earlier?.retry === true && result.via === 'plan';
  if (!retry && !hasNews(result.findings, previous.openFindings)) {
    return withProof(outcome, previous, result.findings, earlier);
  }
  if (runsRemotely(workspace)) {
    return withProof(outcome, previous, result.findings, {
      against: old,
      runs: [],
      obstacle: RUNS_REMOTELY,
      retry: false,
    });
  }

  const { experimentOn } = await import('./experiment-on.ts');
  const current = versionsOf(snapshot.providers);
  const experiment = experimentOn(workspace, options, {
    old,
    new: Object.fromEntries(Object.entries(current).filter(([source]) => source in old)),
    providers: snapshot.providers,
    history: historySince(previous, snapshot),
    state: snapshot.state,
  });
  const { findings, runs, obstacle, retry: passing } = await conclude(experiment, result.findings);
  // A later test that adds nothing to the proof leaves the plans that made it.
  const stands = earlier?.obstacle === null && earlier.runs.length > runs.length;
  return withProof(outcome, previous, findings, {
    against: old,
    runs: stands ? earlier.runs : runs,
    obstacle,
    retry: passing,
  });
}
