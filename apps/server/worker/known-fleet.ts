import { EventEmitter, once } from 'node:events';
import { Injectable } from '@nestjs/common';
import { identifySource } from '#config/sources';
import type { Workspace } from '#config/workspace';
import { serves } from '#features/scheduling/assign';
import { requestScans } from '#features/scheduling/requests.store';
import { neverScanned, retireMissing, saveWorkspaces } from '#features/workspaces/store';
import { resolveFleet, type Fleet } from '#scanning/fleet';
import { coalesce } from '#util/coalesce';
import { unique } from '#util/collections';
import { requestTasks } from '#features/scheduling/tasks.store';
import { sourceTaskFor } from '#features/scheduling/source.task';
import { Runtime } from '../runtime/runtime.ts';
import { Schedules } from '../scheduler/schedules.ts';

interface KnownSource {
  /** Null until it has been read. */
  found: Fleet | null;
  readAt: number;
  read: () => Promise<void>;
}

/** The workspaces that this worker serves. Each source is read on its own, so that a slow one delays no other. */
@Injectable()
export class KnownFleet {
  workspaces: ReadonlyMap<string, Workspace> = new Map();
  problems: string[] = [];
  private sources = new Map<string, KnownSource>();
  private readonly reads = new EventEmitter();
  private readonly store = coalesce(() => this.storeNow());

  constructor(
    private readonly runtime: Runtime,
    private readonly schedules: Schedules,
  ) {}

  /** Asks for a task that reads each source, and waits until all have been read. */
  async discover(workerId: string): Promise<void> {
    const { db, config, stopping } = this.runtime;
    const askedAt = performance.now();
    this.followConfig();
    await requestTasks(
      db,
      config.sources.map((source) => sourceTaskFor(workerId, source)),
    );
    while ([...this.sources.values()].some(({ readAt }) => readAt < askedAt))
      await once(this.reads, 'read', { signal: stopping.signal });
  }

  /** For a running task. Reads each source, or only the one named, whose last read began more than `maxAgeMs` ago. */
  async refresh(maxAgeMs: number, sourceId?: string): Promise<void> {
    this.followConfig();
    const stale = [...this.sources].filter(
      ([id, { found, readAt }]) =>
        id === (sourceId ?? id) && (!found || performance.now() - readAt >= maxAgeMs),
    );
    await Promise.all(stale.map(([, { read }]) => read()));
  }

  hasSource(id?: string | null): boolean {
    return this.sources.has(id ?? '');
  }

  private followConfig(): void {
    const ids = this.runtime.config.sources.map((source) => identifySource(source).id);
    this.sources = new Map(ids.map((id) => [id, this.sources.get(id) ?? this.newSource(id)]));
  }

  private newSource(id: string): KnownSource {
    const read = coalesce(async () => {
      const { config, dataDir, stopping } = this.runtime;
      const startedAt = performance.now();
      source.found = await resolveFleet(config, { dataDir, signal: stopping.signal, only: id });
      await this.store();
      source.readAt = startedAt;
      this.reads.emit('read');
    });
    const source: KnownSource = { found: null, readAt: -Infinity, read };
    return source;
  }

  private async storeNow(): Promise<void> {
    const { db, accounts, log } = this.runtime;
    const sources = [...this.sources];
    const found = sources.flatMap(([, source]) => source.found?.workspaces ?? []);
    const faults = sources.flatMap(([, source]) => source.found?.problems ?? []);
    const unread = [
      ...sources.filter(([, source]) => !source.found).map(([id]) => id),
      ...faults.map(({ sourceId }) => sourceId),
    ];
    const problems = unique(faults.map(({ sourceName, message }) => `Source ${sourceName}: ${message}`));
    for (const problem of problems.filter((text) => !this.problems.includes(text))) log.warn(problem);
    const served = found.filter(({ account }) => serves({ accounts }, account));
    this.workspaces = new Map(served.map((workspace) => [workspace.id, workspace]));
    this.problems = problems;

    await saveWorkspaces(db, served);
    await retireMissing(db, {
      accounts,
      foundIds: new Set(found.map(({ id }) => id)),
      sourceIds: new Set(sources.map(([id]) => id)),
      unreadSourceIds: new Set(unread),
    });
    void this.schedules.reconcile();
    await requestScans(db, await neverScanned(db), { trigger: 'schedule' });
  }
}
