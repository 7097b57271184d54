import path from 'node:path';
import { isLocalSource, readCode, readLockFile } from '#config/code';
import type { Cache } from '#engine/cache';
import type { Engine } from '#engine/command';
import { installModules } from '#engine/modules';
import { installPrivateState } from '#engine/private-state';
import { withScratch } from '#engine/scratch';
import type { Session } from '#engine/relay/recorder';
import type { Code } from '#formats/code';
import { MEGABYTE } from '#system/files';
import type { Attempt } from './attempt.ts';
import { copyInputs, varFilesAmong } from './inputs/copy.ts';
import type { ModuleUse, ProviderUse } from './outcome.ts';
import { withPrivateHome } from './private-home.ts';
import { installProviders, type InstalledProviders } from './provider-choice.ts';
import { withRemoteStates } from './remote-state.ts';
import { codeSecrets, stateSecrets, urlSecrets } from './secrets.ts';
import { stateMoved, type Subject } from './subject.ts';
import { Upstream } from './upstream.ts';

export type PlanReads = { sessions: Session[] } | { blocker: string };

/** A private copy of a workspace's code and state, ready to plan. */
export interface WorkingCopy {
  engine: Engine;
  cache: Cache;
  /** Holds the source's files at their whole paths. */
  tree: string;
  code: Code;
  /** Of the state's resources and data sources. Null when it is encrypted. */
  stateTypes: string[] | null;
  /** As the engine is given them. */
  varFiles: string[];
  providers: InstalledProviders;
  modules: ModuleUse[];
  /** Of the downloaded modules' files. */
  modulesDigest: string;
  /** The other workspaces' states that plans of this copy have read. */
  upstream: Upstream;
  /** Names them in the cache. Null where all modules are local. */
  modulesIdentity: string | null;
  /** What the latest plan of this copy asked of its providers. */
  reads: PlanReads;
}

export interface CopyOptions {
  remembered: ProviderUse[];
  forced?: Record<string, string>;
}

/** Does the work of `init` from the caches, lends the copy to `work` and deletes it. */
export function withWorkingCopy<Value>(
  subject: Subject,
  attempt: Attempt,
  { remembered, forced = {} }: CopyOptions,
  work: (copy: WorkingCopy) => Promise<Value>,
): Promise<Value> {
  const { workspace, inputs, binary } = subject;
  const { config, log } = attempt;
  const { resolveEvery } = config.scanning;
  return withCopiedFiles(subject, attempt, async ({ engine, cache, tree }) => {
    const { cwd, env } = engine;
    const state = await subject.backend.readState();
    if (state?.digest !== subject.state.digest) throw stateMoved();
    installPrivateState(cwd, workspace.cliWorkspace, state.bytes);
    log.hideInErrors(() => stateSecrets(state.bytes));

    const lockFile = readLockFile(cwd) ?? [];
    const read = (): Code => readCode(cwd, { tofu: binary.name === 'tofu', boundary: tree });
    let code = read();
    log.hide(() => codeSecrets(code, varFilesAmong(inputs, workspace.varFiles), env));
    const calls = callsOf(code);
    const remote = calls.some(({ source }) => !isLocalSource(source));
    // OpenTofu can compute a source from variables.
    const computed = calls.some(({ computed }) => computed) && inputs.digest;
    const identity = JSON.stringify([
      binary.name,
      workspace.account,
      env.TF_CLI_CONFIG_FILE,
      calls,
      computed,
    ]);
    log.hide(() => callsOf(code).flatMap(({ source }) => urlSecrets(source)));
    const varFiles = workspace.varFiles.map((file) =>
      path.relative(inputs.root, path.resolve(inputs.root, file)),
    );
    const modulesDigest =
      calls.length > 0
        ? await installModules(engine, cache, { identity, remote, maxAgeMs: resolveEvery })
        : '';
    if (remote) code = read();

    const wishes = { lockFile, remembered, forced, resolveEveryMs: resolveEvery };
    const providers = await installProviders(engine, cache, wishes);
    attempt.providers = Object.fromEntries(providers.uses.map(({ source, version }) => [source, version]));
    const upstream = new Upstream(subject.environment, attempt.signal);
    return withRemoteStates(engine, code, { upstream, log, root: inputs.root, tree }, (served) =>
      work({
        engine: served,
        upstream,
        cache,
        tree,
        code,
        stateTypes: state.types,
        varFiles,
        providers,
        modules: moduleUses(code),
        modulesDigest,
        modulesIdentity: remote ? identity : null,
        reads: { blocker: 'No plan has run.' },
      }),
    );
  });
}

/** Lends `work` a private copy of the workspace's own files, with nothing installed in it. */
export function withCopiedFiles<Value>(
  { workspace, inputs, binary, environment }: Subject,
  { config, dataDir, signal, log }: Attempt,
  work: (copy: Pick<WorkingCopy, 'engine' | 'cache' | 'tree'>) => Promise<Value>,
): Promise<Value> {
  return withScratch(dataDir, workspace.id, async (scratch) => {
    const cache: Cache = { dataDir, scratch, signal, maxBytes: config.scanning.cacheSizeMb * MEGABYTE };
    const tree = path.join(scratch, 'tree');
    await copyInputs(inputs, workspace.varFiles, tree);
    const env = {
      ...withPrivateHome(environment, scratch),
      TF_WORKSPACE: workspace.cliWorkspace,
      TF_IN_AUTOMATION: '1',
      TF_INPUT: '0',
    };
    const engine: Engine = { binary, cwd: path.join(tree, inputs.root), env, signal, log: log.write };
    return work({ engine, cache, tree });
  });
}

function callsOf(code: Code): { key: string; source: string; version: string | null; computed: boolean }[] {
  return [...code.modules.values()].flatMap(({ key, calls }) =>
    calls.map(({ name, source, version, attributes }) => ({
      key: key === '' ? name : `${key}.${name}`,
      source,
      version,
      computed: source === '' || (version === null && attributes.has('version')),
    })),
  );
}

function moduleUses(code: Code): ModuleUse[] {
  return callsOf(code)
    .filter(({ source }) => !isLocalSource(source))
    .map(({ key, source, version }) => ({
      key,
      source: source.replace(/(?<=:\/\/)[^/]*@/, '').replace(/\?.*/, ''),
      version: code.modules.get(key)?.version ?? /[?&]ref=([^&]+)/.exec(source)?.[1] ?? null,
      constraint: version,
    }));
}
