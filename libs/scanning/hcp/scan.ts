import { createContext } from '#analysis/context';
import { openBackend } from '#backends/registry';
import type { HcpWorkspace } from '#cloud/hcp/resources';
import { nameOf, openHcpTarget } from '#cloud/hcp/target';
import { readWorkspace } from '#cloud/hcp/workspaces';
import { identifySource } from '#config/sources';
import type { Workspace } from '#config/workspace';
import { ScanFailure } from '#engine/failure';
import { PRODUCTION } from '#util/names';
import { utcMinute } from '#util/wording';
import { HOUR } from '#util/time';
import type { Attempt, Judgement } from '../attempt.ts';
import { environmentBeforeRole, referencedSecrets } from '../prepare/environment.ts';
import type { PreviousScan } from '../outcome.ts';
import { confirmStateUnmoved, existing } from '../prepare/target.ts';
import { repeat } from '../plan/judge.ts';
import { freshAssessment, planRemotely, type RemotePlan } from './plans.ts';
import { basisOf, judgeRemote, readingOf, type RemoteSubject } from './judge.ts';
import { runVariables } from './run-variables.ts';

const ASSESSMENT_MAX_AGE_MS = 24 * HOUR;
const NORMAL_PLAN_EVERY_MS = 23 * HOUR;

interface ScanOptions {
  previous: PreviousScan | null;
  /** Queue a normal plan, even where an assessment or a refresh-only run would do. */
  full: boolean;
}

/** Scans a workspace of HCP Terraform where its plans run: there, or with `scanHere` in local execution. */
export async function scanOnHcp(
  workspace: Workspace,
  attempt: Attempt,
  options: ScanOptions,
  scanHere: (workspace: Workspace) => Promise<Judgement>,
): Promise<Judgement> {
  const { cliWorkspace, backend: settings } = workspace;
  const { config, signal } = attempt;
  const environment = environmentBeforeRole(config, workspace.account);
  const target = await openHcpTarget(settings, cliWorkspace, environment, signal);
  const { client, organization } = target;
  const remote = {
    client,
    organization,
    workspace: await readWorkspace(client, organization, nameOf(target)),
  };
  const { runsLocally, configurationId, name } = remote.workspace;
  const notes = settingNotes(workspace, remote.workspace);

  if (runsLocally && workspace.source.kind !== 'hcp') {
    // Under a cloud block, terraform.workspace is the remote name.
    return withNotes(
      await scanHere(settings.type === 'cloud' ? { ...workspace, cliWorkspace: name } : workspace),
      notes,
    );
  }
  const backend = await openBackend({ backend: settings, cliWorkspace, folder: '.', environment, signal });
  const state = existing(await backend.peekState(), backend);
  attempt.state = state.header;
  attempt.backend = backend;
  if (runsLocally || !configurationId) {
    const problem = runsLocally ? 'It is set to local execution' : 'It has no configuration version';
    const advice =
      'so HCP Terraform cannot plan it. Use remote execution, or scan its code with a path or git source.';
    throw new ScanFailure('source-unavailable', [`${problem}, ${advice}`, ...notes].join(' '));
  }
  attempt.log.hide(() => referencedSecrets(config.accounts[workspace.account ?? '']));
  const variables = await runVariables(workspace, remote, environment);
  const judgement = await planAndJudge(
    { workspace, remote, configurationId, state, variables },
    attempt,
    options,
  );
  await confirmStateUnmoved({ backend, state });
  return withNotes(judgement, notes);
}

/** The cheapest look first: an assessment, else a refresh-only run. A normal plan follows only on news. */
async function planAndJudge(
  target: RemoteSubject,
  attempt: Attempt,
  { previous, full }: ScanOptions,
): Promise<Judgement> {
  const { remote, variables } = target;
  // An assessment plans with the workspace's own variables alone.
  const assessment =
    full || Object.keys(variables).length > 0
      ? null
      : await freshAssessment(remote, oldestUsable(target, attempt, previous?.snapshot.lastPlanAt), attempt);
  const fromAssessment = assessment
    ? [`This is HCP Terraform's health assessment of ${utcMinute(assessment.at)}.`]
    : [];
  const before = previous?.snapshot;
  const sameBasis = before?.lastNormalPlan?.basis === basisOf(target);
  const again = ({ at }: RemotePlan): Judgement | null => {
    if (!previous) return null;
    attempt.commit = previous.snapshot.commit;
    const { result, snapshot } = repeat(target, attempt, previous, 'plan');
    return withNotes({ result, snapshot: { ...snapshot, lastPlanAt: at.toISOString() } }, fromAssessment);
  };

  if (assessment && !createContext({ name: '', plan: assessment.plan }).refreshOnly) {
    const known = sameBasis && before.lastPlanAt === assessment.at.toISOString() ? again(assessment) : null;
    return known ?? withNotes(await judgeRemote(target, assessment, attempt, previous), fromAssessment);
  }
  if (
    !full &&
    sameBasis &&
    Math.abs(Date.now() - Date.parse(before.lastNormalPlanAt)) < NORMAL_PLAN_EVERY_MS
  ) {
    const refreshed = assessment ?? (await planRemotely(target, true, attempt));
    const known =
      !refreshed.plan.errored &&
      readingOf(refreshed.plan) === before.lastNormalPlan?.refreshDigest &&
      again(refreshed);
    if (known) return known;
  }
  return judgeRemote(target, await planRemotely(target, false, attempt), attempt, previous);
}

/** An assessment from before the state, or before the last scan's plan, would bring back an older picture. */
function oldestUsable(
  { workspace, state }: RemoteSubject,
  { config }: Attempt,
  lastPlanAt: string | undefined,
): number {
  const [maxAge = ASSESSMENT_MAX_AGE_MS] = config.sources.flatMap((source) =>
    'hcp' in source && identifySource(source).name === workspace.source.name
      ? (source.assessmentMaxAge ?? [])
      : [],
  );
  const times = [state.header.writtenAt, lastPlanAt].flatMap((time) => (time ? Date.parse(time) : []));
  return Math.max(Date.now() - maxAge, ...times);
}

function settingNotes({ environment }: Workspace, { runsLocally, autoApply }: HcpWorkspace): string[] {
  if (!PRODUCTION.test(environment ?? '')) return [];
  if (runsLocally)
    return ['This production workspace uses local execution, so its applies pass no policy or run task.'];
  return autoApply
    ? ['This production workspace applies automatically, so nobody reads a plan before it runs.']
    : [];
}

function withNotes({ result, snapshot }: Judgement, notes: string[]): Judgement {
  return { result: { ...result, notes: [...notes, ...result.notes] }, snapshot };
}
