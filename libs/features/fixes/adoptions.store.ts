import { PullRequest, type AdoptionRequest, type FixResult, type FixStatus } from '#contracts/fix';
import type { Database, Db } from '#db/database';
import { Prisma } from '#db/generated/client';
import { announce } from '#db/live';
import { storable } from '#db/storable';
import { recordAudit } from '#features/audit/store';
import { requestTasks } from '#features/scheduling/tasks.store';
import { ConflictError, NotFoundError } from '#util/errors';
import { storedContents } from './pull-requests.store.ts';
import { objectNamed } from './selection.ts';
import { fixTaskFor, hasMovedSince, storedResult } from './store.ts';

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
  db: Db,
  key: AdoptionRequest,
  hasForge: (sourceId: string) => boolean,
): Promise<FixStatus> {
  const workspace = await workspaceWith(db, key);
  const {
    pullRequest: request,
    adoptions: [adoption],
  } = workspace;
  const result = adoption?.result ? storedResult.read(adoption.result) : null;
  const isLinked = request && storedContents.read(request.contents).objects.includes(key.object);
  return {
    state: (adoption?.state ?? 'none') as FixStatus['state'],
    requestedBy: adoption?.requestedBy ?? null,
    result,
    outdated: hasMovedSince(result, workspace),
    problem: adoption?.problem ?? null,
    canOpenPullRequest: hasForge(workspace.sourceId),
    pullRequest: isLinked ? PullRequest.parse(request) : null,
  };
}

/** `preparing` asks for a proven patch, and `publishing` for that patch in the workspace's pull request. */
export function requestAdoption(
  database: Database,
  key: AdoptionRequest,
  actor: string,
  state: 'preparing' | 'publishing',
): Promise<void> {
  return database.$transaction(async (db) => {
    const {
      id,
      name,
      account,
      adoptions: [adoption],
    } = await workspaceWith(db, key);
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
    await recordAudit(db, { actor, action, subject: name, note: key.object });
    await announce(db, 'inventory', 'audit');
  });
}

export function pendingAdoptions(
  db: Db,
  workspaceId: string,
): Promise<(AdoptionRequest & { state: string })[]> {
  return db.adoption.findMany({
    where: { workspaceId, state: { in: ['preparing', 'publishing'] } },
    select: { workspaceId: true, object: true, state: true },
  });
}

export async function settleAdoption(
  db: Db,
  { workspaceId, object, state }: AdoptionRequest & { state: string },
  outcome: { state: FixStatus['state']; result?: FixResult; problem?: string },
): Promise<void> {
  const { result, problem = null } = storable(outcome);
  await db.adoption.updateMany({
    where: { workspaceId, object, state },
    data: { state: outcome.state, problem, ...(result && { result: storedResult.write(result) }) },
  });
  await announce(db, 'inventory');
}
