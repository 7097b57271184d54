import type { Recovery, RecoveryCheck, RecoveryStatus } from '#contracts/shift';
import { RECOVERY_MS, type Baseline } from './recovery.ts';
import type { Db } from '#db/database';
import { sql } from '#db/sql';
import { parseTrial, storedCheck } from '../formats.store.ts';

// A move and a canary's run both have these columns.

export const NO_CHECKS = { recoveryChecks: [], recoveryCheckedAt: null };

/** For summing up: a recovery that is being checked again has failed until it passes. */
export const RECOVERY = sql`
  CASE WHEN recovery = 'pending' AND "recoveryChecks" @> '[{"passed": false}]' THEN 'failed' ELSE recovery END`;

export interface RecoveryColumns {
  recovery: RecoveryStatus | null;
  recoveryChecks: RecoveryCheck[];
  recoveryCheckedAt: Date | null;
}

export function toRecovery({
  recovery,
  recoveryChecks,
  recoveryCheckedAt,
}: RecoveryColumns): Recovery | null {
  const checkedAt = recoveryCheckedAt?.toISOString() ?? null;
  return recovery && { status: recovery, checkedAt, checks: recoveryChecks };
}

export interface DueRecovery {
  of: 'move' | 'canary';
  id: bigint;
  workspaceId: string;
  account: string | null;
  before: Baseline;
}

export async function dueRecoveries(db: Db, workspaceId?: string): Promise<DueRecovery[]> {
  const rows = await db.$queryRaw<DueRecovery[]>`
    SELECT due.*, w.account FROM (
      SELECT 'move' AS of, id, "workspaceId", before FROM "ProviderMove" WHERE recovery = 'pending'
      UNION ALL
      SELECT 'canary', id, "workspaceId", before FROM "CanaryRun" WHERE recovery = 'pending') due
    JOIN "Workspace" w ON w.id = due."workspaceId" AND w."removedAt" IS NULL AND w.id = coalesce(${workspaceId ?? null}, w.id)`;
  return rows.map(parseTrial);
}

export async function saveRecovery(db: Db, { of, id }: DueRecovery, checks: RecoveryCheck[]): Promise<void> {
  const where = { id, recovery: 'pending' };
  const data = {
    recovery: checks.every(({ passed }) => passed) ? 'verified' : 'failed',
    recoveryChecks: checks.map(storedCheck.write),
    recoveryCheckedAt: new Date(),
    dirty: true,
  };
  if (of === 'move') await db.providerMove.updateMany({ where, data });
  else await db.canaryRun.updateMany({ where, data });
}

export async function retryFailedRecoveries(db: Db, workspaceIds: string[]): Promise<void> {
  const where = { workspaceId: { in: workspaceIds }, recovery: 'failed' };
  const data = { recovery: 'pending', dirty: true };
  await db.providerMove.updateMany({ where: { ...where, leftAt: { gt: recently() } }, data });
  await db.canaryRun.updateMany({ where: { ...where, exposedAt: { gt: recently() } }, data });
}

/** A recovery from before this time is history. */
export function recently(): Date {
  return new Date(Date.now() - RECOVERY_MS);
}
