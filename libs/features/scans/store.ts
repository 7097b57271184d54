import { isDeepStrictEqual } from 'node:util';
import { omit } from 'es-toolkit';
import type { Result } from '#contracts/result';
import type { Trigger } from '#contracts/scan';
import { type PreviousScan, type ScanOutcome, Snapshot } from '#scanning/outcome';
import type { Db } from '#db/database';
import { countFindings, openFindings } from '#features/findings/store';
import { ownFindings } from '#features/findings/lifecycle';
import { entryId } from '#features/objects/judgement';
import { readLedger } from '#features/objects/ledger.store';
import { Advice } from '#contracts/workspace';
import { storedJson } from '#db/stored-json';

export const storedSnapshot = storedJson('snapshot', Snapshot, [
  // Only a normal plan fills the fleet's index, so none from before the index may stand in for one.
  ({ lastNormalPlan: _, ...older }) => older,
]);
/** Empty until the first valid scan. */
export const storedAdvice = storedJson('advice', Advice.partial());

export async function readSnapshot(db: Db, workspaceId: string): Promise<Snapshot | null> {
  const row = await db.workspaceSnapshot.findUnique({ where: { workspaceId } });
  return row && storedSnapshot.read(row.snapshot);
}

export async function previousScan(db: Db, workspaceId: string): Promise<PreviousScan | null> {
  const snapshot = await readSnapshot(db, workspaceId);
  if (!snapshot) return null;
  if (snapshot.seen?.entries.length) {
    const { declaredBy } = (await readLedger(db, workspaceId)).ledger;
    for (const entry of snapshot.seen.entries) entry.declared = Object.hasOwn(declaredBy, entryId(entry));
  }
  return { snapshot, openFindings: ownFindings(await openFindings(db, workspaceId)) };
}

/** The open findings are no longer those of the last normal plan, so no shortcut may repeat them. */
export async function distrustLastPlan(db: Db, workspaceId: string): Promise<void> {
  await db.$executeRaw`
    UPDATE "WorkspaceSnapshot" SET snapshot = snapshot - 'lastNormalPlan' WHERE "workspaceId" = ${workspaceId}`;
}

export interface ScanStreak {
  id: string;
  name: string;
  account: string | null;
  failureStreak: number;
  lastValidScanAt: Date | null;
}

/** Takes the lock of `lockWorkspace` too. */
export async function lockScanStreak(transaction: Db, id: string): Promise<ScanStreak> {
  const [streak] = await transaction.$queryRaw<[ScanStreak]>`
    SELECT id, name, account, "failureStreak", "lastValidScanAt" FROM "Workspace" WHERE id = ${id} FOR NO KEY UPDATE`;
  return streak;
}

export interface FinishedScan {
  workspaceId: string;
  trigger: Trigger;
  outcome: ScanOutcome;
  /** The outcome's result, after rules. */
  result: Result;
  previous: PreviousScan | null;
  failureStreak: number;
  cache: string;
}

/** Stores the scan and what follows for its workspace, apart from findings. */
export async function saveScan(db: Db, scan: FinishedScan): Promise<void> {
  const { workspaceId, outcome, result } = scan;
  const { snapshot, state, startedAt, partial = false, reads } = outcome;
  // Only a scan that read everything counts towards freshness and coverage.
  const whole = snapshot !== null && !partial;
  const { status, reason, message, via, providers, moves, failedChecks, notes } = result;
  const counts = countFindings(result.findings);
  const engineVersion = snapshot?.engine.version;

  // Prisma compiles `createMany` anew each time, which took a tenth of a trivial scan.
  await db.scan.create({
    select: { id: true },
    data: {
      ...{ workspaceId, startedAt, status, reason, message, via, providers, engineVersion, partial, reads },
      trigger: scan.trigger,
      durationMs: Math.round(outcome.durationMs),
      commit: outcome.commit,
      stateSerial: state?.serial,
      stateLineage: state?.lineage,
      resourceCount: state?.resourceCount,
      findingCount: counts.openFindings,
      log: outcome.log,
    },
  });
  const learned = snapshot && {
    ...{ ...counts, providers, engineVersion },
    advice: storedAdvice.write({ moves, failedChecks, notes }),
    commit: snapshot.commit,
    probeBlocker: snapshot.probeBlocker,
    ...(whole && { lastValidScanAt: startedAt }),
    lastPlanAt: snapshot.lastPlanAt,
    warmCache: scan.cache,
  };
  await db.workspace.updateMany({
    where: { id: workspaceId },
    data: {
      ...learned,
      status,
      reason,
      message,
      ...(!partial && { via, lastScanAt: startedAt }),
      failureStreak: scan.failureStreak,
    },
  });
  const kept = snapshot && omit(snapshot, ['objects']);
  if (kept && !isDeepStrictEqual(kept, scan.previous?.snapshot)) {
    await db.$executeRaw`
      INSERT INTO "WorkspaceSnapshot" VALUES (${workspaceId}, ${JSON.stringify(storedSnapshot.write(kept))}::jsonb)
      ON CONFLICT ("workspaceId") DO UPDATE SET snapshot = excluded.snapshot`;
  }
  await db.$executeRaw`
    INSERT INTO "WorkspaceDay" AS old ("workspaceId", day, status, scans, "validScans")
    VALUES (${workspaceId}, ${startedAt.toISOString().slice(0, 10)}::date, ${status}, 1, ${whole ? 1 : 0})
    ON CONFLICT (day, "workspaceId") DO UPDATE
    SET status = excluded.status, scans = old.scans + 1, "validScans" = old."validScans" + excluded."validScans"`;
}
