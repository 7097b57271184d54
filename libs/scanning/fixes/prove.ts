import path from 'node:path';
import { memoize } from 'es-toolkit';
import { isInside } from '#config/module-folder';
import type { Workspace } from '#config/workspace';
import type { Finding } from '#contracts/finding';
import type { FixResult, LeftOut, PlanProof } from '#contracts/fix';
import { draft, fixed, leftOut, type Drafted, type Task } from '#features/fixes/draft';
import { Editor, type Surroundings } from '#features/fixes/edit/editor';
import { formatPatch, likeOriginal, type FileChange } from '#features/fixes/patch';
import { countsOf, differencesBetween, objectionsTo, type Objection } from '#features/fixes/proof';
import { asChosen, type Choice, type Chosen } from '#features/fixes/selection';
import { referencesOf } from '#features/fixes/remedies/references';
import { Sources } from '#features/fixes/trace/sources';
import { blockAddress } from '#formats/address';
import { groupBy, unique } from '#util/collections';
import { UserError } from '#util/errors';
import { listed } from '#util/wording';
import { affectedWorkspaces } from '../affected.ts';
import { placeOf, type Place } from '../inputs/place.ts';
import { realPathOf } from '../inputs/file-set.ts';
import type { PreviousScan } from '../outcome.ts';
import type { Context } from '../prepare/engine-choice.ts';
import { RepositoryDisk } from './disk.ts';
import type { Wanted } from './look-ups.ts';
import { programOf, Trial, type FirstPlan, type Reading } from './trial.ts';

/** A patch that fails is made again without the edits that are to blame, this many times in all. */
const MOST_ROUNDS = 3;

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

/** Plans each workspace's own code once, however many patches are proven against it. */
export class Prover {
  private readonly repositories = new Map<string, Repository>();

  constructor(private readonly options: FixOptions) {}

  /** One patch for each repository that these workspaces are in. */
  async prove(targets: Workspace[]): Promise<ProvenFix[]> {
    const groups = groupBy(targets, topOf);
    const bare = groups.get(null)?.map(({ name }) => name);
    if (bare)
      throw new UserError(
        `Driftline has no code of ${listed(bare)} to patch. Choose others with --workspace.`,
      );
    const fixes: ProvenFix[] = [];
    for (const own of groups.values()) {
      const place = placeOf({ ...(own[0] as Workspace), path: '.' });
      const repository = this.repositories.get(place.boundary) ?? new Repository(place, this.options);
      this.repositories.set(place.boundary, repository);
      fixes.push(await repository.fix(own));
    }
    return fixes;
  }
}

function topOf(workspace: Workspace): string | null {
  return workspace.source.folder === null ? null : placeOf({ ...workspace, path: '.' }).boundary;
}

function readersAmong(workspaces: Workspace[], file: string, dataDir: string): Workspace[] {
  return [...groupBy(workspaces, ({ source }) => realPathOf(source.folder ?? '') ?? '')].flatMap(([folder, own]) =>
    affectedWorkspaces(own, [path.relative(folder, file)], dataDir),
  );
}

interface Planned extends FirstPlan {
  trial: Trial;
}

interface Verdict {
  proof: PlanProof | null;
  blamed: [Drafted, reason: string][];
}

class Repository {
  private readonly disk: RepositoryDisk;
  private readonly fleet: Workspace[];
  private readonly planned = new Map<string, Planned>();
  private readonly programOf = memoize((workspace: Workspace) => ({
    name: workspace.name,
    program: programOf(workspace),
  }));
  private readonly readersOf = memoize((file: string) => readersAmong(this.fleet, file, this.options.dataDir));

