import path from 'node:path';
import { readCode, readLockFile } from '#sources/code';
import type { StateHeader } from '#contracts/state';
import type { Cache } from '#engine/cache';
import type { Engine } from '#engine/command';
import { ScanFailure } from '#engine/failure';
import { installModules } from '#engine/modules';
import { decryptState, installPrivateState } from '#engine/private-state';
import { withScratch } from '#engine/scratch';
import type { GivenArguments } from '#engine/relay/given-arguments';
import { KnownAnswers } from '#engine/relay/known-answers';
import type { Session } from '#engine/relay/recorder';
import type { Code } from '#formats/hcl/code';
import { strangeQuotes, wordsOfCode } from '#formats/secrets/quoted-values';
import { sha256 } from '#util/digest';
import { UserError } from '#util/errors';
import { listed } from '#util/wording';
import { MEGABYTE } from '#system/files';
import type { Attempt } from '../attempt.ts';
import { copyInputs, varFilesAmong } from '../inputs/copy.ts';
import { downloadedMentions } from '../inputs/downloaded.ts';
import { inHome, type Inputs } from '../inputs/inputs.ts';
import { callsOf, downloadsIdentity, moduleUses, oldestModules } from './module-calls.ts';
import { writeEdits } from '../fixes/write-edits.ts';
import type { ModuleUse, ProviderUse } from '../outcome.ts';
import { installProviders, type InstalledProviders } from './provider-choice.ts';
import { stopProviderWrites } from './provider-writes.ts';
import { withRemoteStates } from '../plan/remote-state.ts';
import { withSandbox, type Confined } from './sandbox.ts';
import { codeSecrets, stateIdentifiers, stateSecrets, urlSecrets } from './secrets.ts';
import { stateMoved, type ScanTarget } from './target.ts';
import { checkUnguarded } from './unguarded.ts';
import { Upstream } from '../plan/upstream.ts';

export type PlanReads = { sessions: Session[]; planning: Map<string, Buffer> } | { blocker: string };

/** A private copy of a workspace's code and state, ready to plan. */
export interface WorkingCopy {
  engine: Engine;
  cache: Cache;
  /** Holds the source's files at their whole paths. */
  tree: string;
  /** The real path of the source's top. */
  source: string;
  code: Code;
  /** Of the state's resources and data sources. Null when it is encrypted. */
  stateTypes: string[] | null;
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
  givenArguments?: GivenArguments;
  answers: KnownAnswers;
}

export interface CopyOptions {
  remembered: ProviderUse[];
  forced?: Record<string, string>;
  /** Give several copies of one workspace the same, and their plans read the cloud once between them. */
  answers?: KnownAnswers;
  /** As the last valid scan saw it. */
  previousState?: StateHeader;
}

