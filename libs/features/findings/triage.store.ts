import type { Page, PageQuery } from '#contracts/page';
import type { Comment, Triage, Triaged } from '#contracts/triage';
import { NotFoundError, UserError } from '#util/errors';
import type { Database, Db } from '#db/database';
import type { FindingComment } from '#db/generated/client';
import { announce } from '#db/live';
import { pageOfTable, rowId } from '#db/paging';
import { storedAuditDetail } from '#features/audit/store';

interface Place {
  id: bigint;
  address: string;
  workspace: { id: string; name: string };
}

export async function requireFindings(db: Db, ids: string[]): Promise<Place[]> {
  const wanted = [...new Set(ids.map(rowId))];
  const found = await db.finding.findMany({
    where: { id: { in: wanted } },
    select: { id: true, address: true, workspace: { select: { id: true, name: true } } },
  });
  const known = new Set(found.map(({ id }) => id));
  const missing = wanted.find((id) => !known.has(id));
  if (missing !== undefined) throw new NotFoundError(`No finding has the id "${missing}".`);
  return found;
}

function auditedActions({ acknowledged, assignee, snoozedUntil, comment }: Triage): [string, object][] {
  const actions: [string, object][] = [];
  if (acknowledged !== undefined) actions.push([acknowledged ? 'acknowledge' : 'unacknowledge', {}]);
  if (assignee !== undefined) actions.push([assignee ? 'assign' : 'unassign', { assignee }]);
  if (snoozedUntil !== undefined) actions.push([snoozedUntil ? 'snooze' : 'unsnooze', { snoozedUntil }]);
  if (comment !== undefined) actions.push(['comment', {}]);
  return actions;
}

function toComment({ id, author, text, at }: FindingComment): Comment {
  return { id: String(id), author, text, at: at.toISOString() };
}

/** Followers are snoozed and woken with their root. One that comes or worsens later is not snoozed. */
async function snoozeFollowers(db: Db, rootIds: bigint[]): Promise<void> {
  await db.$executeRaw`
    UPDATE "Finding" f SET "snoozedUntil" = lead."snoozedUntil" FROM "Finding" lead
    WHERE lead.id = ANY(${rootIds}::bigint[]) AND lead."resolvedAt" IS NULL
      AND f."workspaceId" = lead."workspaceId" AND f.root = lead.address AND f."resolvedAt" IS NULL AND f.actionable`;
}

/** All of it or none. */
async function applyTriage(
  db: Database,
  triage: Triage,
  actor: string,
): Promise<Triaged & { comments: Comment[] }> {
  const { acknowledged, assignee, snoozedUntil, comment } = triage;
  return db.$transaction(async (transaction) => {
    const findings = await requireFindings(transaction, triage.ids);
    const acknowledgement = acknowledged === undefined ? {} : { acknowledgedBy: acknowledged ? actor : null };
    await transaction.finding.updateMany({
      where: { id: { in: findings.map(({ id }) => id) } },
      data: { ...acknowledgement, assignee, snoozedUntil },
    });
    if (snoozedUntil !== undefined)
      await snoozeFollowers(
        transaction,
        findings.map(({ id }) => id),
      );
    const comments = await transaction.findingComment.createManyAndReturn({
      data: comment ? findings.map(({ id }) => ({ findingId: id, author: actor, text: comment })) : [],
    });
    await transaction.auditEntry.createMany({
      data: findings.flatMap(({ id, address, workspace }) =>
        auditedActions(triage).map(([verb, detail]) => ({
          actor,
          action: `finding.${verb}`,
          subject: `finding:${id}`,
          note: comment,
          detail: storedAuditDetail.write({ workspace: workspace.name, address, ...detail }),
        })),
      ),
    });
    await announce(transaction, 'findings', 'audit');
    return { updated: findings.length, comments: comments.map(toComment) };
  });
}

export async function triageFindings(
  db: Database,
  triage: Triage,
  actor: string,
  now: Date,
): Promise<Triaged> {
  if (triage.snoozedUntil && new Date(triage.snoozedUntil) <= now) {
    throw new UserError('snoozedUntil is in the past. Give a later time, or null to end a snooze.');
  }
  const { updated } = await applyTriage(db, triage, actor);
  return { updated };
}

export async function addComment(db: Database, id: string, text: string, actor: string): Promise<Comment> {
  const { comments } = await applyTriage(db, { ids: [id], comment: text }, actor);
  return comments[0] as Comment;
}

export async function listComments(db: Db, id: string, query: PageQuery): Promise<Page<Comment>> {
  await requireFindings(db, [id]);
  return pageOfTable(db.findingComment, query, { where: { findingId: rowId(id) } }, toComment);
}
