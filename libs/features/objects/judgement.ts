import { z } from 'zod';
import { mayBeSamePlace } from '#analysis/fleet/place';
import { entryKey, type Entry } from '#analysis/fleet/seen';
import { Finding, findingKey } from '#contracts/finding';
import { Acceptances, afterAcceptance, valueMarks } from '#features/findings/acceptance';
import type { JudgedFinding } from '#features/findings/lifecycle';
import { groupBy, unique } from '#util/collections';
import { listed } from '#util/wording';
import type { FleetObject, Gap } from './matching.ts';
import { mergeFindings, undeclaredSummary } from './merge.ts';

/** What is kept of a workspace between two judgements against the fleet. */
export const Ledger = z.object({
  /** By `entryId`, the workspace that declares the entry. */
  declaredBy: z.record(z.string(), z.string()).default({}),
  accepted: Acceptances.default({}),
  /** Findings about what is attached to its objects and shows in no plan. No scan opens or closes them. */
  attached: z.array(Finding).default([]),
  /** The accounts that its objects are in. */
  accounts: z.array(z.string()).default([]),
});
export type Ledger = z.infer<typeof Ledger>;

/** What the index says, as far as one workspace's entries ask. */
export interface FleetFacts {
  declarers: ReadonlyMap<string, FleetObject[]>;
  /** By id, the names of the workspaces whose state changed after this one's cloud was read. */
  changedSince: ReadonlyMap<string, string>;
  gaps: Gap[];
}

export interface WorkspaceFacts {
  id: string;
  configuredAccount: string | null;
  /** Its findings as its own plan gave them. */
  own: Finding[];
  entries: Entry[];
  ledger: Ledger;
}

export interface Judgement {
  findings: JudgedFinding[];
  ledger: Ledger;
  /** What the findings say of gaps in the index; null if none of them depends on the index. */
  doubt: string | null;
  /** An entry has lost its declaration, and only a new read can tell whether it is still there. */
  needsRead: boolean;
}

export function entryId(entry: Entry): string {
  return `${entry.address} ${entryKey(entry)}`;
}

/** A child whose account is not known counts only if it is scanned with the parent's credentials. */
function declarerOf(
  entry: Entry,
  workspace: WorkspaceFacts,
  { declarers }: FleetFacts,
): FleetObject | undefined {
  return entry.keys
    .flatMap((key) => declarers.get(key) ?? [])
    .find(
      (child) =>
        child.workspaceId !== workspace.id &&
        mayBeSamePlace(entry, child) &&
        (entry.account === null ||
          child.account !== null ||
          child.configuredAccount === workspace.configuredAccount),
    );
}

/** The other workspaces that could declare something of a workspace's. */
export function gapsFor(id: string, accounts: string[], gaps: Gap[]): Gap[] {
  const mayShare = (gap: Gap): boolean =>
    !gap.accounts || accounts.length === 0 || gap.accounts.some((account) => accounts.includes(account));
  return gaps.filter((gap) => gap.workspaceId !== id && mayShare(gap));
}

/** Empty if the index has every state that could hold the answer. A state that was just written is read soon. */
export function doubtOf(gaps: Gap[]): string {
  const unreadable = gaps.filter(({ kind }) => kind === 'unreadable').map(({ workspace }) => workspace);
  if (unreadable.length > 0)
    return `The state or the code of ${listed(unreadable)} could not be read, and may declare it.`;
  return gaps.some(({ everRead }) => !everRead)
    ? 'Some workspaces have not been read yet, and may declare it.'
    : '';
}

function withDoubt(finding: Finding, doubt: string): Finding {
  const isUndeclared = finding.cause === 'undeclared';
  return {
    ...finding,
    confidence: isUndeclared && !doubt ? 'proven' : 'likely',
    evidence: doubt ? [...finding.evidence, doubt] : finding.evidence,
    ...(isUndeclared && { summary: undeclaredSummary([finding]) }),
  };
}

