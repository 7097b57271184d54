import { Injectable } from '@nestjs/common';
import type { Job } from 'bullmq';
import { shareOwner } from '#fleet/scheduling/assign';
import { spreadOverInterval } from '#fleet/scheduling/spread';
import { dashboardUrl, type JobContext } from '#jobs/context';
import { runScan } from '#jobs/scan';
import { abandonLeases, startLease } from '#store/leases';
import { liveWorkers } from '#store/workers';
import { UserError } from '#system/errors';
import { afterScans, catalogue, type JobDefinition } from '../queue/catalogue.ts';
import { Jobs } from '../queue/jobs.ts';
import { faultReply, type Reply } from '../queue/reply.ts';
import { Runtime } from '../runtime/runtime.ts';
import { Dispatcher, SCAN, type ScanJob } from '../scheduler/dispatcher.ts';
import { SCAN_TURN, type ScanTurn } from '../scheduler/schedules.ts';
import { KnownFleet } from './known-fleet.ts';
import { Presence } from './presence.ts';

/** Lets the scans of one sweep share the jobs that follow them. */
const AFTER_SCANS_DELAY_MS = 2000;
/** How stale discovery may be for a scan that someone asked for, having just changed something. */
const ASKED_FOR_AGE_MS = 1000;

/** Does the work of each kind of job. */
@Injectable()
export class JobRunner {
  private readonly runningLeases = new Set<string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly fleet: KnownFleet,
    private readonly presence: Presence,
    private readonly dispatcher: Dispatcher,
    private readonly jobs: Jobs,
  ) {}

  /** Never throws: an error's text could hold a secret or a NUL, and the queue would store it. */
  async process(job: Job): Promise<Reply<unknown>> {
    return this.guarded(job.name, () => {
      if (job.name === SCAN) return this.scan(job.data as ScanJob);
      if (job.name === SCAN_TURN)
        return this.takeTurn(job.data as ScanTurn, job.timestamp + (job.opts.delay ?? 0));
      const definition = (catalogue as Record<string, JobDefinition>)[job.name];
      if (!definition)
        throw new UserError(`This worker has no job "${job.name}". Run one version everywhere.`);
      if (definition.afterDiscovery) return this.runAfterDiscovery(definition, job.data as never);
      return definition.run(this.context(), job.data as never);
    });
  }

  /** Runs a job over the workspaces that fall to this worker. */
  async runOnShare(name: string, { run }: JobDefinition): Promise<void> {
    await this.guarded(name, async () => run(await this.shareContext(), null as never));
  }

  /** A scan that could not be stored leaves its lease behind. */
  async abandonLostLeases(): Promise<void> {
    await abandonLeases(this.runtime.db, this.presence.id, [...this.runningLeases]);
  }

  private context(): JobContext {
    const { db, config, dataDir, log, port } = this.runtime;
    return {
      db,
      config,
      dataDir,
      log,
      dashboardUrl: dashboardUrl(config, port),
      workspaces: this.fleet.workspaces,
      signal: this.presence.signal,
    };
  }

  private async shareContext(): Promise<JobContext> {
    const workers = await liveWorkers(this.runtime.db);
    const share = [...this.fleet.workspaces].filter(
      ([, workspace]) => shareOwner(workers, workspace)?.id === this.presence.id,
    );
    return { ...this.context(), workspaces: new Map(share) };
  }

  private async runAfterDiscovery({ run }: JobDefinition, data: never): Promise<void> {
    await this.fleet.refresh();
    await run(await this.shareContext(), data);
    await this.dispatcher.dispatch();
  }

  private async guarded(name: string, work: () => Promise<unknown>): Promise<Reply<unknown>> {
    const { signal } = this.presence;
    try {
      return { value: (await work()) ?? null };
    } catch (error) {
      if (error instanceof UserError) this.runtime.log.warn({ job: name }, error.message);
      else if (!signal.aborted) this.runtime.log.error({ job: name, err: error }, 'A job failed');
      return faultReply(error);
    }
  }

  private async takeTurn({ workspaceId, repeat }: ScanTurn, turn: number): Promise<void> {
    const delayMs = spreadOverInterval(workspaceId, repeat, new Date(turn)).getTime() - Date.now();
    await this.dispatcher.request([workspaceId], { trigger: 'schedule', delayMs: Math.max(0, delayMs) });
  }

  private async scan({ token, workspaceId }: ScanJob): Promise<void> {
    if (this.runningLeases.has(token)) return;
    this.runningLeases.add(token);
    try {
      const { signal } = this.presence;
      const lease = await startLease(this.runtime.db, token);
      if (!lease) return;
      const workspace = this.fleet.workspaces.get(workspaceId);
      if (lease.trigger !== 'schedule' || !workspace || workspace.problem) {
        await this.fleet.refreshIfOlderThan(ASKED_FOR_AGE_MS);
      }
      const { result } = await runScan({ ...this.context(), signal }, lease);
      if (!result) return;
      const { name, status, reason, via } = result;
      this.runtime.log.info({ workspace: name, status, reason, via }, 'Scanned');
      for (const job of afterScans) await this.jobs.add(job, null, AFTER_SCANS_DELAY_MS);
    } finally {
      this.runningLeases.delete(token);
      void this.dispatcher.dispatch();
    }
  }
}
