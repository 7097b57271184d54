import { randomUUID } from 'node:crypto';
import { analyseScan } from '#analysis/fleet/analyse-scan';
import { inventoryOf } from '#analysis/objects';
import { refreshDigest } from '#analysis/refresh-digest';
import type { StateSummary } from '#backends/backend';
import { unlessNotFound } from '#cloud/fault';
import { Commit, one } from '#cloud/hcp/resources';
import { sensitiveVariables } from '#cloud/hcp/workspaces';
import type { Workspace } from '#config/workspace';
import { versionsOf } from '#features/providers/versions/spans';
import type { Plan } from '#formats/plan/plan';
import { sha256 } from '#util/digest';
import type { Attempt, Judgement } from '../attempt.ts';
import type { PreviousScan } from '../outcome.ts';
import { stringsOf } from '../prepare/secrets.ts';
import { readConfiguration } from './configuration.ts';
import type { Remote, RemotePlan } from './plans.ts';
import { providersFromExplorer } from './providers.ts';
import type { RunVariables } from './run-variables.ts';
import { remoteSchemas } from './schemas.ts';
import { historySince } from '../history.ts';

const NO_VERSIONS =
  'Its provider versions are not known, so no shift can be seen. Commit a .terraform.lock.hcl.';
const NO_SCHEMAS = "HCP Terraform did not give the providers' schemas, so the plan was judged without them.";

export interface RemoteSubject {
  workspace: Workspace;
  remote: Remote;
  configurationId: string;
  state: StateSummary;
  variables: RunVariables;
}

/** Covers all that a run plans from, but for the variables and the cloud. */
export function basisOf({ configurationId, state }: RemoteSubject): string {
  return sha256(configurationId + state.digest);
}

/** Variables change in HCP without a new configuration version, and only a plan shows them. */
export function readingOf(plan: Plan): string {
  return sha256(JSON.stringify([refreshDigest(plan), plan.variables, plan.failedChecks.length]));
}

/** Turns a normal plan into a redacted result, and into what the next scan needs to know. */
export async function judgeRemote(
  target: RemoteSubject,
  planned: RemotePlan,
  attempt: Attempt,
  previous: PreviousScan | null,
): Promise<Judgement> {
  const { workspace, remote, configurationId } = target;
  const { header: state } = target.state;
  const { plan, at } = planned;
  const schemas = await remoteSchemas(remote, planned, attempt);
  const path = `configuration-versions/${configurationId}`;
  const archive = await unlessNotFound(remote.client.download(`${path}/download`));
  const configuration =
    archive && (await readConfiguration(archive, remote.workspace.workingDirectory, attempt.dataDir));
  attempt.commit = await unlessNotFound(remote.client.get(`${path}/ingress-attributes`, one(Commit)));
  const providers = configuration?.providers ?? (await providersFromExplorer(remote));
  const inputsDigest = sha256(JSON.stringify([configuration?.digest ?? configurationId, plan.variables]));
  // A plan has them in clear and unmarked, unless the code declares them sensitive too.
  const sensitive = await sensitiveVariables(remote.client, remote.workspace);
  attempt.log.hide(() => sensitive.flatMap((name) => stringsOf(plan.variables[name])));
  const secrets = attempt.log.secrets();

  const { result: analysed, learned } = analyseScan({
    name: workspace.name,
    plan,
    mode: 'normal',
    schemas: schemas ?? undefined,
    code: configuration?.code,
    providers: versionsOf(providers),
    history: previous && historySince(previous, { inputsDigest, state }),
    resourceTypes: attempt.config.resourceTypes,
    secrets,
    stateConfirmed: true,
    salt: randomUUID(),
  });
  const notes = [
    ...analysed.notes,
    ...(schemas ? [] : [NO_SCHEMAS]),
    ...(providers.length === 0 && !configuration?.providers ? [NO_VERSIONS] : []),
  ];
  const result = { ...analysed, notes };
  if (result.status === 'unknown') return { result, snapshot: null };
  const { moves, failedChecks } = result;
  // Only a normal plan reads the object of an import, so no other run may stand in for this one.
  const isImporting = plan.changes.some(({ importing }) => importing);
  return {
    result,
    snapshot: {
      inputsDigest,
      lockFileDigest: configuration?.lockFileDigest ?? null,
      commit: attempt.commit,
      engine: { name: 'terraform', version: plan.engineVersion ?? state.engineVersion ?? '' },
      state,
      providers,
      modules: [],
      inventory: inventoryOf(plan, secrets),
      ...learned,
      lastPlanAt: at.toISOString(),
      lastNormalPlanAt: at.toISOString(),
      lastNormalPlan: {
        basis: isImporting ? '' : basisOf(target),
        refreshDigest: readingOf(plan),
        moves,
        failedChecks,
        notes,
      },
      probeBlocker: 'Its plans run in HCP Terraform.',
    },
  };
}
