import path from 'node:path';
import { Masks } from '#analysis/diff/masks';
import type { IndexedObject } from '#analysis/fleet/indexed-object';
import type { Entry } from '#analysis/fleet/seen';
import type { Finding } from '#contracts/finding';
import { subjectsOf } from '#analysis/subject';
import type { Workspace } from '#config/workspace';
import { ScanFailure } from '#engine/failure';
import { KnownAnswers } from '#engine/relay/known-answers';
import type { Baseline } from '#features/fixes/remedies/baseline';
import type { Program } from '#features/fixes/trace/program';
import { versionsOf } from '#features/providers/versions/spans';
import type { Plan } from '#formats/plan/plan';
import { UserError } from '#util/errors';
import { withAttempt, type Attempt } from '../attempt.ts';
import { realPathOf } from '../inputs/file-set.ts';
import { placeOf } from '../inputs/place.ts';
import type { PreviousScan, ProviderUse } from '../outcome.ts';
import { historyOf, judge } from '../plan/judge.ts';
import { planWhole } from '../plan/planning.ts';
import type { Context } from '../prepare/engine-choice.ts';
import { confirmStateUnmoved, openTarget, stateMoved, type ScanTarget } from '../prepare/target.ts';
import { withWorkingCopy, type WorkingCopy } from '../prepare/working-copy.ts';
import { keepFolder, type KeptFiles } from './disk.ts';
import { addLookUps, takeLookUps, type Wanted } from './look-ups.ts';
import { asPlannedHere } from './remote.ts';

/** A workspace's code as far as it can be known without a plan. */
export function programOf(workspace: Workspace): Program {
  // A unit that a Terragrunt stack generates has no folder of its own.
  const { root: top, boundary } = placeOf({ ...workspace, path: '.' });
  const root = realPathOf(path.join(top, workspace.path)) ?? path.join(top, workspace.path);
  return {
    folder: root,
    varFiles: workspace.varFiles.map((file) => path.resolve(root, file)),
    fromEnvironment: {},
    terragrunt: workspace.engine === 'terragrunt' ? { top: boundary, planned: null } : null,
    cliWorkspace: workspace.cliWorkspace,
    installed: new Map(),
    objects: new Map(),
  };
}

/** What a scan would hand to the fleet's index. */
export interface Reading {
  findings: Finding[];
  entries: Entry[];
  objects: IndexedObject[];
}

export interface FirstPlan {
  reading: Reading;
  baseline: Baseline;
  program: Program;
  kept: KeptFiles;
  commit: string | null;
  engine: string;
}

/** The plans of one workspace for one fix. They see one state, and read the cloud once between them. */
export class Trial {
  private readonly answers = new KnownAnswers();
  private stateDigest: string | null = null;
  private providers: ProviderUse[];
  private planned: Workspace;

  constructor(
    readonly workspace: Workspace,
    private readonly context: Context,
    private readonly previous: PreviousScan | null,
  ) {
    this.planned = workspace;
    this.providers = previous?.snapshot.providers ?? [];
  }

  /** Plans the code as it is. */
  async first(wanted: Wanted[], { lookUp = true } = {}): Promise<FirstPlan> {
    const { workspace } = this;
    if (workspace.problem) throw new UserError(workspace.problem.message);
    this.planned = await asPlannedHere(workspace, this.context);
    let looksUp = false;
    try {
      return await this.withCopy(new Map(), async (target, attempt, copy) => {
        looksUp = lookUp && (await addLookUps(wanted, target, copy));
        return this.read(wanted, target, attempt, copy);
      });
    } catch (error) {
      // A look-up that is denied must not cost the workspace its other fixes.
      if (!looksUp || this.context.signal.aborted) throw error;
      return this.first(wanted, { lookUp: false });
    }
  }

