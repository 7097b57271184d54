import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import type { Job, Worker } from 'bullmq';
import { announce } from '#db/live';
import { requestScans } from '#features/scheduling/requests.store';
import { slotInTurn } from '#features/scheduling/spread';
import { tidyDataFolder } from '#scanning/fleet';
import { Queues, TURNS, UPKEEP } from '../queue/queues.ts';
import { Runtime } from '../runtime/runtime.ts';
import type { ScanTurn } from '../scheduler/schedules.ts';
import { KnownFleet } from './known-fleet.ts';
import { Presence } from './presence.ts';
import { TaskRunner } from './task-runner.ts';
import { Upkeep } from './upkeep.ts';

const HEARTBEAT_MS = 15_000;
const SCHEDULES_MS = 60_000;
const DISCOVERY_MS = 120_000;
const TURNS_AT_ONCE = 8;
/** Leases bound a worker's tasks, and each periodic job runs once at a time, so this only has to be large. */
const UNBOUNDED = 512;
/** How long running work may go on after SIGTERM. */
const DRAIN_MS = 15_000;

/** Starts and stops everything that a worker does. */
@Injectable()
export class WorkerService implements OnApplicationBootstrap, OnModuleDestroy {
  private timers: NodeJS.Timeout[] = [];
  private consumers: Worker[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly queues: Queues,
    private readonly fleet: KnownFleet,
    private readonly presence: Presence,
    private readonly runner: TaskRunner,
    private readonly upkeep: Upkeep,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.presence.begin((topic) => this.upkeep.cue(topic));
    await this.upkeep.schedule();
    this.consumers = [
      this.queues.consume(TURNS, TURNS_AT_ONCE, (job: Job<ScanTurn>) => this.takeTurn(job)),
      this.queues.consume(UPKEEP, UNBOUNDED, (job) => this.upkeep.process(job)),
      this.queues.consume(this.presence.id, UNBOUNDED, (job: Job<{ token: string }>) =>
        this.runner.process(job.name, job.data.token),
      ),
    ];
    // These keep up this process and its own disk, so they must not depend on the queue.
    this.timers = [
      setInterval(() => void this.logFault(() => this.heartbeat()), HEARTBEAT_MS),
      setInterval(() => void this.logFault(() => this.upkeep.schedule()), SCHEDULES_MS),
      setInterval(() => void this.logFault(() => this.discover()), DISCOVERY_MS),
    ];
    const start = (): void => void this.logFault(() => this.discover().then(() => this.upkeep.runAll()));
    this.runtime.onConfigChange(start);
    start();
  }

  async onModuleDestroy(): Promise<void> {
    for (const timer of this.timers) clearInterval(timer);
    this.presence.takingWork = false;
    const deadline = setTimeout(() => this.runtime.stopping.abort(), DRAIN_MS);
    await this.logFault(() => this.presence.report());
    await Promise.all([...this.consumers.map((consumer) => consumer.close()), this.upkeep.drain()]);
    clearTimeout(deadline);
    this.runtime.stopping.abort();
    await this.presence.end();
  }

  private async takeTurn({ data: { workspaceId, repeat }, timestamp, opts }: Job<ScanTurn>): Promise<void> {
    const slot = slotInTurn(workspaceId, repeat, new Date(timestamp + (opts.delay ?? 0)));
    await requestScans(this.runtime.db, [workspaceId], { trigger: 'schedule', slot });
  }

  private async heartbeat(): Promise<void> {
    await this.presence.report();
    await this.runner.returnUnfinished();
  }

  private async discover(): Promise<void> {
    const { db, config, dataDir } = this.runtime;
    await this.presence.report();
    await Promise.all([this.fleet.discover(this.presence.id), tidyDataFolder(config, dataDir)]);
    await this.presence.report();
    await announce(db, 'system');
  }

  private async logFault(work: () => Promise<void>): Promise<void> {
    await work().catch((error: unknown) => {
      if (this.presence.takingWork) this.runtime.logFault('upkeep', error);
    });
  }
}
