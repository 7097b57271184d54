import type { Fixed, LeftOut } from '#contracts/fix';
import { makeTogether } from './edit/batch.ts';
import { Refusal, type Editor } from './edit/editor.ts';
import { changedLines } from './patch.ts';
import { planFor, type Plan } from './propose.ts';
import type { Choice } from './selection.ts';
import type { Baseline, Proposal, Unmanaged } from './remedies/baseline.ts';
import { adoptUnmanaged } from './remedies/unmanaged.ts';
import type { Finding } from '#contracts/finding';

/** One thing to fix. */
export type Task = { workspace: string } & ({ finding: Finding; choice: Choice } | { object: Unmanaged });

/** A task whose edits were made, and are not proven yet. */
export interface Drafted {
  task: Task;
  proposal: Proposal;
  files: string[];
  /** Those that it adds or removes. */
  lines: string[];
  /** The ids that it imports, which is all that some errors name. */
  ids: string[];
}

export function targetOf(task: Task): Omit<LeftOut, 'reason'> {
  const { workspace } = task;
  if ('object' in task) return { workspace, address: `${task.object.type}:${task.object.id}`, cause: null };
  return { workspace, address: task.finding.address, cause: task.finding.cause };
}

export function leftOut(task: Task, reason: string, { masks }: Baseline): LeftOut {
  return { ...targetOf(task), reason: masks.prose(reason) };
}

export function fixed({ task, proposal: { remedy, description } }: Drafted, { masks }: Baseline): Fixed {
  const exposure = 'finding' in task && task.finding.harm === 'exposure';
  return { ...targetOf(task), remedy, description: masks.prose(description), exposure };
}

/** Makes the edits for one workspace's tasks. A task that is refused leaves no edit behind. */
export function draft(
  tasks: Task[],
  baseline: Baseline,
  editor: Editor,
  holdsSecret: (line: string) => boolean,
): { drafted: Drafted[]; refused: LeftOut[] } {
  const refused: LeftOut[] = [];
  const unlessRefused = <Result>(task: Task, work: () => Result): Result[] => {
    try {
      return [editor.atomically(work)];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refused.push(leftOut(task, error.message, baseline));
      return [];
    }
  };
  const plans = tasks.flatMap((task) =>
    unlessRefused(task, (): [Task, Plan] => [
      task,
      'object' in task
        ? () => adoptUnmanaged(task.object, baseline, editor)
        : planFor(task.finding, task.choice, baseline, editor),
    ]),
  );
  const together = makeTogether(
    editor,
    plans.flatMap(([, { only }]) => only ?? []),
    holdsSecret,
  );
  const drafted = plans.flatMap(([task, plan]) =>
    unlessRefused(task, (): Drafted => {
      const before = editor.sources;
      const proposal = plan();
      const touched = plan.only && together.get(plan.only);
      if (touched) return { task, proposal, files: touched.files, lines: touched.lines, ids: [] };
      const files = editor.filesEditedSince(before);
      const lines = files.map((file) => changedLines(before.textOf(file), editor.sources.textOf(file)));
      const secret = files.find((_, at) => lines[at]?.some(holdsSecret));
      const ids = lines.flat().flatMap((line) => /^ {2}id += (".*")$/.exec(line)?.[1] ?? []);
      if (!secret) return { task, proposal, files, lines: lines.flat(), ids };
      throw new Refusal(
        `The line to change in ${editor.surroundings.nameOf(secret)} holds a secret, and a secret never goes into a patch.`,
      );
    }),
  );
  return { drafted, refused };
}
