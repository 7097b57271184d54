import { randomUUID } from 'node:crypto';
import { statusOf } from '#analysis/analyse';
import { analyseScan } from '#analysis/fleet/analyse-scan';
import type { History } from '#analysis/history';
import { inventoryOf } from '#analysis/objects';
import { rankFindings } from '#analysis/risk/ranking';
import { refreshDigest } from '#analysis/refresh-digest';
import type { Result, Via } from '#contracts/result';
import { versionsOf } from '#features/providers/versions/spans';
import { sha256 } from '#util/digest';
import type { Attempt, Judgement } from '../attempt.ts';
import type { PreviousScan, Snapshot } from '../outcome.ts';
import type { Planned } from './planning.ts';
import type { ScanTarget } from '../prepare/target.ts';
import type { WorkingCopy } from '../prepare/working-copy.ts';
import { historySince } from '../history.ts';

export const PENDING_IMPORT = 'An import is pending, and only a normal plan reads its object.';

/** Covers all that a plan is made from, but for the cloud. */
export function basisOf(target: ScanTarget, copy: WorkingCopy): string {
  return sha256(
    [target.digest, copy.modulesDigest, ...copy.providers.packages.map(({ digest }) => digest)].join(),
  );
}

export function historyOf(previous: PreviousScan, target: ScanTarget, copy: WorkingCopy): History {
  return historySince(previous, { inputsDigest: inputsDigestOf(target, copy), state: target.state.header });
}

/** Turns a normal plan into a redacted result, and into what the next scan needs to know. */
export function judge(
  target: ScanTarget,
  { config, log, commit }: Attempt,
  copy: WorkingCopy,
  { plan, notes, schemas }: Planned,
  history: History | null,
): Judgement {
  const { workspace, binary, inputs } = target;
  const state = target.state.header;
  const secrets = log.secrets();
  const accountId = config.accounts[workspace.account ?? '']?.aws?.accountId;
  const { result: analysed, learned } = analyseScan({
    name: workspace.name,
    plan,
    mode: 'normal',
    code: copy.code,
    givenArguments: copy.givenArguments,
    providers: versionsOf(copy.providers.uses),
    history,
    resourceTypes: config.resourceTypes,
    schemas,
    secrets,
    // An empty state that was written only once is what an init against the wrong key leaves.
    stateConfirmed: state.resourceCount !== 0 || state.serial > 1,
    accountConfirmed: accountId !== undefined,
    accountId,
    salt: randomUUID(),
  });
  const result = {
    ...analysed,
    notes: [...notes, ...analysed.notes, ...target.notes, ...copy.providers.notes],
  };
  if (result.status === 'unknown') return { result, snapshot: null };
  const now = new Date().toISOString();
  const snapshot: Snapshot = {
    inputsDigest: inputsDigestOf(target, copy),
    lockFileDigest: inputs.lockFileDigest,
    upstreamDigest: sha256(
      copy.upstream.reads
        .map(({ digest }) => digest)
        .toSorted()
        .join(),
    ),
    commit,
    engine: { name: binary.name, version: binary.version },
    state,
    providers: copy.providers.uses,
    modules: copy.modules,
    inventory: inventoryOf(plan, secrets),
    ...learned,
    lastPlanAt: now,
    lastNormalPlanAt: now,
    lastNormalPlan: {
      basis: basisOf(target, copy),
      refreshDigest: refreshDigest(plan),
      moves: result.moves,
      failedChecks: result.failedChecks,
      notes: result.notes,
    },
    probeBlocker: plan.changes.some(({ importing }) => importing) ? PENDING_IMPORT : null,
  };
  return { result, snapshot };
}

/** The last result again, for a scan that has shown that nothing behind it has changed. */
export function repeat(
  { workspace, state }: Pick<ScanTarget, 'workspace' | 'state'>,
  { commit }: Attempt,
  { snapshot, openFindings }: PreviousScan,
  via: Via,
): { result: Result; snapshot: Snapshot } {
  const { moves = [], failedChecks = [], notes = [] } = snapshot.lastNormalPlan ?? {};
  const result: Result = {
    name: workspace.name,
    status: statusOf(openFindings),
    reason: null,
    message: null,
    via,
    providers: versionsOf(snapshot.providers),
    findings: rankFindings(openFindings),
    moves,
    failedChecks,
    notes,
  };
  return { result, snapshot: { ...snapshot, commit, state: state.header } };
}

function inputsDigestOf({ inputs }: ScanTarget, { modulesDigest }: WorkingCopy): string {
  return sha256(inputs.digest + modulesDigest);
}
