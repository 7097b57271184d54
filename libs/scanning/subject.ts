import path from 'node:path';
import type { Backend, StateSummary } from '#backends/backend';
import { openBackend } from '#backends/registry';
import type { Workspace } from '#config/workspace';
import type { Binary } from '#engine/binaries';
import { ScanFailure } from '#engine/failure';
import { headCommit } from '#engine/git';
import type { Environment } from '#engine/process';
import { sha256 } from '#system/digest';
import { existsSync } from 'node:fs';
import { INCIDENTAL } from './allowlist.ts';
import type { Attempt } from './attempt.ts';
import { chooseEngine } from './engine-choice.ts';
import { accountEnvironment, referencedValues } from './environment.ts';
import { readInputs, rootFolder, type Inputs } from './inputs/inputs.ts';
import { namedSecrets } from './secrets.ts';

/** All that can be known of a workspace without starting an engine or copying a file. */
export interface Subject {
  workspace: Workspace;
  environment: Environment;
  inputs: Inputs;
  binary: Binary;
  backend: Backend;
  state: StateSummary;
  /** Covers the files, lock file, variables, environment less rotating credentials, engine and state. */
  digest: string;
}

export async function openSubject(workspace: Workspace, attempt: Attempt): Promise<Subject> {
  const { config, dataDir, signal, log } = attempt;
  log.hide(() =>
    referencedValues([config.accounts[workspace.account ?? ''], workspace.backendConfig]).filter(
      (value) => value.length >= 8,
    ),
  );
  log.hide(() => namedSecrets(workspace.backend.settings));
  const environment = await accountEnvironment(config, workspace.account);
  log.hide(() => namedSecrets(environment));

  const inputs = readInputs(workspace, environment, dataDir);
  attempt.commit = await commitOf(workspace, inputs, signal);
  const { cliWorkspace } = workspace;
  const folder = rootFolder(workspace);
  const backend = await openBackend({
    backend: workspace.backend,
    cliWorkspace,
    folder,
    environment,
    signal,
  });
  const state = existing(await backend.peekState(), backend);
  attempt.state = state.header;
  const binary = await chooseEngine(workspace.engine, inputs.requiredVersions, inputs, attempt);

  const settings = Object.entries(environment).filter(([name]) => !INCIDENTAL.test(name));
  const parts = [
    inputs.digest,
    inputs.lockFileDigest,
    settings.map(String).toSorted(),
    binary.name,
    binary.version,
  ];
  const digest = sha256(JSON.stringify([...parts, backend.location, state.digest]));
  return { workspace, environment, inputs, binary, backend, state, digest };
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
}: Pick<Subject, 'backend' | 'state'>): Promise<void> {
  if ((await backend.peekState())?.digest !== state.digest) throw stateMoved();
}

async function commitOf(
  { source }: Workspace,
  { boundary }: Inputs,
  signal: AbortSignal,
): Promise<string | null> {
  if (source.kind === 'git') return path.basename(boundary);
  return existsSync(path.join(boundary, '.git')) ? headCommit(boundary, signal) : null;
}