  /** Plans it with these files, by their real paths, in place of its own. */
  patched(edits: ReadonlyMap<string, string>): Promise<Plan> {
    return this.withCopy(edits, async (_, attempt, copy) => {
      const { plan } = await planWhole(copy, attempt, 'normal');
      if (plan.errored || plan.complete === false) throw new UserError('The plan is incomplete.');
      return plan;
    });
  }

  private withCopy<Value>(
    edits: ReadonlyMap<string, string>,
    work: (target: ScanTarget, attempt: Attempt, copy: WorkingCopy) => Promise<Value>,
  ): Promise<Value> {
    return withAttempt(this.workspace, this.context, async (attempt) => {
      attempt.edits = edits;
      const target = await openTarget(this.planned, attempt);
      if ((this.stateDigest ??= target.state.digest) !== target.state.digest) throw stateMoved();
      const options = {
        remembered: this.providers,
        answers: this.answers,
        previousState: this.previous?.snapshot.state,
      };
      const value = await withWorkingCopy(target, attempt, options, (copy) => work(target, attempt, copy));
      await confirmStateUnmoved(target);
      return value;
    });
  }

  private async read(
    wanted: Wanted[],
    target: ScanTarget,
    attempt: Attempt,
    copy: WorkingCopy,
  ): Promise<FirstPlan> {
    const { previous } = this;
    const planned = await planWhole(copy, attempt, 'normal');
    const { plan, ...lookedUp } = takeLookUps(wanted, planned);
    const { result, snapshot } = judge(
      target,
      attempt,
      copy,
      { ...planned, plan },
      previous && historyOf(previous, target, copy),
    );
    if (result.status === 'unknown') throw new ScanFailure('plan-failed', result.message ?? '');
    this.providers = copy.providers.uses;
    const before = {
      ...versionsOf(previous?.snapshot.providers ?? []),
      ...previous?.snapshot.proof?.against,
    };
    const baseline: Baseline = {
      ...{ plan, moves: result.moves, ...lookedUp },
      subjects: new Map(
        subjectsOf(plan, planned.schemas).flatMap((one) => (one.deposed ? [] : [[one.address, one]])),
      ),
      masks: new Masks(planned.plan, attempt.log.secrets()),
      earlierVersions: Object.fromEntries(
        Object.entries(before).filter(([source, version]) => result.providers[source] !== version),
      ),
    };
    const { name, version } = target.binary;
    return {
      baseline,
      reading: {
        findings: result.findings,
        entries: snapshot?.seen?.entries ?? [],
        objects: snapshot?.objects ?? [],
      },
      ...this.programWith(plan, target, copy),
      commit: attempt.commit,
      engine: `${name} ${version}`,
    };
  }

  private programWith(
    plan: Plan,
    { environment }: ScanTarget,
    { code, engine, modules }: WorkingCopy,
  ): Pick<FirstPlan, 'program' | 'kept'> {
    const program = programOf(this.planned);
    const kept: KeptFiles = new Map();
    const installed = new Map<string, string>();
    for (const { key, folder } of code.modules.values()) {
      if (!program.terragrunt && !folder.startsWith('.terraform/')) continue;
      const source = modules.findLast(
        (use) => !use.source.startsWith('.') && `${key}.`.startsWith(`${use.key}.`),
      )?.source;
      installed.set(key, path.resolve(engine.cwd, folder));
      keepFolder(
        kept,
        path.resolve(engine.cwd, folder),
        source ? `the module ${source}` : "the unit's module",
      );
    }
    // Terragrunt passes its inputs in the environment too, and those are traced to its files.
    const given = Object.entries(plan.variables).filter(
      ([name]) => !program.terragrunt && `TF_VAR_${name}` in environment,
    );
    return {
      kept,
      program: {
        ...program,
        installed,
        fromEnvironment: Object.fromEntries(given),
        terragrunt: program.terragrunt && { ...program.terragrunt, planned: engine.cwd },
        objects: new Map(
          plan.state.filter(({ deposed }) => !deposed).map(({ address, values }) => [address, values]),
        ),
      },
    };
  }
}
