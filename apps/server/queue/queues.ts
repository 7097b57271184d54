import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import {
  createPostgresBackend,
  DEFAULT_SCHEMA,
  Queue,
  runMigrations,
  setDefaultBackendFactory,
  Worker,
  type ConnectionOptions,
  type Processor,
} from 'bullmq';
import { createPool } from '#db/pool';
import { Runtime } from '../runtime/runtime.ts';

export const TURNS = 'shared';
export const UPKEEP = 'upkeep';
// Our own tables hold the record.
const KEEP = { count: 0 };

/**
 * BullMQ, on Postgres or on the Redis that `REDIS_URL` names. Workers share a queue of scheduled turns and one of
 * periodic jobs. Each has another, named by its id, for the tasks that are granted to it.
 */
@Injectable()
export class Queues implements OnModuleInit, OnApplicationShutdown {
  readonly backend = process.env.REDIS_URL ? 'redis' : 'postgres';
  private readonly open = new Map<string, Queue>();
  private connection: unknown;
  private disconnect: (() => unknown) | undefined;

  constructor(private readonly runtime: Runtime) {}

  async onModuleInit(): Promise<void> {
    if (process.env.REDIS_URL) {
      const { Redis } = await import('ioredis');
      const redis = new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: null });
      redis.on('error', (error) => this.report(error));
      this.connection = redis;
      this.disconnect = () => redis.disconnect();
      return;
    }
    setDefaultBackendFactory(createPostgresBackend);
    // One pool for every queue. Three of its connections listen for jobs.
    const pool = createPool(this.runtime.databaseUrl, 7, { search_path: DEFAULT_SCHEMA });
    const client = await pool.connect();
    await runMigrations(client).finally(() => client.release());
    this.connection = pool;
    this.disconnect = () => pool.end();
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([...this.open.values()].map((queue) => queue.close()));
    await this.disconnect?.();
  }

  queue(name: string): Queue {
    const known = this.open.get(name);
    if (known) return known;
    const queue = new Queue(name, {
      connection: this.connection as ConnectionOptions,
      defaultJobOptions: { removeOnComplete: KEEP, removeOnFail: KEEP },
      streams: { events: { maxLen: 100 } },
    });
    queue.on('error', (error) => this.report(error));
    this.open.set(name, queue);
    return queue;
  }

  consume(name: string, concurrency: number, processor: Processor): Worker {
    const worker = new Worker(name, processor, {
      connection: this.connection as ConnectionOptions,
      concurrency,
      runRetryDelay: 1000,
      // A new job wakes the worker, so this is only for a wake-up that was lost.
      drainDelay: 20,
      removeOnComplete: KEEP,
      removeOnFail: KEEP,
    });
    return worker.on('error', (error) => this.report(error));
  }

  /** Deletes the queue of a worker that has gone. */
  async discard(workerId: string): Promise<void> {
    const queue = this.queue(workerId);
    this.open.delete(workerId);
    await queue.obliterate({ force: true });
    await queue.close();
  }

  private report(error: Error): void {
    this.runtime.log.warn({ error: error.message }, 'The queue cannot be reached');
  }
}
