import { z } from 'zod';
import type { Source } from '#config/sections/sources';
import { identifySource } from '#config/sources';
import { PRIORITY, type NewTask, type TaskKind } from './kind.task.ts';

/** Each worker needs the code on its own disk, so it asks for its own reads. */
export function sourceTaskFor(workerId: string, source: Source): NewTask {
  const { id } = identifySource(source);
  const account = ('git' in source && source.account) || null;
  return {
    kind: 'source',
    key: `${workerId} ${id}`,
    account,
    lane: 'source',
    priority: PRIORITY.routine,
    data: id,
  };
}

/** The worker reads a task's `freshSource` before it runs the task, and here that is all there is to do. */
export const sourceTask: TaskKind<string> = {
  name: 'source',
  data: z.string(),
  freshSource: ({ requests }) => requests[0] ?? null,
  run: async () => {},
};