/** Does the work of `init` from the caches, lends the copy to `work` and deletes it. */
export function withWorkingCopy<Value>(
  target: ScanTarget,
  attempt: Attempt,
  { remembered, forced = {}, answers = new KnownAnswers(), previousState }: CopyOptions,
  work: (copy: WorkingCopy) => Promise<Value>,
): Promise<Value> {
  const { workspace, inputs, binary } = target;
  const { config, log } = attempt;
  const { resolveEvery } = config.scanning;
  return withCopiedFiles(target, attempt, async ({ engine, cache, tree, disk }) => {
    const { cwd, env } = engine;
    const state = await target.backend.readState();
    if (state?.digest !== target.state.digest) throw stateMoved();
    installPrivateState(cwd, workspace.cliWorkspace, state.bytes);

    const lockFile = readLockFile(cwd) ?? [];
    const read = (): Code => readCode(cwd, { tofu: binary.name === 'tofu', boundary: tree });
    let code = read();
    log.hide(() => codeSecrets(code, varFilesAmong(inputs, workspace.varFiles), env));
    log.hide(() => callsOf(code).flatMap(({ source }) => urlSecrets(source)));
    const modulesIdentity = downloadsIdentity(code, target);
    const request = {
      identity: modulesIdentity ?? '',
      remote: modulesIdentity !== null,
      maxAgeMs: Math.min(resolveEvery, oldestModules(code, state.header, previousState)),
    };
    const modulesDigest = code.root.calls.length > 0 ? await installModules(engine, cache, request) : '';
    if (request.remote) code = read();

    const digest = sha256(JSON.stringify([target.digest, modulesDigest, [...(attempt.edits ?? [])]]));
    const wishes = { digest, lockFile, remembered, forced, resolveEveryMs: resolveEvery };
    const providers = await installProviders(engine, cache, wishes);
    attempt.providers = Object.fromEntries(providers.uses.map(({ source, version }) => [source, version]));
    // Code that the engine reads and we cannot could open a backend unseen.
    if (code.problems.length > 0) throw new ScanFailure('invalid-configuration', code.problems.join('\n'));
    if (code.missingModules.length > 0) {
      const message = `Driftline cannot find the code of module ${listed(code.missingModules)}. Check its source.`;
      throw new ScanFailure('invalid-configuration', message);
    }
    stopProviderWrites(cwd, code, providers.uses);
    guardHistory(inputs, attempt, disk);
    checkUnguarded({ code, inputs, engine, disk });
    const clearState = state.types === null ? await decryptState(engine) : state.bytes;
    log.hideInErrors(() => stateSecrets(clearState));
    const harmless = (): string => wordsOfCode(code) + stateIdentifiers(clearState).join('\n');
    log.hideInErrors(() => strangeQuotes(log.errors, harmless));

    const upstream = new Upstream(target.environment, target.openState);
    return withRemoteStates(engine, code, { upstream, log, root: inputs.root, tree }, (served) =>
      work({
        engine: served,
        upstream,
        cache,
        tree,
        source: inputs.boundary,
        code,
        stateTypes: state.types,
        providers,
        modules: moduleUses(code),
        modulesDigest,
        modulesIdentity,
        reads: { blocker: 'No plan has run.' },
        answers,
      }),
    );
  });
}

/** A script that asks git would take a missing `.git` for an answer. Set only now, as git looks for one while it downloads. */
function guardHistory({ boundary }: Inputs, { commit, unit }: Attempt, disk: Confined['disk']): void {
  if (commit !== null && !unit) disk.setTripwires([path.join(boundary, '.git')], () => []);
}

/** Lends `work` a private copy of the workspace's own files, with nothing installed in it. */
export function withCopiedFiles<Value>(
  { workspace, inputs, binary, environment, rules }: ScanTarget,
  attempt: Attempt,
  work: (copy: Pick<WorkingCopy, 'engine' | 'cache' | 'tree'> & Pick<Confined, 'disk'>) => Promise<Value>,
  { isProbe = false } = {},
): Promise<Value> {
  const { config, dataDir, signal, log } = attempt;
  return withScratch(dataDir, workspace.id, async (scratch) => {
    const cache: Cache = { dataDir, scratch, signal, maxBytes: config.scanning.cacheSizeMb * MEGABYTE };
    const tree = path.join(scratch, 'tree');
    await copyInputs(inputs, workspace.varFiles, tree);
    writeEdits(attempt.edits, tree);
    const varFiles = workspace.varFiles.map((file) =>
      path.relative(inputs.root, path.resolve(inputs.root, file)),
    );
    const cwd = path.join(tree, inputs.root);
    const namedByModules = (): string[] =>
      downloadedMentions(cwd).flatMap(({ absolute }) => absolute.map((one) => inHome(one, environment.HOME)));
    const code = { ...inputs, named: inputs.absolute, namedByModules };
    const programs = [binary.path];
    const request = { scratch, rules, environment, programs, code, unit: attempt.unit, isProbe };
    return withSandbox(attempt, request, ({ sandbox, env, disk }) => {
      const engine: Engine = {
        binary,
        cwd,
        varFiles,
        varFlags: workspace.project?.flags,
        env: { ...env, TF_WORKSPACE: workspace.cliWorkspace, TF_IN_AUTOMATION: '1', TF_INPUT: '0' },
        sandbox,
        signal,
        log: log.write,
      };
      return work({ engine, cache, tree, disk });
    }).catch((error: unknown) => {
      // The user mends the original, and the copy is gone by then.
      if (error instanceof UserError) error.message = error.message.replaceAll(tree, '');
      throw error;
    });
  });
}
