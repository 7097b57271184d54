import { Injectable } from '@nestjs/common';
import type { Job } from 'bullmq';
import { coalesce } from '#util/coalesce';
import { catalogue, type Cue } from '../queue/catalogue.ts';
import { UPKEEP } from '../queue/queues.ts';
import { Runtime } from '../runtime/runtime.ts';
import { Schedules } from '../scheduler/schedules.ts';
import { Presence } from './presence.ts';

const GATHER_MS = 500;
/** A job rests this many times as long as it last ran, which keeps it to a small share of a busy worker. */
const REST_AFTER_WORK = 10;
const RETRIES = { attempts: 3, backoff: { type: 'exponential', delay: 5000 } };

/**
 * Runs the jobs of the catalogue on BullMQ's schedulers, and early when something cues them.
 * An early run is only a timer: if this process ends first, the job's next turn does the work.
 */
@Injectable()
export class Upkeep {
  private readonly runs = new Map(
    [...catalogue.keys()].map((name) => [name, coalesce(() => this.run(name))]),
  );
  private readonly early = new Map<string, { at: number; timer: NodeJS.Timeout }>();
  private readonly restMs = new Map<string, number>();

  constructor(
    private readonly runtime: Runtime,
    private readonly schedules: Schedules,
    private readonly presence: Presence,
  ) {}

  /** Also puts right the schedulers that a jump of the clock has left far ahead. */
  schedule(): Promise<void> {
    const wanted = new Map([...catalogue].map(([name, { every }]) => [name, { every }]));
    return this.schedules.keep(UPKEEP, wanted, (name) => ({ name, opts: RETRIES }));
  }

  async process({ name }: Job): Promise<void> {
    // The queue stores this error, so it has none of the fault's own text, which could hold a secret.
    if ((await this.runs.get(name)?.()) === false) throw new Error("See the worker's log.");
  }

  runAll(): void {
    for (const run of this.runs.values()) void run();
  }

  cue(cue: Cue): void {
    for (const [name, { after, gatherMs = GATHER_MS }] of catalogue)
      if (after?.includes(cue)) this.runIn(name, gatherMs + (this.restMs.get(name) ?? 0));
  }

  /** Waits for the jobs that are running. Call it once this worker takes no more work. */
  async drain(): Promise<void> {
    for (const { timer } of this.early.values()) clearTimeout(timer);
    await Promise.all([...this.runs.values()].map((run) => run()));
  }

  private runIn(name: string, ms: number): void {
    const [at, earlier] = [performance.now() + ms, this.early.get(name)];
    if (!this.presence.takingWork || (earlier && earlier.at <= at)) return;
    clearTimeout(earlier?.timer);
    const timer = setTimeout(() => {
      this.early.delete(name);
      void this.runs.get(name)?.();
    }, ms);
    this.early.set(name, { at, timer });
  }

  /** Whether every step worked. */
  private async run(name: string): Promise<boolean> {
    const { steps = [], every = 0, gatherMs = GATHER_MS } = catalogue.get(name) ?? {};
    const [context, started] = [this.presence.context(), performance.now()];
    let worked = true;
    for (const step of this.presence.takingWork ? steps : []) {
      try {
        const againMs = await step(context);
        if (typeof againMs === 'number' && againMs < every)
          this.runIn(name, Math.max(againMs, 2 * GATHER_MS));
      } catch (error) {
        if (!context.signal.aborted) this.runtime.logFault(name, error);
        worked = false;
      }
    }
    this.restMs.set(name, Math.min(performance.now() - started, gatherMs) * REST_AFTER_WORK);
    return worked;
  }
}
