import { z } from 'zod';
import type { EngineName, Workspace } from '#config/workspace';
import { findingKey, type Cause } from '#contracts/finding';
import { FixResult, PullRequest, type FixRequest, type FixStatus } from '#contracts/fix';
import type { Database, Db } from '#db/database';
import { Prisma, type Fix, type Workspace as WorkspaceRow } from '#db/generated/client';
import { rowId } from '#db/paging';
import { storedJson } from '#db/stored-json';
import { recordAudit } from '#features/audit/store';
import { storedFinding } from '#features/findings/store';
import { PRIORITY, type NewTask } from '#features/scheduling/kind.task';
import { requestTasks } from '#features/scheduling/tasks.store';
import { ConflictError, NotFoundError } from '#util/errors';
import type { Config } from '#config/schema';
import { mayHaveForge } from '#sources/forges/registry';
import { storedContents } from './pull-requests.store.ts';
import { driftDigest } from './selection.ts';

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

/** Of a fix or an adoption. `linked` is the workspace's pull request, if that holds it. */
export function statusOf(
  config: Config,
  asked: Pick<Fix, 'state' | 'requestedBy' | 'result' | 'problem'> | null | undefined,
  { sourceId, commit, lastScanAt }: Pick<WorkspaceRow, 'sourceId' | 'commit' | 'lastScanAt'>,
  linked: object | false | null,
): FixStatus {
  const result = asked?.result ? storedResult.read(asked.result) : null;
  return {
    state: (asked?.state ?? 'none') as FixStatus['state'],
    requestedBy: asked?.requestedBy ?? null,
    result,
    // A scan has seen another commit since the proof.
    outdated: result !== null && result.commit !== commit && (lastScanAt ?? 0) > new Date(result.provenAt),
    problem: asked?.problem ?? null,
    canOpenPullRequest: mayHaveForge(config, sourceId),
    pullRequest: linked ? PullRequest.parse(linked) : null,
  };
}

export async function readFixStatus(
  { db, config }: { db: Db; config: Config },
  id: string,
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
  const status = statusOf(config, fix, workspace, isLinked && request);
  const hasDriftMoved = fix !== null && fix.digest !== driftDigest(storedFinding.read(detail));
  return { ...status, outdated: status.outdated || hasDriftMoved };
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
    await recordAudit(
      db,
      {
        actor,
        action: choice ? 'fix.prepare' : 'fix.pull-request',
        subject: `finding:${id}`,
        detail: { address: finding.address, workspace: workspace.name, ...choice },
      },
      'findings',
    );
  });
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
