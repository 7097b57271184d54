import { Body, Controller, Param, Query } from '@nestjs/common';
import { LockEpisode, LockEpisodeQuery, LockQuery, ReleaseLock, WorkspaceLock } from '#contracts/lock';
import { pageOf, type Page } from '#contracts/page';
import { listEpisodes, listLocks, locksOf, readEpisode } from '#features/locks/queries';
import { ConflictError } from '#util/errors';
import { callTask } from '#features/scheduling/reply.store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/locks')
export class LocksController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', {
    summary: "List each workspace's lock as last read, the worst first",
    returns: pageOf(WorkspaceLock),
  })
  list(@Query({ schema: LockQuery }) query: LockQuery): Promise<Page<WorkspaceLock>> {
    return listLocks(this.runtime.db, query);
  }

  @Route('GET', 'episodes', 'viewer', {
    summary: 'List the locks that were seen, newest first',
    returns: pageOf(LockEpisode),
  })
  episodes(@Query({ schema: LockEpisodeQuery }) query: LockEpisodeQuery): Promise<Page<LockEpisode>> {
    return listEpisodes(this.runtime.db, query);
  }

  @Route('GET', 'episodes/:id', 'viewer', {
    summary: 'Read one lock with its evidence',
    returns: LockEpisode,
  })
  episode(@Param('id') id: string): Promise<LockEpisode> {
    return readEpisode(this.runtime.db, id);
  }

  @Route('POST', 'episodes/:id/release', 'operator', {
    summary: 'Release a lock by quoting its id; answers 409 if the lock has changed',
    returns: LockEpisode,
  })
  async release(
    @Param('id') id: string,
    @Body({ schema: ReleaseLock }) body: ReleaseLock,
    @Actor() actor: string,
  ): Promise<LockEpisode> {
    const { workspaceId, endedAt } = await readEpisode(this.runtime.db, id);
    // Where an id names only the holder, a later lock can have the same one.
    if (endedAt) {
      const [now] = await locksOf(this.runtime.db, [workspaceId]);
      const holder =
        now?.id && now.episodeId !== id ? ` A new one is held by ${now.who ?? 'an unknown holder'}.` : '';
      throw new ConflictError(`This lock is already gone. Nothing was released.${holder}`);
    }
    await callTask(this.runtime, {
      kind: 'release',
      workspaceId,
      data: { ...body, workspaceId, actor },
    });
    return readEpisode(this.runtime.db, id);
  }
}
