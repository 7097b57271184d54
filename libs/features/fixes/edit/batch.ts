// Checking an edit evaluates every instance that it could reach. Where many instances have drifted alike, their
// edits are checked together, so that the time does not grow with edits times instances.
import { groupBy } from '#util/collections';
import { changedLines } from '../patch.ts';
import { withEdits, type Edit } from '../trace/sources.ts';
import type { Change } from './changes.ts';
import { Refusal, type Editor } from './editor.ts';

/** The first of a kind may add an input to a module, so the second shows how the rest will go. */
const EXAMPLES = 2;
const FEWEST = 4;

export interface Touched {
  files: string[];
  /** Those that were added or removed. */
  lines: string[];
}

interface Planned extends Touched {
  change: Change;
  edits: Edit[];
}

/**
 * Makes what it can of `changes`, each of which must stand alone, and says what each touched.
 * The rest stay wanted, for the editor to search for one by one.
 */
export function makeTogether(
  editor: Editor,
  changes: Change[],
  holdsSecret: (line: string) => boolean,
): Map<Change, Touched> {
  const made = new Map<Change, Touched>();
  const plan = (change: Change, rank: number): Planned[] => {
    const edits = editor.candidateFor(change, rank);
    const touched = edits && touchedBy(edits);
    return touched && !touched.lines.some(holdsSecret) ? [{ change, edits, ...touched }] : [];
  };
  /** Halves a batch that fails, to set the odd ones aside. */
  const make = (batch: Change[], rank: number): void => {
    const planned = apart(batch.flatMap((change) => plan(change, rank)));
    if (planned.length < FEWEST) return;
    if (attempt(planned)) return;
    const own = planned.map(({ change }) => change);
    for (const half of [own.slice(0, own.length / 2), own.slice(own.length / 2)]) make(half, rank);
  };
  const attempt = (planned: Planned[]): boolean => {
    const isMade =
      editor.attempt(
        planned.flatMap(({ edits }) => edits),
        planned.map(({ change }) => change),
      ) === null;
    for (const one of isMade ? planned : []) made.set(one.change, one);
    return isMade;
  };
  /** Returns which of its candidates served. */
  const example = (change: Change): number | null => {
    for (let rank = 0, planned; (planned = plan(change, rank)).length > 0; rank++)
      if (attempt(planned)) return rank;
    return null;
  };
  const kindOf = ({ address, steps, operation }: Change): string => {
    const { piece, labels } = editor.instance(address).block;
    return [piece.file, labels[0], operation, ...steps.filter((step) => typeof step === 'string')].join();
  };
  for (const alike of groupBy(changes, kindOf).values()) {
    if (alike.length < EXAMPLES + FEWEST) continue;
    try {
      const rank = alike.slice(0, EXAMPLES).map(example).at(-1) ?? null;
      if (rank !== null) make(alike.slice(EXAMPLES), rank);
    } catch (error) {
      // The search for each alone will meet it again, and say whose it is.
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return made;
}

function touchedBy(edits: Edit[]): Touched {
  const lines = [...groupBy(edits, ({ piece }) => piece)].flatMap(([{ text }, own]) => {
    const start = text.lastIndexOf('\n', Math.min(...own.map((edit) => edit.start)) - 1) + 1;
    const end = text.indexOf('\n', Math.max(...own.map((edit) => edit.end))) + 1 || text.length;
    const before = text.slice(start, end);
    const after = withEdits(
      before,
      own.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start })),
    );
    return changedLines(before, after);
  });
  return { files: [...new Set(edits.map(({ piece }) => piece.file))].toSorted(), lines };
}

/** Without those whose edits touch an earlier one's. */
function apart(planned: Planned[]): Planned[] {
  const all = planned.flatMap((owner) => owner.edits.map((edit) => ({ ...edit, owner })));
  const clashing = new Set<Planned>();
  for (const own of groupBy(all, ({ piece }) => piece).values()) {
    let last: (typeof own)[number] | undefined;
    for (const edit of own.toSorted((left, right) => left.start - right.start)) {
      if (last && last.owner !== edit.owner && edit.start <= last.end) clashing.add(edit.owner);
      else last = edit;
    }
  }
  return planned.filter((one) => !clashing.has(one));
}
