import { stripVTControlCharacters } from 'node:util';
import { unlessNotFound } from '#cloud/fault';
import type { HcpClient } from '#cloud/hcp/client';
import { Assessment, one, PlanPhase, type HcpWorkspace, type Run } from '#cloud/hcp/resources';
import { poll, readRun, speculate } from '#cloud/hcp/runs';
import { failureOf } from '#engine/causes-of-failure';
import { readErrors, readEvents } from '#engine/diagnostics';
import { ScanFailure } from '#engine/failure';
import { parsePlan, type Plan } from '#formats/plan/plan';
import { collectSecrets } from '#formats/secrets/secrets';
import { messageOf } from '#util/errors';
import type { Attempt } from '../attempt.ts';

export interface Remote {
  client: HcpClient;
  organization: string;
  workspace: HcpWorkspace;
}

export interface RemotePlan {
  plan: Plan;
  /** When it read the cloud. */
  at: Date;
  /** The plan or the assessment, in the API. */
  path: string;
}

/** The workspace's health assessment, if it succeeded after `notBefore` and shows the code that is current. */
export async function freshAssessment(
  { client, workspace }: Remote,
  notBefore: number,
  attempt: Attempt,
): Promise<RemotePlan | null> {
  const { assessmentId, currentRunId } = workspace;
  if (!assessmentId) return null;
  const path = `assessment-results/${assessmentId}`;
  const assessment = await unlessNotFound(client.get(path, one(Assessment)));
  if (!assessment?.succeeded || assessment.createdAt.getTime() < notBefore) return null;
  // An assessment plans the code that was last applied, and so misses any that has come since.
  const run = currentRunId ? await readRun(client, currentRunId) : null;
  const applied = run && ['applied', 'planned_and_finished'].includes(run.status);
  if (!applied || run.createdAt > assessment.createdAt || run.configurationId !== workspace.configurationId)
    return null;
  const json = await client.download(`${path}/json-output`);
  attempt.log.write(`Read the health assessment ${assessmentId}`);
  return json && { plan: readPlan(json, attempt), at: assessment.createdAt, path };
}

export async function planRemotely(
  {
    remote,
    configurationId,
    variables,
  }: { remote: Remote; configurationId: string; variables: Record<string, string> },
  refreshOnly: boolean,
  attempt: Attempt,
): Promise<RemotePlan> {
  const { client, workspace } = remote;
  const { signal, log } = attempt;
  const at = new Date();
  const run = await speculate(client, {
    workspaceId: workspace.id,
    configurationId,
    refreshOnly,
    variables,
    signal,
  });
  log.write(
    `The plan-only${refreshOnly ? ', refresh-only' : ''} run ${runUrl(remote, run)} ended as ${run.status}`,
  );
  // A policy or a run task can fail a run whose plan is whole.
  const phase = await client.get(`plans/${run.planId}`, one(PlanPhase));
  if (phase.status !== 'finished') throw await failureOfRun(remote, run, phase.logUrl);
  const json = await poll(() => client.download(`plans/${run.planId}/json-output`), signal);
  return { plan: readPlan(json, attempt), at, path: `plans/${run.planId}` };
}

function runUrl({ client, organization, workspace }: Remote, { id }: Run): string {
  return `https://${client.hostname}/app/${organization}/workspaces/${workspace.name}/runs/${id}`;
}

function readPlan(json: Buffer, { log }: Attempt): Plan {
  try {
    const plan = parsePlan(json.toString());
    log.hide(() => collectSecrets(plan));
    return plan;
  } catch (error) {
    throw new ScanFailure('plan-unreadable', messageOf(error));
  }
}

/** The log gives the reason, but none of its text: Driftline does not know the workspace's secret variables. */
async function failureOfRun(
  remote: Remote,
  run: Run,
  logUrl: string | null | undefined,
): Promise<ScanFailure> {
  const log = logUrl ? String((await remote.client.download(logUrl).catch(() => null)) ?? '') : '';
  const errors = readEvents(log).diagnostics.filter(({ severity }) => severity === 'error');
  const { reason } = failureOf(errors.length > 0 ? errors : readErrors(stripVTControlCharacters(log)), {
    reason: 'plan-failed',
    advice: '',
  });
  return new ScanFailure(
    reason,
    `The plan-only run ended as ${run.status} (${reason}). Fix what its log names: ${runUrl(remote, run)}`,
  );
}
