import { z } from 'zod';
import type { EngineName, Workspace } from '#config/workspace';
import { findingKey, type Cause } from '#contracts/finding';
import { FixResult, PullRequest, type FixRequest, type FixStatus } from '#contracts/fix';
import type { Database, Db } from '#db/database';
import { Prisma } from '#db/generated/client';
import { announce } from '#db/live';
import { rowId } from '#db/paging';
import { storable } from '#db/storable';
import { storedJson } from '#db/stored-json';
import { recordAudit } from '#features/audit/store';
import { storedFinding } from '#features/findings/store';
import { PRIORITY, type NewTask } from '#features/scheduling/kind.task';
import { requestTasks } from '#features/scheduling/tasks.store';
import { ConflictError, NotFoundError } from '#util/errors';
import { storedContents } from './pull-requests.store.ts';
import { driftDigest, type Chosen } from './selection.ts';

export const storedResult = storedJson('fix', FixResult);

export const FixWork = z.enum(['asked', 'upkeep']);
export type FixWork = z.infer<typeof FixWork>;

export function fixTaskFor(workspaceId: string, account: string | null, work: FixWork): NewTask {
  const place =
    work === 'asked'
      ? { lane: 'engine' as const, priority: PRIORITY.asked }
      : { lane: 'background' as const, priority: PRIORITY.routine };
  return { kind: 'fix', key: `fix:${workspaceId}`, workspaceId, account, data: work, ...place };
}

async function findingWithFix(
  db: Db,
  id: string,
): Promise<
  Prisma.FindingGetPayload<{ include: { fix: true; workspace: { include: { pullRequest: true } } } }>
> {
  const row = await db.finding.findUnique({
    where: { id: rowId(id) },
    include: { fix: true, workspace: { include: { pullRequest: true } } },
  });
  if (!row) throw new NotFoundError(`There is no finding ${id}.`);
  return row;
}

/** Whether a scan has seen another commit since the proof. */
export function hasMovedSince(
  result: FixResult | null,
  { commit, lastScanAt }: { commit: string | null; lastScanAt: Date | null },
): boolean {
  return result !== null && result.commit !== commit && (lastScanAt ?? 0) > new Date(result.provenAt);
}

/** `hasForge` says whether a source, by its id, can have pull requests. */
export async function readFixStatus(
  db: Db,
  id: string,
  hasForge: (sourceId: string) => boolean,
): Promise<FixStatus> {
  const { fix, workspace, address, cause, detail, firstSeenAt, resolvedAt } = await findingWithFix(db, id);
  const request = workspace.pullRequest;
  const key = findingKey({ address, cause: cause as Cause });
  const published = request?.publishedAt ?? new Date(0);
  const isItsOwn =
    (request?.state === 'open' && !resolvedAt) ||
    (published >= firstSeenAt && published <= (resolvedAt ?? published));
  const isLinked =
    request && isItsOwn && storedContents.read(request.contents).chosen.some((one) => one.key === key);
  const result = fix?.result ? storedResult.read(fix.result) : null;
  return {
    state: (fix?.state ?? 'none') as FixStatus['state'],
    requestedBy: fix?.requestedBy ?? null,
    result,
    outdated:
      fix !== null &&
      (hasMovedSince(result, workspace) || fix.digest !== driftDigest(storedFinding.read(detail))),
    problem: fix?.problem ?? null,
    canOpenPullRequest: hasForge(workspace.sourceId),
    pullRequest: isLinked ? PullRequest.parse(request) : null,
  };
}

/** Asks for a proven patch for a finding, on behalf of an operator. Nothing is written to the repository. */
export function requestFix(
  db: Database,
  findingId: string,
  actor: string,
  choice: FixRequest = { acceptExposure: false, ignore: false },
): Promise<void> {
  return request(db, findingId, actor, 'preparing', choice);
}

/** The patch is proven again on the newest commit, with the choices that it was prepared with. */
export function requestPullRequest(db: Database, findingId: string, actor: string): Promise<void> {
  return request(db, findingId, actor, 'publishing', null);
}

function request(
  database: Database,
  id: string,
  actor: string,
  state: 'preparing' | 'publishing',
  choice: FixRequest | null,
): Promise<void> {
  return database.$transaction(async (db) => {
    const { id: findingId, fix, workspace, resolvedAt, detail } = await findingWithFix(db, id);
    const finding = storedFinding.read(detail);
    if (resolvedAt || workspace.removedAt || !finding.actionable)
      throw new ConflictError('This finding needs no fix any more.');
    if (
      fix?.state === state &&
      (!choice || (fix.acceptExposure === choice.acceptExposure && fix.ignore === choice.ignore))
    )
      return;
    if (!choice && fix?.state !== 'proven')
      throw new ConflictError('Prepare a fix first, and read its patch.');
    const asked = { state, requestedBy: actor, problem: null };
    const chosen = choice && { ...asked, ...choice, digest: driftDigest(finding) };
    if (chosen)
      await db.fix.upsert({
        where: { findingId },
        create: { findingId, ...chosen },
        update: { ...chosen, result: Prisma.DbNull },
      });
    else await db.fix.update({ where: { findingId }, data: asked });
    await requestTasks(db, [fixTaskFor(workspace.id, workspace.account, 'asked')]);
    await recordAudit(db, {
      actor,
      action: choice ? 'fix.prepare' : 'fix.pull-request',
      subject: `finding:${id}`,
      detail: { address: finding.address, workspace: workspace.name, ...choice },
    });
    await announce(db, 'findings', 'audit');
  });
}

export interface PendingFix extends Chosen {
  findingId: bigint;
  state: string;
}

export async function pendingFixes(db: Db, workspaceId: string): Promise<PendingFix[]> {
  const rows = await db.fix.findMany({
    where: { state: { in: ['preparing', 'publishing'] }, finding: { workspaceId } },
    include: { finding: { select: { address: true, cause: true } } },
  });
  return rows.map(({ findingId, state, digest, acceptExposure, ignore, finding: { address, cause } }) => ({
    ...{ findingId, state, digest, acceptExposure, ignore },
    key: findingKey({ address, cause: cause as Cause }),
  }));
}

/** A request that was made again meanwhile, with other choices, stays pending. */
export async function settleFix(
  db: Db,
  { findingId, state, acceptExposure, ignore }: PendingFix,
  outcome: { state: FixStatus['state']; result?: FixResult; problem?: string },
): Promise<void> {
  const { result, problem = null } = storable(outcome);
  await db.fix.updateMany({
    where: { findingId, state, acceptExposure, ignore },
    data: { state: outcome.state, problem, ...(result && { result: storedResult.write(result) }) },
  });
  await announce(db, 'findings');
}

/** The workspaces of the same source that this process does not hold. */
export async function workspacesBeyond(
  db: Db,
  sourceId: string,
  held: string[],
): Promise<Pick<Workspace, 'id' | 'name' | 'path' | 'engine'>[]> {
  const all = await db.workspace.findMany({
    where: { sourceId, removedAt: null },
    select: { id: true, name: true, path: true, engine: true },
  });
  const own = new Set(held);
  return all.filter(({ id }) => !own.has(id)).map((row) => ({ ...row, engine: row.engine as EngineName }));
}
