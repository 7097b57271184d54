import { z } from 'zod';
import type { Workspace } from '#config/workspace';
import { ignoringRule } from '#features/rules/rules';
import { activeRules } from '#features/rules/store';
import { previousScan } from '#features/scans/store';
import type { JobContext } from '#features/scheduling/context.job';
import { inCommand, type CommandContext } from '#features/scheduling/run-task.job';
import { Prover } from '#scanning/fixes/prove';
import type { FixOptions } from '#scanning/fixes/repository';
import { findingsOf } from './findings.queries.ts';
import { choiceFor, type Selection } from './selection.ts';
import { fixTaskFor } from './store.ts';
import { unmanagedFor } from './unmanaged.queries.ts';

export type ProverOptions = Pick<FixOptions, 'onPlan' | 'outOfReach' | 'limit'>;

/** Proves patches for what is selected of each workspace's findings. It stores and writes nothing. */
export async function openProver(
  context: JobContext,
  selectionOf: (workspace: Workspace) => Selection,
  options: ProverOptions,
): Promise<Prover> {
  const { db, config, dataDir, signal } = context;
  const now = new Date();
  const rules = await activeRules(db, config.ignore, now);
  return new Prover({
    ...{ config, dataDir, signal },
    fleet: [...context.workspaces.values()],
    previous: ({ id }) => previousScan(db, id),
    choose: (workspace, finding) =>
      choiceFor(selectionOf(workspace), finding, ignoringRule(rules, workspace.name, finding, now) !== null),
    unmanaged: (workspace) => unmanagedFor(db, workspace.id, selectionOf(workspace).addresses),
    findingsOf: (workspace, readings) => findingsOf(db, workspace, readings),
    ...options,
  });
}

/** For a command: each plan takes a lease, under the limits that daemons keep too. */
export async function withLeases<Value>(
  context: CommandContext,
  work: (limit: FixOptions['limit']) => Promise<Value>,
): Promise<Value> {
  const [value] = await inCommand(context, [work], (_, runHere) =>
    work(({ id, account }, run) =>
      runHere({ name: 'fix', data: z.unknown(), run }, fixTaskFor(id, account, 'asked')),
    ),
  );
  return value as Value;
}
