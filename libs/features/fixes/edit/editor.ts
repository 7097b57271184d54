import { isLabel } from '#analysis/diff/copies';
import { lineAt, type Block, type Span } from '#formats/hcl/syntax';
import type { Substitute } from '#formats/hcl/value';
import { valueAt, type JsonObject } from '#formats/json';
import { groupBy } from '#util/collections';
import { differing, Evaluated } from '../trace/evaluated.ts';
import type { Instance, Module, Program } from '../trace/program.ts';
import type { Edit, Sources } from '../trace/sources.ts';
import { plainOf, sourceSpan, type ModuleInstance, type Scope, type Value } from '../trace/value.ts';
import { attemptsFor, candidates, type Attempt } from './candidates.ts';
import { applied, distance, pathOf, type Change } from './changes.ts';

/** Why there is no edit. The message is for the user, and holds no value. */
export class Refusal extends Error {}

export interface Surroundings {
  /** The other workspaces that read a file. */
  readersOf(file: string): { name: string; program: Program }[];
  /** A file as the user knows it. */
  nameOf(file: string): string;
  /** It lies outside the source, where code that Driftline was not shown may use it. */
  hasUnseenReaders(file: string): boolean;
  referencesIn(module: Pick<ModuleInstance, 'prefix'>, user: string): Substitute;
}

/** Edits one workspace's code, and keeps only edits that by its own evaluation change nothing else. */
export class Editor {
  private evaluated: Evaluated;
  /** Changes that the cloud has and the code lacks. One edit may bring several, as in a tag that all share. */
  private wanted = new Set<Change>();

  constructor(
    public program: Program,
    sources: Sources,
    readonly surroundings: Surroundings,
  ) {
    this.evaluated = new Evaluated(program, sources);
  }

  get sources(): Sources {
    return this.evaluated.sources;
  }

  get root(): Module {
    return this.evaluated.root;
  }

  expect(changes: Change[]): void {
    for (const change of changes) this.wanted.add(change);
  }

  /** Says what the cloud has for a resource that was just added. */
  learn(address: string, values: JsonObject): void {
    this.program = { ...this.program, objects: new Map([...this.program.objects, [address, values]]) };
    this.evaluated = new Evaluated(this.program, this.sources);
  }

  /** All of `work`, or none of it. */
  atomically<Result>(work: () => Result): Result {
    const [evaluated, wanted] = [this.evaluated, new Set(this.wanted)];
    try {
      return work();
    } catch (error) {
      [this.evaluated, this.wanted] = [evaluated, wanted];
      throw error;
    }
  }

  /** The file of each piece that differs from `earlier`. */
  filesEditedSince(earlier: Sources): string[] {
    return this.sources.editedFiles().filter((file) => this.sources.pieces(file) !== earlier.pieces(file));
  }

  instance(address: string): Instance & { module: Module; values: Value } {
    const found = this.evaluated.find(address);
    if (found) return { ...found, values: found.module.arguments(found) };
    throw new Refusal(
      'Its block could not be found. It is generated, or its instances are known only to the engine.',
    );
  }

  where(span: Span): string {
    return `${this.surroundings.nameOf(span.piece.file)}:${lineAt(span)}`;
  }

  /** Whether the code gives this value already. */
  has(change: Change): boolean {
    const values = plainOf(this.instance(change.address).values);
    if (change.operation === 'set') return distance(values, applied(values, change)) === 0;
    const items = [valueAt(values, pathOf(values, change)) ?? []].flat();
    return change.operation === 'append' && items.some((item) => distance(item, change.value, false) === 0);
  }

  make(change: Change): void {
    if (this.lacks(change)) this.search(change.address, this.attemptsFor(change), argumentOf(change), change);
  }

  /** The edits that `make` would try at that turn. */
  candidateFor(change: Change, rank: number): Edit[] | null {
    const all = this.lacks(change)
      ? this.candidates(change.address, this.attemptsFor(change), argumentOf(change))
      : [];
    for (const edits of all) if (rank-- === 0) return edits;
    return null;
  }

  /** Takes the first candidate that makes `goal`, which is a change or the instance's removal. */
  search(address: string, attempts: Attempt[], argument: string, goal: Change | 'removal'): void {
    const { block } = this.instance(address);
    const objections: string[] = [];
    for (const edits of this.candidates(address, attempts, argument)) {
      const objection = this.attempt(edits, goal === 'removal' ? address : [goal]);
      if (objection === null) return;
      objections.push(objection);
    }
    const value = attempts[0]?.[0];
    const place = this.where((value && sourceSpan(value)) ?? block);
    const origin = value?.foreign ? `${value.foreign}, at ${place}` : place;
    const reason = objections.find(Boolean) ?? 'No edit there was found that gives what the cloud has.';
    throw new Refusal(`${argument} comes from ${origin}. ${reason}`);
  }