  constructor(
    private readonly place: Place,
    private readonly options: FixOptions,
  ) {
    this.disk = new RepositoryDisk(place, memoize((file: string) => this.whyOutOfReach(file)));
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
    const failed = new Map<Task, string>();
    for (let round = 1; ; round++) {
      const { sources, drafted, refused } = this.draftAll(found.flat().filter((task) => !failed.has(task)));
      const changes = this.changesIn(sources);
      const verdicts = await this.judge(drafted, changes);
      const blamed = verdicts.flatMap((verdict) => verdict.blamed);
      for (const [{ task }, reason] of blamed.toReversed()) failed.set(task, reason);
      if (blamed.length > 0 && round >= MOST_ROUNDS) {
        for (const { task } of drafted.filter((one) => !failed.has(one.task)))
          failed.set(
            task,
            'It was planned together with edits that failed. Ask for it alone, with --address.',
          );
      }
      if (blamed.length > 0) continue;
      const result: FixResult = {
        source: targets[0]?.source.name ?? '',
        commit: [...this.planned.values()][0]?.commit ?? null,
        patch: formatPatch(changes, this.holdsSecret),
        files: changes.map(({ name }) => name),
        fixed: drafted.map((one) => fixed(one, this.plannedFor(one.task).baseline)),
        leftOut: [
          ...refused,
          ...[...failed].map(([task, reason]) => leftOut(task, reason, this.plannedFor(task).baseline)),
        ],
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

  /** What a workspace that cannot be planned here may read is not edited. */
  private whyOutOfReach(file: string): string | null {
    const { outOfReach = [], dataDir } = this.options;
    const isStrayVarFile =
      /\.tfvars(\.json)?$/.test(file) && !this.fleet.some((one) => this.programOf(one).program.folder === path.dirname(file));
    const readers = isStrayVarFile ? outOfReach : readersAmong(outOfReach, file, dataDir);
    if (readers.length === 0) return null;
    return `${listed(readers.map(({ name }) => name))} may read that file, and this worker has no credentials to plan with there. Run "driftline fix" where all of them can be planned.`;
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

  private async judge(drafted: Drafted[], changes: FileChange[]): Promise<Verdict[]> {
    const edits = new Map(changes.map(({ name, after }) => [path.join(this.place.boundary, name), after]));
    const reading = new Set([...edits.keys()].flatMap((file) => this.readersOf(file)));
    const involved = this.fleet.filter(
      (one) => reading.has(one) || drafted.some(({ task }) => task.workspace === one.name),
    );
    const verdicts = await Promise.all(involved.map((workspace) => this.judgeIn(workspace, drafted, edits)));
    this.options.signal.throwIfAborted();
    return verdicts;
  }

  private async judgeIn(
    workspace: Workspace,
    drafted: Drafted[],
    edits: Map<string, string>,
  ): Promise<Verdict> {
    const { name } = workspace;
    const own = drafted.filter(({ task }) => task.workspace === name);
    const reaching = drafted.filter(
      (one) => own.includes(one) || one.files.some((file) => this.readersOf(file).includes(workspace)),
    );
    const inWorkspace = (one: Drafted, reason: string): [Drafted, string] => [
      one,
      `${own.includes(one) ? '' : `${name} reads a file that would change. `}${reason} The edit was to ${listed(one.files.map((file) => this.disk.nameOf(file))) || 'a value that it shares'}.`,
    ];
    let stage = 'It cannot be planned:';
    try {
      const { trial, baseline, engine } = await this.plan(workspace);
      stage = 'With the patch, the plan fails:';
      const after = await this.options.limit(workspace, () => {
        this.options.onPlan?.(workspace, true);
        return trial.patched(edits);
      });
      const objections =
        own.length > 0
          ? objectionsTo(
              own.map(({ proposal }) => proposal),
              baseline.plan,
              after,
            )
          : differencesBetween(baseline.plan, after);
      const role = own.length > 0 ? 'fixed' : 'shares-files';
      return {
        proof: { workspace: name, role, engine, before: countsOf(baseline.plan), after: countsOf(after) },
        blamed: objections.flatMap((objection) =>
          suspectsOf(objection, reaching).map((one) =>
            inWorkspace(one, baseline.masks.prose(objection.message)),
          ),
        ),
      };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const named = reaching.filter((one) =>
        [...addressesOf(one).map(blockAddress), ...one.ids].some((name) => error.message.includes(name)),
      );
      return {
        proof: null,
        blamed: (named.length > 0 ? named : reaching).map((one) =>
          inWorkspace(one, `${stage} ${error.message.replace(/\.?$/, '.')}`),
        ),
      };
    }
  }
}

function addressesOf({ proposal: { settles, imports = [] } }: Drafted): string[] {
  return [...settles.map(({ address }) => address), ...imports];
}

/** The edits for that instance, or else for its block, or for what it depends on, or else all. */
function suspectsOf({ address, dependsOn = [] }: Objection, drafted: Drafted[]): Drafted[] {
  const at = (key: (address: string) => string): Drafted[] =>
    drafted.filter((one) => addressesOf(one).map(key).includes(key(address)));
  const upstream = drafted.filter((one) =>
    addressesOf(one).some((own) => dependsOn.includes(blockAddress(own))),
  );
  return [at(String), at(blockAddress), upstream].find(({ length }) => length > 0) ?? drafted;
}
