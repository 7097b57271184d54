import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { grantLeases } from '#features/scheduling/leases.store';
import { announce } from '#db/live';
import { timeToNextDue } from '#features/scheduling/tasks.store';
import { coalesce } from '#util/coalesce';
import { startsEngine } from '#features/scheduling/assign';
import { Queues } from '../queue/queues.ts';
import { Runtime } from '../runtime/runtime.ts';

const LONGEST_SLEEP_MS = 60_000;
const RETRY_MS = 10_000;

/**
 * Moves due tasks from Postgres to the queues of workers that have room. Limits are decided here,
 * before a job exists, so that a full account leaves nothing in the way of another.
 */
@Injectable()
export class Dispatcher implements OnModuleDestroy {
  private timer: NodeJS.Timeout | undefined;
  private stopped = false;
  readonly dispatch = coalesce(() => this.dispatchNow());

  constructor(
    private readonly runtime: Runtime,
    private readonly queues: Queues,
  ) {}

  async onModuleDestroy(): Promise<void> {
    this.stopped = true;
    await this.dispatch();
  }

  private async dispatchNow(): Promise<void> {
    clearTimeout(this.timer);
    if (this.stopped) return;
    const { db, config, log } = this.runtime;
    let sleepMs = RETRY_MS;
    try {
      // Read first: a task that falls due during the grant must still wake us.
      const nextDue = await timeToNextDue(db);
      const { leases, dead } = await grantLeases(db, config);
      for (const { workerId, kind, token } of leases) await this.queues.queue(workerId).add(kind, { token });
      if (dead.length > 0 || leases.some(startsEngine)) await announce(db, 'workspaces', 'system');
      for (const workerId of dead) await this.queues.discard(workerId);
      sleepMs = Math.min(nextDue ?? Infinity, LONGEST_SLEEP_MS);
    } catch (error) {
      log.warn({ err: error }, 'Tasks could not be dispatched; trying again soon');
    }
    this.timer = setTimeout(() => void this.dispatch(), sleepMs);
  }
}
