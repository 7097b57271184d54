import path from 'node:path';
import { memoize } from 'es-toolkit';
import { isInside } from '#config/module-folder';
import type { Workspace } from '#config/workspace';
import type { Finding } from '#contracts/finding';
import type { FixResult, LeftOut, PlanProof } from '#contracts/fix';
import { blameFor, namedIn, suspectsOf, tiedTo, withUnplannedLines } from '#features/fixes/blame';
import { draft, fixed, leftOut, type Drafted, type Task } from '#features/fixes/draft';
import { Editor, type Surroundings } from '#features/fixes/edit/editor';
import { formatPatch, likeOriginal, type FileChange } from '#features/fixes/patch';
import { countsOf, differencesBetween, objectionsTo } from '#features/fixes/proof';
import { asChosen, type Choice, type Chosen } from '#features/fixes/selection';
import { planOfRemainder, type Run } from '#features/fixes/remainder';
import { referencesOf } from '#features/fixes/remedies/references';
import { Module } from '#features/fixes/trace/program';
import { Sources } from '#features/fixes/trace/sources';
import type { Plan } from '#formats/plan/plan';
import { groupBy, unique } from '#util/collections';
import { UserError } from '#util/errors';
import { listed } from '#util/wording';
import { placeOf, type Place } from '../inputs/place.ts';
import { realPathOf } from '../inputs/file-set.ts';
import type { PreviousScan } from '../outcome.ts';
import type { Context } from '../prepare/engine-choice.ts';
import { readersAmong, RepositoryDisk, whyOutOfReach } from './disk.ts';
import type { Wanted } from './look-ups.ts';
import { programOf, Trial, type FirstPlan, type Reading } from './trial.ts';

/** Where the engine rejects a patch and makes no plan, it gets it without the edit to blame, this many times in all. */
const MOST_REJECTIONS = 3;

export interface FixOptions extends Context {
  /** Every workspace that can be planned here. Those that read an edited file are. */
  fleet: Workspace[];
  /** This source's workspaces that cannot be planned here. Their var files are not known. */
  outOfReach?: Workspace[];
  previous(workspace: Workspace): Promise<PreviousScan | null>;
  /** Null leaves a finding alone. */
  choose(workspace: Workspace, finding: Finding): Choice | null;
  /** Objects in no state: those to adopt, and those that were added to a managed one. */
  unmanaged(workspace: Workspace): Promise<Wanted[]>;
  findingsOf(workspace: Workspace, readings: ReadonlyMap<Workspace, Reading>): Promise<Finding[]>;
  /** Runs one plan within the limits of its account. */
  limit: <Value>(workspace: Workspace, plan: () => Promise<Value>) => Promise<Value>;
  onPlan?(workspace: Workspace, isPatched: boolean): void;
}

export interface ProvenFix {
  result: FixResult;
  /** The repository's root. */
  top: string;
  /** Whole files, which can hold secrets. */
  changes: FileChange[];
  /** The findings that it fixes, and the choices that were made for them. */
  findings: Finding[];
  chosen: Chosen[];
  /** The workspaces that were to be fixed and could not be planned. */
  problems: string[];
}

export function topOf(workspace: Workspace): string | null {
  return workspace.source.folder === null ? null : placeOf({ ...workspace, path: '.' }).boundary;
}

interface Planned extends FirstPlan {
  trial: Trial;
}

interface Verdict {
  proof: PlanProof | null;
  blamed: [Drafted, reason: string][];
}

/** Edits, and the code that they give. */
interface Patch {
  drafted: Drafted[];
  sources: Sources;
  changes: FileChange[];
}

/** By workspace: its one plan with a patch, and the edits that reached it then. */
type Runs = Map<Workspace, Run & { reaching: Drafted[] }>;

/** Drafts and proves the patches of one repository. */
export class Repository {
  private readonly disk: RepositoryDisk;
  private readonly fleet: Workspace[];
  private readonly planned = new Map<string, Planned>();
  private readonly programOf = memoize((workspace: Workspace) => ({
    name: workspace.name,
    program: programOf(workspace),
  }));
  private readonly readersOf = memoize((file: string) =>
    readersAmong(this.fleet, file, this.options.dataDir),
  );

  constructor(
    private readonly place: Place,
    private readonly options: FixOptions,
  ) {
    this.disk = new RepositoryDisk(
      place,
      memoize((file: string) => whyOutOfReach(file, options)),
    );
    const sources = [...groupBy(options.fleet, ({ source }) => source.folder).values()];
    this.fleet = sources.filter(([first]) => first && topOf(first) === place.boundary).flat();
  }

