import path from 'node:path';
import type { Backend, StateSummary } from '#backends/backend';
import { isInside } from '#config/module-folder';
import type { Workspace } from '#config/workspace';
import type { Binary } from '#engine/binaries';
import { ScanFailure } from '#engine/failure';
import type { Environment } from '#engine/process';
import manifest from '#manifest' with { type: 'json' };
import { sha256 } from '#util/digest';
import { AccessRules } from './access.ts';
import { INCIDENTAL } from './allowlist.ts';
import type { Attempt } from '../attempt.ts';
import { chooseEngine } from './engine-choice.ts';
import { realPathOf } from '../inputs/file-set.ts';
import { placeOf } from '../inputs/place.ts';
import { readInputs, rootFolder, type Inputs } from '../inputs/inputs.ts';
import { stateOpener, type OpenState } from './open-state.ts';
import { rootModuleOf } from './root-module.ts';

/** All that can be known of a workspace without starting an engine. */
export interface ScanTarget {
  /** For a Terragrunt unit, the plain root module that it stands for. */
  workspace: Workspace;
  environment: Environment;
  rules: AccessRules;
  inputs: Inputs;
  binary: Binary;
  backend: Backend;
  /** For the other states that its code reads. */
  openState: OpenState;
  state: StateSummary;
  notes: string[];
  /** Covers the files, lock file, variables, environment less rotating credentials, engine and state. */
  digest: string;
}

export async function openTarget(configured: Workspace, attempt: Attempt): Promise<ScanTarget> {
  const { config } = attempt;
  const root = await rootModuleOf(configured, attempt);
  const { workspace, environment, notes } = root;
  const rules = new AccessRules(attempt, workspace.account, varFilesOf(configured));
  const inputs = readInputs(workspace, environment, rules, attempt.askedFor);
  const openState = stateOpener(configured, attempt, attempt.unit ? [attempt.unit.disk.tree] : []);
  const backend = await openState({ ...root.state, environment });
  const state = existing(await backend.peekState(), backend);
  attempt.state = state.header;
  attempt.backend = backend;
  const constraints = [...root.constraints, ...inputs.requiredVersions];
  const binary = await chooseEngine(workspace.engine, constraints, root.place, attempt);

  const settings = Object.entries(environment).filter(([name]) => !INCIDENTAL.test(name));
  const covered = {
    files: [inputs.digest, inputs.lockFileDigest, root.digest],
    settings: settings.map(String).toSorted(),
    engine: [binary.name, binary.version],
    state: [backend.location, state.digest],
    analysis: [manifest.version, config.resourceTypes],
  };
  return {
    workspace,
    environment,
    rules,
    inputs,
    binary,
    backend,
    openState,
    state,
    notes,
    digest: sha256(JSON.stringify(covered)),
  };
}

/** Those that the configuration names outside the source. One inside could be a link to any file. */
function varFilesOf(workspace: Workspace): string[] {
  if (workspace.varFiles.length === 0) return [];
  const { boundary } = placeOf({ ...workspace, path: '.' });
  const files = workspace.varFiles.map((file) => path.resolve(rootFolder(workspace), file));
  return files.flatMap((file) => (isInside(boundary, file) ? [] : (realPathOf(file) ?? [])));
}

/** The engine would plan a missing state as all new, and some backends would create it. */
export function existing(state: StateSummary | null, { location }: Backend): StateSummary {
  if (state) return state;
  throw new ScanFailure(
    'missing-state',
    `There is no state at ${location}. If this code was never applied, exclude it. ` +
      "Otherwise check the backend's settings, the CLI workspace and the account.",
  );
}

export function stateMoved(): ScanFailure {
  return new ScanFailure(
    'state-moved',
    'The state was written during the scan, so its result was discarded. Scan again once the apply has ended.',
  );
}

export async function confirmStateUnmoved({
  backend,
  state,
}: Pick<ScanTarget, 'backend' | 'state'>): Promise<void> {
  if ((await backend.peekState())?.digest !== state.digest) throw stateMoved();
}
