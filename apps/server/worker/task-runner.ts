import { Injectable } from '@nestjs/common';
import { returnLease, startLease, type StartedLease } from '#features/scheduling/leases.store';
import { TASK_KINDS } from '#features/scheduling/registry.job';
import { runTask, withData } from '#features/scheduling/run-task.job';
import { UserError } from '#util/errors';
import { startsEngine } from '#features/scheduling/assign';
import { Runtime } from '../runtime/runtime.ts';
import { Dispatcher } from '../scheduler/dispatcher.ts';
import { KnownFleet } from './known-fleet.ts';
import { Presence } from './presence.ts';
import { Upkeep } from './upkeep.ts';

/** Runs the tasks that are granted to this worker. */
@Injectable()
export class TaskRunner {
  /** Tasks that did not finish, by token, and whether each was lost. They wait here while Postgres takes no writes. */
  private readonly unfinished = new Map<string, boolean>();

  constructor(
    private readonly runtime: Runtime,
    private readonly fleet: KnownFleet,
    private readonly presence: Presence,
    private readonly dispatcher: Dispatcher,
    private readonly upkeep: Upkeep,
  ) {}

  /** Never throws: an error's text could hold a secret or a NUL, and the queue would store it. */
  async process(name: string, token: string): Promise<void> {
    const { signal } = this.presence;
    try {
      const lease = await startLease(this.runtime.db, token);
      if (lease) await this.run(lease, signal);
    } catch (error) {
      this.unfinished.set(token, !signal.aborted);
      if (!signal.aborted) this.runtime.logFault(name, error);
      await this.returnUnfinished().catch(() => {});
    }
    void this.dispatcher.dispatch();
  }

  async returnUnfinished(): Promise<void> {
    for (const [token, lost] of this.unfinished) {
      await returnLease(this.runtime.db, token, lost);
      this.unfinished.delete(token);
    }
  }

  private async run({ askedMsAgo, sourceId, ...stored }: StartedLease, signal: AbortSignal): Promise<void> {
    const kind = TASK_KINDS.find(({ name }) => name === stored.kind);
    if (!kind) throw new UserError(`This worker has no task "${stored.kind}". Run one version everywhere.`);
    const lease = withData(kind, stored);
    const workspace = this.fleet.workspaces.get(lease.workspaceId ?? '');
    const unread = workspace && !workspace.problem ? null : sourceId;
    const source = unread ?? kind.freshSource?.(lease, sourceId);
    if (source) await this.fleet.refresh(askedMsAgo, source);
    if (!workspace && !this.fleet.hasSource(source)) await this.fleet.refresh(Infinity);
    await runTask({ ...this.presence.context(), signal }, kind, lease);
    if (startsEngine(lease)) this.upkeep.cue('engine');
  }
}