/** The workspace that declared an entry may have removed it from the cloud, or only from its state. */
function awaitingRead(finding: Finding, former: string): Finding {
  const quiet = {
    cause: 'undeclared',
    actionable: false,
    severity: 'info',
    harm: null,
    confidence: 'likely',
  } as const;
  const evidence = [`${former} no longer declares it. The next scan shows whether it is still there.`];
  const lapsed = { ...finding, ...quiet, evidence, warnings: [], fixes: [] };
  return { ...lapsed, summary: undeclaredSummary([lapsed]) };
}

/** Two workspaces claim one list: each apply of the parent removes the other's entry. */
function withConflicts(finding: Finding, workspace: WorkspaceFacts, fleet: FleetFacts): Finding {
  const { address, attributes, actionable } = finding;
  const doomed = workspace.entries.filter(
    (entry) => entry.doomed && entry.address === address && attributes.includes(entry.attribute),
  );
  const rivals = unique(
    doomed
      .flatMap((entry) => declarerOf(entry, workspace, fleet) ?? [])
      .map((one) => `${one.address} in ${one.workspace}`),
  );
  if (!actionable || rivals.length === 0) return finding;
  const names = listed(unique(doomed.map(({ attribute }) => attribute)));
  const title = `Before the next apply, declare the entries of ${names} as resources of their own, not inline`;
  return {
    ...finding,
    summary: `The next apply removes from ${names} what ${listed(rivals)} declares.`,
    evidence: [
      ...finding.evidence,
      `The code lists ${names} inline, and so does not allow what ${listed(rivals)} adds.`,
    ],
    fixes: [
      { kind: 'other', title, code: null, location: null },
      ...finding.fixes.filter(({ kind }) => kind !== 'revert'),
    ],
  };
}

/** A workspace's findings, given what the whole fleet declares. The order in which workspaces were read plays no part. */
export function judgeWithFleet(workspace: WorkspaceFacts, fleet: FleetFacts): Judgement {
  const { own, entries, ledger } = workspace;
  const gaps = gapsFor(workspace.id, ledger.accounts, fleet.gaps);
  const doubt = doubtOf(gaps);
  const declaredBy: Ledger['declaredBy'] = {};
  const loose: Finding[] = [];
  const lapsed: Finding[] = [];
  for (const entry of entries) {
    const former = ledger.declaredBy[entryId(entry)] ?? '';
    const declarer = declarerOf(entry, workspace, fleet)?.workspaceId;
    const formerName = declarer === undefined ? fleet.changedSince.get(former) : undefined;
    if (declarer ?? formerName) declaredBy[entryId(entry)] = declarer ?? former;
    if (!entry.finding || declarer) continue;
    if (formerName) lapsed.push(awaitingRead(entry.finding, formerName));
    else loose.push(entry.keys.length > 0 ? withDoubt(entry.finding, doubt) : entry.finding);
  }

  const parts = [...own, ...loose, ...lapsed, ...ledger.attached];
  const [ofPlan, ofEntries] = [new Set(own), new Set(loose)];
  const hasDoomed = entries.some(({ doomed }) => doomed);
  const mayBeDeclared = gaps.some(({ kind }) => kind === 'unread');
  const findings = [...groupBy(parts, findingKey).values()].map((alike): JudgedFinding => {
    const judged = alike.map((part) =>
      afterAcceptance(
        ofPlan.has(part) && hasDoomed ? withConflicts(part, workspace, fleet) : part,
        ledger.accepted,
      ),
    );
    const finding = mergeFindings(judged as [Finding, ...Finding[]]);
    const original = alike.find((part) => ofPlan.has(part)) ?? null;
    // What was there all along can wait for the others of its sweep.
    const isUndecided =
      (mayBeDeclared || finding.cause === 'undeclared') &&
      alike.some((part, index) => ofEntries.has(part) && judged[index]?.actionable);
    return { finding, ...(finding !== original && { own: original }), ...(isUndecided && { isUndecided }) };
  });
  // An acceptance ends with its value, so that the same change made again is news.
  const present = new Set(Object.keys(ledger.accepted).length > 0 ? parts.flatMap(valueMarks) : []);
  const accepted = Object.fromEntries(Object.entries(ledger.accepted).filter(([mark]) => present.has(mark)));
  return {
    findings,
    ledger: { ...ledger, declaredBy, accepted },
    doubt: loose.length > 0 ? doubt : null,
    needsRead: lapsed.length > 0,
  };
}
