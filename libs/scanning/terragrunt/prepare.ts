import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { Workspace } from '#config/workspace';
import { command } from '#engine/command';
import { ScanFailure } from '#engine/failure';
import { installPrivateState } from '#engine/private-state';
import type { Environment } from '#engine/process';
import type { Sandbox } from '#engine/sandbox/sandbox';
import { removeFolder } from '#engine/scratch';
import { startStandIn, type Call } from '#engine/stand-in';
import { messageOf } from '#util/errors';
import { STEERS_THE_ENGINE } from '../prepare/allowlist.ts';
import type { Attempt } from '../attempt.ts';
import { writeEdits } from '../fixes/write-edits.ts';
import { copyFiles } from '../inputs/copy.ts';
import { AccessRules } from '../prepare/access.ts';
import { stateOpener, type OpenState } from '../prepare/open-state.ts';
import { withSandbox } from '../prepare/sandbox.ts';
import { namedSecrets, sensitiveOutputs, stateSecrets } from '../prepare/secrets.ts';
import { Upstream, type StatePlace } from '../plan/upstream.ts';
import { backendOf, inCopy, outputsOf, varFilesOf } from './calls.ts';
import { disarm } from './disarm.ts';
import { imitateRepository } from './repository.ts';
import { runTerragrunt } from './run.ts';
import { chooseTools, type Tools } from './tools.ts';
import { GENERATED, readUnitFiles, type UnitFiles } from './unit-files.ts';
import { ALIAS, aliasedVariables, withheldVariables } from './variables.ts';
import type { RootModule } from '../prepare/root.ts';

const HOOKS_NOTE = 'Terragrunt hooks were not run, because a hook can change things.';
/** Given no outputs at all, Terragrunt would fall back on mock ones. */
const PLACEHOLDER_OUTPUTS = '{"driftline_placeholder":{"sensitive":false,"type":"bool","value":true}}';

interface Session {
  attempt: Attempt;
  tools: Tools;
  tree: string;
  sandbox: Sandbox | null;
  openState: OpenState;
  calls: Call[];
  /** The states of dependencies that have no outputs. */
  empty: string[];
}

/**
 * Runs `terragrunt plan` in a copy, with a stand-in for the engine. Terragrunt does all its usual work,
 * yet nothing opens a backend: the stand-in only notes its commands and answers for dependencies.
 */
export async function prepareUnit(
  workspace: Workspace,
  environment: Environment,
  attempt: Attempt,
): Promise<RootModule> {
  const rules = new AccessRules(attempt, workspace.account);
  const unit = readUnitFiles(workspace, rules, attempt.askedFor);
  const tools = await chooseTools(unit, attempt);
  const scratch = await attempt.scratch(`${workspace.id}-unit`);
  const tree = path.join(scratch, 'tree');
  await copyFiles(unit.files, tree);
  writeEdits(attempt.edits, tree);
  await imitateRepository(workspace, unit.boundary, tree, attempt);

  const openState = stateOpener(workspace, attempt, [tree]);
  const session: Session = { attempt, tools, tree, sandbox: null, openState, calls: [], empty: [] };
  const standIn = await startStandIn(scratch, (call) => answer(call, session));
  const programs = [tools.terragrunt.path, tools.engine.path];
  const request = { scratch, rules, environment, programs, code: unit };
  const texts = await withSandbox(attempt, request, ({ sandbox, env, disk, deny }) => {
    session.sandbox = sandbox;
    attempt.unit = { disk, deny };
    const variables = aliasedVariables(attempt.config, workspace.account);
    return runUnit(unit, { ...env, ...variables, TG_TF_PATH: standIn.program }, session);
  })
    .catch((error: unknown) => {
      const lacksOutput = session.empty.length > 0 && messageOf(error).includes('Unsupported attribute');
      throw (
        standIn.faults[0] ??
        (lacksOutput ? noOutputs(`There are none in ${session.empty.join(', ')}.`) : error)
      );
    })
    .finally(() => standIn.close());
  // A unit can tell Terragrunt to ignore errors.
  if (standIn.faults.length > 0) throw standIn.faults[0];

  const plan = session.calls.findLast(({ args }) => args[0] === 'plan');
  if (!plan)
    throw new ScanFailure(
      'invalid-configuration',
      'Terragrunt started no plan. Check the unit, or exclude it.',
    );
  const state = stateOf(plan, session);
  const prepared: Workspace = {
    ...workspace,
    source: { ...workspace.source, kind: 'git', folder: tree },
    path: path.relative(tree, plan.cwd),
    engine: tools.engine.name,
    backend: state.backend,
    cliWorkspace: plan.env.TF_WORKSPACE ?? workspace.cliWorkspace,
    varFiles: varFilesOf(plan),
  };
  return {
    workspace: prepared,
    environment: { ...environmentOf(plan), ...(environment.HOME && { HOME: environment.HOME }) },
    state: { ...state, cliWorkspace: prepared.cliWorkspace },
    place: unit,
    constraints: tools.constraints,
    digest: unit.digest,
    notes: notesOn(texts, workspace, environment),
  };
}

