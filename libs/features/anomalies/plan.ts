import { median } from 'es-toolkit';
import { CAUSES } from '#contracts/words';
import { groupBy, unique } from '#util/collections';
import type { AnomalySettings } from '#config/sections/anomalies';
import type { AnomalyKind } from '#contracts/anomaly';
import { severityRank, type Cause, type Finding } from '#contracts/finding';
import type { PreviousScan, Snapshot } from '#scanning/outcome';
import { providerLabel } from '#util/names';
import { listed, counted } from '#util/wording';
import { MINIMUM_HISTORY } from './history.ts';
import { about, type OpenAnomaly, type DetectedAnomaly } from './detected.ts';

export interface PlanFacts {
  workspace: { id: string; name: string };
  /** Those to act on. */
  findings: Finding[];
  snapshot: Snapshot;
  previous: PreviousScan | null;
  /** How many findings its earlier valid scans had. */
  earlierCounts: number[];
  open: OpenAnomaly[];
  settings: AnomalySettings;
}

export const PLAN_KINDS: AnomalyKind[] = ['plan-changed-without-commit', 'drift-spike', 'mass-replacement'];

const FROM_CODE: Cause[] = ['config-change', 'address-change', 'index-shift'];
/** A console change also changes the plan, but its own finding explains that. */
const NOT_FROM_THE_CLOUD: Cause[] = ['provider-change', 'config-change', 'unexplained'];
const SPIKE_FACTOR = 3;

const addressesOf = (findings: Finding[]): string[] => unique(findings.map(({ address }) => address));

/** Those with one of the causes, and their followers. */
function causedBy(findings: Finding[], causes: Cause[]): Finding[] {
  const roots = new Set(addressesOf(findings.filter(({ cause }) => causes.includes(cause))));
  return findings.filter(({ cause, root }) => causes.includes(cause) || (root !== null && roots.has(root)));
}

function describe(findings: Finding[]): string[] {
  return [...groupBy(findings, ({ cause }) => cause)].map(
    ([cause, group]) =>
      `${counted(group.length, 'finding')} (${CAUSES[cause].phrase}): ${listed(addressesOf(group))}`,
  );
}

/** What a provider version did is in its shift's alert, once for the whole fleet. */
function detected(kind: AnomalyKind, facts: PlanFacts, findings: Finding[]): ReturnType<typeof about> {
  const caused = new Set(causedBy(facts.findings, ['provider-change']));
  const fromProvider = findings.filter((one) => caused.has(one));
  const base = about(kind, facts.workspace);
  return fromProvider.length * 2 > findings.length ? { ...base, groupKey: null } : base;
}

function changedWithoutCommit(facts: PlanFacts): DetectedAnomaly | null {
  const { workspace, snapshot, previous } = facts;
  const kind = 'plan-changed-without-commit';
  const planned = causedBy(facts.findings, NOT_FROM_THE_CLOUD).filter((one) => one.nextApply !== 'leaves');
  if (planned.length === 0 || !previous) return null;
  const open = facts.open.find((anomaly) => anomaly.kind === kind);
  // It lasts as long as what raised it, and not as long as any later merge is pending.
  const raisedBy = new Set(open?.mark?.split('\n'));
  if (open && planned.some(({ address }) => raisedBy.has(address))) return open;

  const before = previous.snapshot;
  const sameCommit = snapshot.commit !== null && snapshot.commit === before.commit;
  const lockMoved = snapshot.lockFileDigest !== before.lockFileDigest;
  if (snapshot.inputsDigest !== before.inputsDigest || (lockMoved && !sameCommit)) return null;
  // An apply from a branch, or in a workspace whose outputs this one reads, changes the plan too.
  if (snapshot.state.serial !== before.state.serial || snapshot.upstreamDigest !== before.upstreamDigest)
    return null;
  const known = new Set(addressesOf(previous.openFindings.filter((one) => one.nextApply !== 'leaves')));
  const fresh = planned.filter(({ address }) => !known.has(address));
  if (fresh.length === 0) return null;

  const moved = snapshot.providers.flatMap(({ source, version }) => {
    const old = before.providers.find((provider) => provider.source === source)?.version;
    return old && old !== version ? `${providerLabel(source)} went from ${old} to ${version}.` : [];
  });
  const destructive = fresh.some(({ nextApply }) => nextApply === 'replaces' || nextApply === 'destroys');
  return {
    ...detected(kind, facts, fresh),
    mark: addressesOf(fresh).join('\n'),
    severity: destructive ? 'high' : 'medium',
    title: `The plan of ${workspace.name} changed, though its code did not`,
    evidence: [
      `${counted(addressesOf(fresh).length, 'resource')} joined the plan with the same code, variables and state serial${sameCommit ? `, at commit ${snapshot.commit?.slice(0, 8)}` : ''}.`,
      ...moved,
      ...describe(fresh),
    ],
    nextStep:
      moved.length > 0
        ? 'Read the provider shift before anyone applies.'
        : 'Look for an input that the commit does not fix, such as a data source.',
  };
}

function spike(facts: PlanFacts): DetectedAnomaly | null {
  const pending = new Set(causedBy(facts.findings, FROM_CODE));
  const drift = facts.findings.filter((finding) => !pending.has(finding));
  const count = addressesOf(drift).length;
  if (count < facts.settings.spike) return null;
  // A spike that lasts must not become the history that it is measured against.
  const remembered = facts.open.find(({ kind }) => kind === 'drift-spike')?.mark;
  if (!remembered && facts.earlierCounts.length < MINIMUM_HISTORY) return null;
  const usual = remembered ? Number(remembered) : median(facts.earlierCounts);
  if (count <= usual * SPIKE_FACTOR) return null;
  return {
    ...detected('drift-spike', facts, drift),
    mark: String(usual),
    severity: 'medium',
    title: `${count} resources drifted in ${facts.workspace.name}, where ${Math.round(usual)} is usual`,
    evidence: describe(drift),
    nextStep: 'Look for one cause behind them, such as a script, a policy or a provider upgrade.',
  };
}

function massReplacement(facts: PlanFacts): DetectedAnomaly | null {
  // A deployment replaces task definitions and triggers by the dozen, and that is what was merged.
  const merged = new Set(causedBy(facts.findings, ['config-change']));
  const replaced = facts.findings.filter((finding) => {
    const { nextApply, cause, severity } = finding;
    if (merged.has(finding) && severityRank(severity) < severityRank('high')) return false;
    return (
      nextApply === 'replaces' ||
      (nextApply === 'destroys' && (cause === 'address-change' || cause === 'index-shift'))
    );
  });
  const count = addressesOf(replaced).length;
  if (count < facts.settings.massReplacement) return null;
  const stateful = addressesOf(replaced.filter(({ harm }) => harm === 'data-loss'));
  return {
    ...detected('mass-replacement', facts, replaced),
    severity: stateful.length > 0 ? 'critical' : 'high',
    title: `The next apply of ${facts.workspace.name} replaces ${count} of ${facts.snapshot.inventory.length} resources`,
    evidence: [
      ...(stateful.length > 0 ? [`Data would be lost in ${listed(stateful)}.`] : []),
      ...describe(replaced),
    ],
    nextStep: 'Do not apply this workspace until someone has confirmed that this is meant.',
  };
}

export function planAnomalies(facts: PlanFacts): DetectedAnomaly[] {
  return [changedWithoutCommit, spike, massReplacement].flatMap((detect) => detect(facts) ?? []);
}