  /** Makes edits that add or change whole blocks, which only a plan can judge. */
  write(edits: Edit[]): void {
    const fixed = this.whyFixed(edits);
    const sources = this.sources.with(edits);
    if (fixed || !sources) throw new Refusal(fixed ?? 'The edit would not be valid code.');
    this.evaluated = new Evaluated(this.program, sources);
  }

  /** The other workspaces that these edits could reach. */
  readersOf(edits: Pick<Edit, 'piece'>[]): { name: string; program: Program }[] {
    return [...new Set(edits.flatMap(({ piece }) => this.surroundings.readersOf(piece.file)))];
  }

  /** Null when the edits were made. Otherwise what speaks against them, which is empty if they miss the goal. */
  attempt(edits: Edit[], goal: Change[] | string): string | null {
    const sources = this.sources.with(edits);
    if (!sources) return '';
    const next = new Evaluated(this.program, sources);
    const isAffected = affectedBy(edits);
    const [before, after] = [this.evaluated.arguments(isAffected), next.arguments(isAffected)];
    const withZeros = typeof goal === 'string' || goal[0]?.operation !== 'append';
    const made = new Set<Change>();
    const wanted = groupBy([...this.wanted], ({ address }) => address);
    const disturbed = differing(before, after).filter((address) => {
      if (address === goal) return false;
      const [old, now] = [before.get(address), after.get(address)];
      if (old === undefined || now === undefined) return true;
      let expected = old;
      for (const change of wanted.get(address) ?? []) {
        const closer = applied(expected, change);
        if (distance(closer, now, withZeros) >= distance(expected, now, withZeros)) continue;
        expected = closer;
        made.add(change);
      }
      return distance(expected, now, withZeros) > 0;
    });
    if (typeof goal === 'string' ? after.has(goal) : !goal.every((change) => made.has(change))) return '';
    const fixed = this.whyFixed(edits);
    if (fixed) return fixed;
    if (disturbed[0]) return `An edit there would also change ${disturbed[0]}.`;
    // The next candidate might get round the validation, which is not what its author meant.
    const [invalid] = this.evaluated.failedValidations().length > 0 ? [] : next.failedValidations();
    if (invalid)
      throw new Refusal(`The validation at ${this.where(invalid)} does not allow what the cloud has.`);
    const reached = this.readersOf(edits).find(({ program }) => {
      const [old, now] = [this.sources, sources].map((one) =>
        new Evaluated(program, one).arguments(isAffected),
      );
      return (
        old && now && differing(old, now).some((one) => distance(old.get(one) ?? 0, now.get(one) ?? 0) > 0)
      );
    });
    if (reached) return `An edit there would also change the workspace ${reached.name}.`;
    this.evaluated = next;
    for (const change of made) this.wanted.delete(change);
    return null;
  }

  private lacks(change: Change): boolean {
    return this.wanted.has(change) && !this.has(change);
  }

  private attemptsFor(change: Change): Attempt[] {
    return attemptsFor(this.instance(change.address).values, change);
  }

  private candidates(address: string, attempts: Attempt[], argument: string): Iterable<Edit[]> {
    const setting = {
      sources: this.sources,
      cliWorkspace: this.program.cliWorkspace,
      argument,
      hasUnseenReaders: (file: string) => this.surroundings.hasUnseenReaders(file),
      referencesIn: (scope: Scope | null): Substitute =>
        scope?.module.folders.length ? this.surroundings.referencesIn(scope.module, address) : () => null,
    };
    return candidates(attempts, setting);
  }

  private whyFixed(edits: Edit[]): string | null {
    return edits.map(({ piece }) => this.sources.disk.whyFixed(piece.file)).find(Boolean) ?? null;
  }
}

/** The name that a new variable for it would go by. */
function argumentOf({ steps }: Change): string {
  const names = steps.filter((step) => typeof step === 'string');
  return (isLabel(names) ? names[0] : names.findLast((name) => /^[A-Za-z_]+$/.test(name))) ?? 'value';
}

/** An edit inside a resource changes the arguments of no other, which spares evaluating them. */
function affectedBy(edits: Edit[]): (block: Block) => boolean {
  const blocks = edits.map(({ piece, start, end }) =>
    piece.body.blocks.find((block) => block.type === 'resource' && block.open <= start && end < block.end),
  );
  const names = new Set(blocks.map((block) => block?.labels.join()));
  return (block) => names.has(undefined) || names.has(block.labels.join());
}
