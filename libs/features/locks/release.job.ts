import type { LockEpisode, ReleaseLock } from '#contracts/lock';
import { recordAudit } from '#features/audit/store';
import { locksOf, readEpisode } from './queries.ts';
import { markReleased } from './store.ts';
import { ConflictError, messageOf, NotFoundError, UserError } from '#util/errors';
import type { JobContext } from '#features/scheduling/context.job';
import { LockReader } from './read.job.ts';
import { recordReadings } from './record.job.ts';

export interface ReleaseRequest extends ReleaseLock {
  workspaceId: string;
  actor: string;
}

/** The only write to a backend that Driftline makes, and only an operator's request leads here. */
export async function releaseLock(context: JobContext, request: ReleaseRequest): Promise<LockEpisode> {
  const { workspaceId, lockId, actor, note } = request;
  const workspace = context.workspaces.get(workspaceId);
  if (!workspace) throw new NotFoundError('This workspace is no longer in the fleet.');
  const reader = new LockReader(context);
  const watch = async (): Promise<void> => recordReadings(context, [await reader.look(workspace)]);

  await watch();
  const [lock] = await locksOf(context.db, [workspaceId]);
  const detail = { workspaceId, lockId, who: lock?.who, operation: lock?.operation, since: lock?.since };
  const entry = { actor, subject: workspace.name, note, detail };
  // Written first, so that not even a crash leaves a release without a trace.
  await recordAudit(context.db, { ...entry, action: 'lock.release-request' });
  const episodeId = lock?.id === lockId ? lock.episodeId : null;
  try {
    if (lock?.message) throw new UserError(lock.message);
    if (!lock?.id) throw new ConflictError(`${workspace.name} is not locked. Nothing was released.`);
    if (!episodeId)
      throw new ConflictError(
        `Nothing was released: the lock of ${workspace.name} is not ${lockId}. It is now held by ${lock.who ?? 'an unknown holder'}, with the id ${lock.id}.`,
      );
    await (await reader.open(workspace)).releaseLock(lockId);
  } catch (error) {
    await recordAudit(context.db, {
      ...entry,
      action: 'lock.release-failure',
      detail: { ...detail, error: messageOf(error) },
    });
    throw error;
  }
  await context.db.$transaction(async (db) => {
    await markReleased(db, episodeId, actor, note);
    await recordAudit(db, { ...entry, action: 'lock.release' }, 'locks');
  });
  await watch();
  return readEpisode(context.db, episodeId);
}
