import type { AdoptionRequest, FixStatus } from '#contracts/fix';
import type { Database, Db } from '#db/database';
import { Prisma } from '#db/generated/client';
import { recordAudit } from '#features/audit/store';
import { requestTasks } from '#features/scheduling/tasks.store';
import { ConflictError, NotFoundError } from '#util/errors';
import type { Config } from '#config/schema';
import { storedContents } from './pull-requests.store.ts';
import { objectNamed } from './selection.ts';
import { statusOf, fixTaskFor } from './store.ts';

async function workspaceWith(
  db: Db,
  { workspaceId, object }: AdoptionRequest,
): Promise<Prisma.WorkspaceGetPayload<{ include: { pullRequest: true; adoptions: true } }>> {
  const workspace = await db.workspace.findFirst({
    where: { id: workspaceId, removedAt: null },
    include: { pullRequest: true, adoptions: { where: { object } } },
  });
  if (!workspace) throw new NotFoundError(`There is no workspace ${workspaceId}.`);
  return workspace;
}

export async function readAdoption(
  { db, config }: { db: Db; config: Config },
  key: AdoptionRequest,
): Promise<FixStatus> {
  const { pullRequest: request, adoptions, ...workspace } = await workspaceWith(db, key);
  const isLinked = request && storedContents.read(request.contents).objects.includes(key.object);
  return statusOf(config, adoptions[0], workspace, isLinked && request);
}

/** `preparing` asks for a proven patch, and `publishing` for that patch in the workspace's pull request. */
export function requestAdoption(
  database: Database,
  key: AdoptionRequest,
  actor: string,
  state: 'preparing' | 'publishing',
): Promise<void> {
  return database.$transaction(async (db) => {
    const { id, name, account, adoptions } = await workspaceWith(db, key);
    const [adoption] = adoptions;
    const { type = '', id: objectId = '' } = objectNamed(key.object) ?? {};
    if ((await db.inventoryObject.count({ where: { type, objectId, status: 'unmanaged' } })) === 0)
      throw new ConflictError(`The inventory has no unmanaged object ${key.object}.`);
    if (adoption?.state === state) return;
    if (state === 'publishing' && adoption?.state !== 'proven')
      throw new ConflictError('Prepare a fix first, and read its patch.');
    const asked = {
      state,
      requestedBy: actor,
      problem: null,
      ...(state === 'preparing' && { result: Prisma.DbNull }),
    };
    await db.adoption.upsert({
      where: { workspaceId_object: key },
      create: { ...key, ...asked },
      update: asked,
    });
    await requestTasks(db, [fixTaskFor(id, account, 'asked')]);
    const action = state === 'preparing' ? 'fix.prepare' : 'fix.pull-request';
    await recordAudit(db, { actor, action, subject: name, note: key.object }, 'inventory');
  });
}
