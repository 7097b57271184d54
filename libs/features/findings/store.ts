import { z } from 'zod';
import { statusOf } from '#analysis/analyse';
import { Cause, findingKey, severityRank, Finding } from '#contracts/finding';
import type { Status } from '#contracts/result';
import { afterRules, needsAction, type OpenFinding, type Reconciled, type Wait } from './lifecycle.ts';
import type { Db } from '#db/database';
import { Prisma } from '#db/generated/client';
import { storedJson } from '#db/stored-json';
import { raw } from '#db/sql';

export const storedFinding = storedJson('finding', Finding);

const storedOwn = storedJson('finding', z.object({ finding: Finding.nullable() }));

export const OPEN_COLUMNS = {
  id: true,
  detail: true,
  own: true,
  ignoredBy: true,
  alertKey: true,
  waitingFor: true,
} as const;

export function toOpenFinding({
  detail,
  own,
  waitingFor,
  ...row
}: Prisma.FindingGetPayload<{ select: typeof OPEN_COLUMNS }>): OpenFinding {
  return {
    ...row,
    finding: storedFinding.read(detail),
    ...(own !== null && { own: storedOwn.read(own).finding }),
    waitingFor: waitingFor as Wait | null,
  };
}

export async function openFindings(db: Db, workspaceId: string): Promise<OpenFinding[]> {
  const where = { workspaceId, resolvedAt: null };
  return (await db.finding.findMany({ where, select: OPEN_COLUMNS, orderBy: { id: 'asc' } })).map(
    toOpenFinding,
  );
}

function toColumns(
  ruled: Omit<OpenFinding, 'id'>,
  changedAt: Date,
): Omit<Prisma.FindingCreateManyInput, 'workspaceId' | 'firstSeenAt'> {
  const { address, type, provider, cause, confidence, attributes, nextApply, root, harm, summary } =
    ruled.finding;
  return {
    ...{ address, type, provider, cause, confidence, attributes, nextApply, root, harm, summary },
    actionable: needsAction(ruled),
    severityRank: severityRank(ruled.finding.severity),
    detail: storedFinding.write(ruled.finding),
    own: ruled.own === undefined ? Prisma.DbNull : storedOwn.write({ finding: ruled.own }),
    ignoredBy: ruled.ignoredBy,
    alertKey: ruled.alertKey,
    waitingFor: ruled.waitingFor,
    changedAt,
  };
}

interface ScanTimes {
  at: Date;
  /** The valid scan before this one. */
  before: Date | null;
}

/** Returns the findings that it opened, with their ids. */
export async function saveFindings(
  db: Db,
  workspaceId: string,
  { opened, changed, resolved }: Reconciled,
  { at, before }: ScanTimes,
): Promise<OpenFinding[]> {
  if (resolved.length > 0) {
    await db.$executeRaw`
      UPDATE "Finding" SET "resolvedAt" = ${at}, "lastSeenAt" = greatest(${before ?? at}, "firstSeenAt"), "waitingFor" = NULL
      WHERE id = ANY(${resolved.map(({ id }) => id)}::bigint[])`;
  }
  for (const change of changed) {
    const triage = change.worsened ? { snoozedUntil: null, acknowledgedBy: null } : {};
    const waiting =
      change.waitingFor === change.before.waitingFor ? {} : { waitingSince: change.waitingFor && at };
    const data = { ...toColumns(change, at), ...triage, ...waiting, changes: { increment: 1 } };
    await db.finding.updateMany({ where: { id: change.id }, data });
  }
  if (opened.length === 0) return [];
  const rows = opened.map((ruled: Omit<OpenFinding, 'id'>) => ({
    ...toColumns(ruled, at),
    ...{ workspaceId, firstSeenAt: at, absentAt: before, waitingSince: ruled.waitingFor && at },
    ...(ruled.own === undefined && { own: null }),
  }));
  // A first scan can have thousands, on which createMany spends as long as the analysis did.
  const columns = raw(
    Object.keys(rows[0] ?? {})
      .map((name) => `"${name}"`)
      .join(),
  );
  const created = await db.$queryRaw<{ id: bigint; address: string; cause: string }[]>`
    INSERT INTO "Finding" (${columns})
    SELECT ${columns} FROM jsonb_populate_recordset(NULL::"Finding", ${JSON.stringify(rows)}::jsonb)
    RETURNING id, address, cause`;
  const ids = new Map(created.map((row) => [findingKey({ ...row, cause: Cause.parse(row.cause) }), row.id]));
  return opened.map((ruled) => ({ ...ruled, id: ids.get(findingKey(ruled.finding)) ?? 0n }));
}

/** The workspace's columns that follow from its open findings, given after rules. */
export function countFindings(findings: Finding[]): { status: Status; openFindings: number } {
  return { status: statusOf(findings), openFindings: findings.filter(({ actionable }) => actionable).length };
}

/** Keeps a scan and a change of rules from writing one workspace's findings at once. */
export async function lockWorkspace(transaction: Db, workspaceId: string): Promise<void> {
  await transaction.$executeRaw`SELECT FROM "Workspace" WHERE id = ${workspaceId} FOR NO KEY UPDATE`;
}

/** After rules changed, under `lockWorkspace`. A workspace that is unknown stays so. */
export async function recountWorkspace(db: Db, id: string): Promise<void> {
  const { status, ...counts } = countFindings((await openFindings(db, id)).map(afterRules));
  await db.workspace.updateMany({ where: { id }, data: counts });
  await db.workspace.updateMany({ where: { id, status: { not: 'unknown' } }, data: { status } });
}