/** Returns the texts of the Terragrunt files that it met. */
async function runUnit(unit: UnitFiles, env: Environment, session: Session): Promise<string[]> {
  const { attempt, tools, tree, sandbox } = session;
  attempt.log.hide(() => namedSecrets(env));
  const copy = { tree, top: path.join(tree, unit.boundary) };
  const terragrunt = {
    binary: tools.terragrunt,
    env,
    sandbox,
    signal: attempt.signal,
    log: attempt.log.write,
  };
  const texts = await disarm(tree);
  for (const stack of unit.stacks) {
    await removeFolder(path.join(inCopy(stack, tree), GENERATED));
    await runTerragrunt({ ...terragrunt, cwd: path.join(tree, stack) }, ['stack', 'generate'], copy);
    texts.push(...(await disarm(inCopy(stack, tree), tree)));
  }
  await runTerragrunt({ ...terragrunt, cwd: path.join(tree, unit.root) }, ['run', '--', 'plan'], copy);
  return texts;
}

function notesOn(texts: string[], { account }: Workspace, environment: Environment): string[] {
  const notes = texts.some((text) => /\b(before|after)_hook\b/.test(text)) ? [HOOKS_NOTE] : [];
  const withheld = account === null ? withheldVariables(texts, environment) : [];
  if (withheld.length === 0) return notes;
  return [
    ...notes,
    `get_env did not see ${withheld.join(', ')}. To hand a scan such a variable, set it in an account's env.`,
  ];
}

async function answer(made: Call, session: Session): Promise<string> {
  const { engine } = session.tools;
  const call = { ...made, cwd: inCopy(made.cwd, session.tree) };
  session.calls.push(call);
  session.attempt.log.hide(() => namedSecrets(call.env));
  if (call.args[0] === 'output') return dependencyOutputs(call, session);
  const isVersion = /^-*version$/.test(call.args[0] ?? '');
  return isVersion ? `${engine.name === 'tofu' ? 'OpenTofu' : 'Terraform'} v${engine.version}\n` : '';
}

async function dependencyOutputs(call: Call, session: Session): Promise<string> {
  const { log, signal } = session.attempt;
  const env = environmentOf(call);
  const place = stateOf(call, session);
  const { state, location } = await new Upstream(env, session.openState).read(place);
  if (!state) throw noOutputs(`There is no state at ${location}.`);
  log.hideInErrors(() => stateSecrets(state.bytes));
  let outputs = outputsOf(state.bytes);
  if (state.types === null) {
    installPrivateState(call.cwd, 'default', state.bytes);
    const engine = {
      binary: session.tools.engine,
      cwd: call.cwd,
      env,
      sandbox: session.sandbox,
      signal,
      log: log.write,
    };
    const advice = `The state at ${location} cannot be decrypted. Give this unit's account its key.`;
    outputs = await command(engine, ['output', '-json', '-no-color'], { reason: 'state-unreadable', advice });
  }
  log.hide(() => sensitiveOutputs(`{"outputs":${outputs}}`));
  if (outputs.trim() !== '{}') return outputs;
  session.empty.push(location);
  return PLACEHOLDER_OUTPUTS;
}

function noOutputs(detail: string): ScanFailure {
  const advice = 'A dependency has no outputs, and a scan never uses mock ones. Apply the dependency first.';
  return new ScanFailure('dependency-unavailable', `${advice}\n${detail}`);
}

function stateOf(call: Call, { calls, tree, attempt }: Session): StatePlace {
  const init = calls.findLast(({ cwd, args }) => cwd === call.cwd && args[0] === 'init');
  const backend = backendOf(init ?? call, tree);
  attempt.log.hide(() => namedSecrets(backend.settings));
  const [unit = ''] = call.cwd.slice(tree.length).split('/.terragrunt-cache/');
  // Without a path of its own, a local state is wherever Terragrunt last ran the engine.
  const strays =
    backend.type === 'local'
      ? globSync('.terragrunt-cache/**/terraform.tfstate', { cwd: unit, ignore: '**/.terraform/**' })
      : [];
  const folder = strays.length === 1 ? path.join(unit, path.dirname(strays[0] ?? '')) : unit;
  return { backend, cliWorkspace: call.env.TF_WORKSPACE ?? 'default', folder };
}

function environmentOf({ env }: Call): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name]) => name !== 'PWD' && !name.startsWith(ALIAS) && !STEERS_THE_ENGINE.test(name),
    ),
  );
}
