import { Injectable } from '@nestjs/common';
import type { Topic } from '#contracts/live';
import { LIVE_CHANNEL } from '#db/live';
import { newWorker, scanSlots } from '#features/scheduling/worker-identity.job';
import { holdPresence, saveWorker, type WorkerRecord } from '#features/scheduling/workers.store';
import { TASKS_CHANNEL } from '#features/scheduling/tasks.store';
import { dashboardUrl, type JobContext } from '#features/scheduling/context.job';
import { sandboxStatus } from '#scanning/prepare/sandbox-mode';
import { Runtime } from '../runtime/runtime.ts';
import { Dispatcher } from '../scheduler/dispatcher.ts';
import { KnownFleet } from './known-fleet.ts';

/** This worker as the others see it. */
@Injectable()
export class Presence {
  private readonly record: WorkerRecord;
  private connection: AsyncDisposable | undefined;
  private tenure = new AbortController();
  takingWork = true;

  constructor(
    private readonly runtime: Runtime,
    private readonly fleet: KnownFleet,
    private readonly dispatcher: Dispatcher,
  ) {
    this.record = newWorker(runtime.dataDir, runtime.accounts);
  }

  get id(): string {
    return this.record.id;
  }

  /** Aborted when the others may have given this worker's leases away, and at shutdown. */
  get signal(): AbortSignal {
    return this.tenure.signal;
  }

  context(): JobContext {
    const { db, config, dataDir, log, port } = this.runtime;
    const { workspaces } = this.fleet;
    return {
      db,
      config,
      dataDir,
      log,
      workspaces,
      dashboardUrl: dashboardUrl(config, port),
      signal: this.signal,
    };
  }

  async begin(onChange: (topic: Topic) => void): Promise<void> {
    this.connection = await holdPresence(this.runtime.databaseUrl, this.id, {
      listen: {
        [TASKS_CHANNEL]: () => void this.dispatcher.dispatch(),
        [LIVE_CHANNEL]: (topic) => onChange(topic as Topic),
      },
      onConnect: () => this.report().then(this.dispatcher.dispatch),
      onLoss: () => {
        this.runtime.log.warn('Lost the database. Running tasks are stopped, and will run again');
        this.tenure.abort();
        this.tenure = new AbortController();
      },
    });
    this.runtime.stopping.signal.addEventListener('abort', () => this.tenure.abort());
  }

  async report(): Promise<void> {
    const { db, config, configError } = this.runtime;
    await saveWorker(db, {
      ...this.record,
      slots: this.takingWork ? scanSlots(config) : 0,
      sandbox: sandboxStatus(config).description,
      problems: [...(configError ? [configError] : []), ...this.fleet.problems],
    });
  }

  async end(): Promise<void> {
    await this.connection?.[Symbol.asyncDispose]();
  }
}
