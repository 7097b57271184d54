import { z } from 'zod';
import { findingKey, type Cause } from '#contracts/finding';
import type { PullRequest } from '#contracts/fix';
import type { Db } from '#db/database';
import { announce } from '#db/live';
import { storedJson } from '#db/stored-json';
import { storedAttribution } from '#features/attribution/store';
import { groupBy } from '#util/collections';
import { sha256 } from '#util/digest';
import type { Stories } from './request-text.ts';
import { callsForPatch, Chosen } from './selection.ts';

const Contents = z.object({ chosen: z.array(Chosen).default([]), objects: z.array(z.string()).default([]) });
export type Contents = z.infer<typeof Contents>;
export const storedContents = storedJson('pull request', Contents);

export interface OpenRequest extends Contents {
  number: number;
}

export async function openRequestIn(db: Db, workspaceId: string): Promise<OpenRequest | null> {
  const row = await db.pullRequest.findUnique({ where: { workspaceId } });
  return row?.state === 'open' && row.number !== null
    ? { number: row.number, ...storedContents.read(row.contents) }
    : null;
}

/** `contents` is given when something was published. */
export async function saveRequest(
  db: Db,
  workspaceId: string,
  request: Partial<PullRequest> & { failed?: true },
  contents?: Contents,
): Promise<void> {
  const now = new Date();
  const data = {
    ...request,
    checkedAt: now,
    ...(contents && { contents: storedContents.write(contents), publishedAt: now }),
  };
  await db.pullRequest.upsert({ where: { workspaceId }, create: { workspaceId, ...data }, update: data });
  await announce(db, 'findings', 'inventory');
}

export async function storiesOf(db: Db, workspaceId: string, dashboardUrl: string | null): Promise<Stories> {
  const rows = await db.finding.findMany({
    where: { workspaceId, resolvedAt: null },
    select: { id: true, address: true, cause: true, attribution: true },
  });
  return new Map(
    rows.map(({ id, address, cause, attribution }) => [
      findingKey({ address, cause: cause as Cause }),
      {
        link: dashboardUrl && `${dashboardUrl}/findings/${id}`,
        actor: attribution ? storedAttribution.read(attribution).actor : null,
      },
    ]),
  );
}

/** A workspace whose request may need work. */
export interface Upkeep {
  workspaceId: string;
  account: string | null;
  /** Of its open drift now, and whether that differs from what was last looked at. */
  digest: string;
  hasChanged: boolean;
  hasDrift: boolean;
  isOpen: boolean;
  /** The last try ended with a problem. */
  hasFailed: boolean;
  checkedAt: Date | null;
}

/** Those with an open request, and those of `sourceIds` that have drifted. */
export async function upkeepOf(db: Db, sourceIds: string[], id?: string): Promise<Upkeep[]> {
  const where = {
    id,
    removedAt: null,
    OR: [{ pullRequest: { state: 'open' } }, { sourceId: { in: sourceIds }, openFindings: { gt: 0 } }],
  };
  const [workspaces, findings, attributed] = await Promise.all([
    db.workspace.findMany({
      where,
      select: {
        id: true,
        account: true,
        pullRequest: { select: { state: true, driftDigest: true, failed: true, checkedAt: true } },
      },
    }),
    db.finding.findMany({
      where: { workspace: where, resolvedAt: null, actionable: true },
      select: { id: true, workspaceId: true, changes: true, cause: true, root: true, actionable: true },
      orderBy: { id: 'asc' },
    }),
    db.finding.groupBy({
      by: 'workspaceId',
      where: {
        workspace: { id, pullRequest: { state: 'open' } },
        resolvedAt: null,
        attribution: { path: ['status'], equals: 'found' },
      },
      _count: true,
    }),
  ]);
  const actors = new Map(attributed.map(({ workspaceId, _count }) => [workspaceId, _count]));
  const byWorkspace = groupBy(findings, ({ workspaceId }) => workspaceId);
  return workspaces.map(({ id: workspaceId, account, pullRequest }) => {
    const open = byWorkspace.get(workspaceId) ?? [];
    const drift = sha256(open.map((one) => `${one.id} ${one.changes}`).join()).slice(0, 16);
    // The audit trail answers minutes late. That updates an open request, and opens none that was closed.
    const digest = `${drift} ${actors.get(workspaceId) ?? 0}`;
    const isOpen = pullRequest?.state === 'open';
    return {
      ...{ workspaceId, account, digest },
      hasChanged: isOpen ? digest !== pullRequest.driftDigest : !pullRequest?.driftDigest?.startsWith(drift),
      hasDrift: open.some(callsForPatch),
      isOpen,
      hasFailed: pullRequest?.failed ?? false,
      checkedAt: pullRequest?.checkedAt ?? null,
    };
  });
}

export async function markLookedAt(db: Db, workspaceId: string, driftDigest: string): Promise<void> {
  const data = { driftDigest, failed: false, checkedAt: new Date() };
  await db.pullRequest.upsert({ where: { workspaceId }, create: { workspaceId, ...data }, update: data });
}