  async fix(targets: Workspace[]): Promise<ProvenFix> {
    const problems: string[] = [];
    const plans = targets.map((workspace) =>
      this.plan(workspace).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        problems.push(`${workspace.name}: ${error.message}`);
      }),
    );
    await Promise.all(plans);
    const readings = new Map(
      [...this.planned.values()].map(({ trial, reading }) => [trial.workspace, reading]),
    );
    const found: Task[][] = [];
    for (const workspace of targets)
      if (readings.has(workspace)) found.push(await this.tasksOf(workspace, readings));
    this.options.signal.throwIfAborted();
    const runs: Runs = new Map();
    const left: LeftOut[] = [];
    for (let open = found.flat(), rejections = 0; ;) {
      const { sources, drafted, refused } = this.draftAll(open);
      const changes = this.changesIn(sources);
      const verdicts = await this.judge({ drafted, sources, changes }, runs);
      const failed = new Map(verdicts.flatMap(({ blamed }) => blamed).toReversed());
      if (verdicts.some(({ proof }) => !proof) && ++rejections >= MOST_REJECTIONS)
        for (const one of drafted.filter((other) => !failed.has(other)))
          failed.set(one, tiedTo([...failed.keys()]));
      left.push(
        ...refused,
        ...[...failed].map(([{ task }, reason]) => leftOut(task, reason, this.plannedFor(task).baseline)),
      );
      open = drafted.flatMap((one) => (failed.has(one) ? [] : one.task));
      if (failed.size > 0) continue;
      const result: FixResult = {
        source: targets[0]?.source.name ?? '',
        commit: [...this.planned.values()][0]?.commit ?? null,
        patch: formatPatch(changes, this.holdsSecret),
        files: changes.map(({ name }) => name),
        fixed: drafted.map((one) => fixed(one, this.plannedFor(one.task).baseline)),
        leftOut: left,
        proof: verdicts.flatMap(({ proof }) => proof ?? []),
        provenAt: new Date().toISOString(),
      };
      const tasks = drafted.flatMap(({ task }) => ('finding' in task ? task : []));
      const chosen = tasks.map(({ finding, choice }) => asChosen(finding, choice));
      return {
        result,
        top: this.place.boundary,
        changes,
        problems,
        findings: tasks.map(({ finding }) => finding),
        chosen,
      };
    }
  }

  private readonly holdsSecret = (line: string): boolean =>
    [...this.planned.values()].some(({ baseline }) => baseline.masks.redactor.text(line) !== line);

  private plannedFor({ workspace }: Task): Planned {
    const planned = this.planned.get(workspace);
    if (!planned) throw new Error(`${workspace} was not planned.`);
    return planned;
  }

  private async plan(workspace: Workspace): Promise<Planned> {
    const { options } = this;
    const known = this.planned.get(workspace.name);
    if (known) return known;
    const trial = new Trial(workspace, options, await options.previous(workspace));
    const wanted = await options.unmanaged(workspace);
    const first = await options.limit(workspace, () => {
      options.onPlan?.(workspace, false);
      return trial.first(wanted);
    });
    for (const [file, kept] of first.kept) this.disk.kept.set(file, kept);
    this.planned.set(workspace.name, { ...first, trial });
    return { ...first, trial };
  }

  private async tasksOf(workspace: Workspace, readings: Map<Workspace, Reading>): Promise<Task[]> {
    const { baseline } = await this.plan(workspace);
    const findings = await this.options.findingsOf(workspace, readings);
    const tasks = findings.flatMap((finding): Task[] => {
      const choice = this.options.choose(workspace, finding);
      return choice ? [{ workspace: workspace.name, finding, choice }] : [];
    });
    const objects = baseline.unmanaged.filter(({ attachedTo }) => attachedTo === null);
    return [...tasks, ...objects.map((object) => ({ workspace: workspace.name, object }))];
  }

  private draftAll(tasks: Task[]): { sources: Sources; drafted: Drafted[]; refused: LeftOut[] } {
    const all = {
      sources: new Sources(this.disk, this.holdsSecret),
      drafted: [] as Drafted[],
      refused: [] as LeftOut[],
    };
    const folders = unique(this.fleet.map(({ source }) => realPathOf(source.folder ?? '') ?? ''));
    for (const [name, own] of groupBy(tasks, ({ workspace }) => workspace)) {
      const { baseline, program } = this.plannedFor(own[0] as Task);
      const surroundings: Surroundings = {
        readersOf: (file) =>
          this.readersOf(file)
            .filter((reader) => reader.name !== name)
            .map((reader) => this.programOf(reader)),
        nameOf: (file) => this.disk.nameOf(file),
        hasUnseenReaders: (file) =>
          isInside(this.place.boundary, file) && !folders.some((folder) => isInside(folder, file)),
        referencesIn: referencesOf(baseline.plan),
      };
      const editor = new Editor(program, all.sources, surroundings);
      const { drafted, refused } = draft(own, baseline, editor, this.holdsSecret);
      all.sources = editor.sources;
      all.drafted.push(...drafted);
      all.refused.push(...refused);
    }
    return all;
  }

  private changesIn(sources: Sources): FileChange[] {
    return sources.editedFiles().flatMap((file) => {
      const before = this.disk.original(file);
      const after = likeOriginal(before ?? '', sources.textOf(file));
      return after === before ? [] : [{ name: path.relative(this.place.boundary, file), before, after }];
    });
  }

  private async judge(patch: Patch, runs: Runs): Promise<Verdict[]> {
    const reading = new Set(
      patch.changes.flatMap(({ name }) => this.readersOf(path.join(this.place.boundary, name))),
    );
    const involved = this.fleet.filter(
      (one) => reading.has(one) || patch.drafted.some(({ task }) => task.workspace === one.name),
    );
    const verdicts = await Promise.all(involved.map((workspace) => this.judgeIn(workspace, patch, runs)));
    this.options.signal.throwIfAborted();
    return verdicts;
  }

  private async judgeIn(workspace: Workspace, patch: Patch, runs: Runs): Promise<Verdict> {
    const { name } = workspace;
    const own = patch.drafted.filter(({ task }) => task.workspace === name);
    const reaching = patch.drafted.filter(
      (one) => own.includes(one) || one.files.some((file) => this.readersOf(file).includes(workspace)),
    );
    const inWorkspace = (one: Drafted, reason: string): [Drafted, string] => [
      one,
      `${own.includes(one) ? '' : `${name} reads a file that would change. `}${reason} The edit was to ${listed(one.files.map((file) => this.disk.nameOf(file))) || 'a value that it shares'}.`,
    ];
    let stage = 'It cannot be planned:';
    try {
      const { baseline, engine } = await this.plan(workspace);
      stage = 'With the patch, the plan fails:';
      const { plan, takenOut, tied } = await this.planPatched(workspace, patch, reaching, runs);
      const proposals = own.map(({ proposal }) => proposal);
      const objections =
        own.length > 0
          ? objectionsTo(proposals, baseline.plan, plan)
          : differencesBetween(baseline.plan, plan);
      const proof: PlanProof = {
        ...{ workspace: name, role: own.length > 0 ? 'fixed' : 'shares-files', engine },
        ...{ before: countsOf(baseline.plan), after: countsOf(plan), editsTakenOut: takenOut.length },
      };
      if (tied.length > 0) return { proof, blamed: tied.map((one) => [one, tiedTo(takenOut)]) };
      const blamed = blameFor(objections, reaching).map(([one, { message }]): [Drafted, string] =>
        takenOut.length > 0 ? [one, tiedTo(takenOut)] : inWorkspace(one, baseline.masks.prose(message)),
      );
      return { proof, blamed };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const { folders } = Module.root(this.planned.get(name)?.program ?? programOf(workspace), patch.sources);
      const named = namedIn(error.message, reaching, patch.sources, folders);
      const advice =
        named.length === 0 && reaching.length > 1
          ? ' It names no edit, so try this one alone, with --address.'
          : '';
      const reason = `${stage} ${error.message.replace(/\.?$/, '.')}${advice}`;
      return {
        proof: null,
        blamed: (named.length > 0 ? named : reaching).map((one) => inWorkspace(one, reason)),
      };
    }
  }

  /** Runs the engine once. After that, `tied` are the edits that cannot be proven apart from those taken out since. */
  private async planPatched(
    workspace: Workspace,
    { sources, changes }: Patch,
    reaching: Drafted[],
    runs: Runs,
  ): Promise<{ plan: Plan; takenOut: Drafted[]; tied: Drafted[] }> {
    const { trial, baseline, program } = await this.plan(workspace);
    const patched = runs.get(workspace);
    if (!patched) {
      const edits = new Map(changes.map(({ name, after }) => [path.join(this.place.boundary, name), after]));
      const plan = await this.options.limit(workspace, () => {
        this.options.onPlan?.(workspace, true);
        return trial.patched(edits);
      });
      runs.set(workspace, { sources, plan, reaching });
      return { plan, takenOut: [], tied: [] };
    }
    const kept = new Set(reaching.map(({ task }) => task));
    const takenOut = patched.reaching.filter(({ task }) => !kept.has(task));
    // Another version of a provider can plan every resource differently.
    if (takenOut.length > 0 && patched.reaching.some(({ proposal }) => proposal.remedy === 'pin'))
      return { plan: patched.plan, takenOut, tied: reaching };
    const unpatched = { sources: new Sources(this.disk), plan: baseline.plan };
    const proposals = takenOut.flatMap(({ task, proposal }) =>
      task.workspace === workspace.name ? proposal : [],
    );
    const { plan, unproven } = planOfRemainder(program, { unpatched, patched }, sources, proposals);
    const tied = [
      ...withUnplannedLines(reaching, sources, [unpatched.sources, patched.sources]),
      ...unproven.flatMap((address) =>
        suspectsOf({ address, dependsOn: baseline.subjects.get(address)?.state?.dependsOn }, reaching),
      ),
    ];
    return { plan, takenOut, tied };
  }
}
