import { unique } from '#util/collections';
import type { Canary, CanaryRequest } from '#contracts/canary';
import type { Impact } from '#contracts/impact';
import { canaryAlerts, queuedCanary, summariseCanary, type RunResult } from './summary.ts';
import type { Evidence } from '../shifts/evidence.ts';
import { changesThePlan } from '../shifts/impact.ts';
import { waysIn } from '../versions/exposures.ts';
import { UserError } from '#util/errors';
import { recordAudit } from '#features/audit/store';
import { EXPOSED } from './exposure.store.ts';
import { getCanary } from './queries.ts';
import { lockUntilCommit, type Database, type Db } from '#db/database';
import { Prisma, type Canary as Row } from '#db/generated/client';
import { announce } from '#db/live';
import { queueAlerts } from '#features/alerts/outbox.store';
import { RECOVERY, toRecovery, type RecoveryColumns } from '../shifts/recoveries.store.ts';
import { checkedScope } from '../scope.queries.ts';
import { awaitsLookUp, exposuresOf } from '../versions/surveys.store.ts';
import { liveWorkers } from '#features/scheduling/workers.store';
import { sql } from '#db/sql';
import { parseTrial, storedEvidence, storedImpact, storedAlerted, storedCanary } from '../formats.store.ts';

/** A canary alerts when all its runs are in, or after this long with what it has. */
const PATIENCE_MS = 15 * 60_000;

interface Trial {
  provider: string;
  version: string;
  requestedBy: string | null;
}

/** Queues a run in each of the workspaces that is on another version, and not paused. Returns the canary's id, if there is a run. */
export async function queueCanary(
  db: Db,
  { requestedBy, ...key }: Trial,
  workspaceIds: string[],
): Promise<string | null> {
  const others = sql`"Workspace" WHERE id = ANY(${workspaceIds}) AND NOT paused AND providers ->> ${key.provider} <> ${key.version}`;
  if ((await db.$queryRaw<unknown[]>`SELECT 1 FROM ${others} LIMIT 1`).length === 0) return null;
  await lockUntilCommit(db, 'canaries');
  const now = new Date();
  const { title, status, ...summary } = queuedCanary(key);
  const canary = await db.canary.upsert({
    where: { provider_version: key },
    create: {
      ...key,
      title,
      status,
      summary: storedCanary.write(summary),
      requestedBy,
      createdAt: now,
      updatedAt: now,
    },
    update: { requestedBy: requestedBy ?? undefined },
  });
  await db.canary.updateMany({ where: { id: canary.id, busySince: null }, data: { busySince: now } });
  await db.$executeRaw`
    INSERT INTO "CanaryRun" ("canaryId", "workspaceId", "fromVersion", status, types)
    SELECT ${canary.id}, id, providers ->> ${key.provider}, 'waiting', '{}' FROM ${others}
    ON CONFLICT ("canaryId", "workspaceId") DO UPDATE SET due = true`;
  return String(canary.id);
}

export function requestCanary(database: Database, request: CanaryRequest, actor: string): Promise<Canary> {
  return database.$transaction(async (db) => {
    const { provider, members } = await checkedScope(db, request);
    const trial = { provider, version: request.version, requestedBy: actor };
    const id = await queueCanary(
      db,
      trial,
      members.map((workspace) => workspace.id),
    );
    if (!id) throw new UserError(`Each of these workspaces is paused, or is on ${request.version} already.`);
    await recordAudit(db, { actor, action: 'canary.request', subject: `canary:${id}`, detail: request });
    await sumUpCanaries(db, new Date());
    return getCanary(db, id);
  });
}

export interface DueRun {
  id: bigint;
  workspaceId: string;
  provider: string;
  version: string;
  /** What it last ran on, if that run stands. */
  inputsDigest: string | null;
  paused: boolean;
}

export function dueRuns(
  db: Db,
): Promise<{ id: string; workspaceId: string; account: string | null; requested: boolean }[]> {
  return db.$queryRaw`
    SELECT r.id::text, "workspaceId", w.account, c."requestedBy" IS NOT NULL AS requested
    FROM "CanaryRun" r JOIN "Canary" c ON c.id = r."canaryId" JOIN "Workspace" w ON w.id = r."workspaceId"
    WHERE due AND w."removedAt" IS NULL ORDER BY r.id`;
}

/** Null where it is no longer due. */
export async function dueRun(db: Db, id: string): Promise<DueRun | null> {
  const [run] = await db.$queryRaw<DueRun[]>`
    SELECT r.id, "workspaceId", provider, version, "inputsDigest", paused
    FROM "CanaryRun" r JOIN "Canary" c ON c.id = r."canaryId" JOIN "Workspace" w ON w.id = r."workspaceId" WHERE due AND r.id = ${BigInt(id)}`;
  return run ?? null;
}

export interface FinishedRun {
  fromVersion?: string;
  /** Null where it failed, so that it may run again. */
  inputsDigest: string | null;
  types?: string[];
  impact: Impact | null;
  evidence: Evidence;
}

/** Without `finished`, its earlier result stands. */
export async function endRun(db: Db, id: bigint, finished?: FinishedRun): Promise<void> {
  const verdict = finished?.impact?.roots ? 'affected' : 'unaffected';
  const result = finished && {
    ...finished,
    status: finished.impact ? verdict : 'failed',
    harmful: finished.impact !== null && changesThePlan(finished.impact),
    impact: finished.impact ? storedImpact.write(finished.impact) : Prisma.DbNull,
    evidence: storedEvidence.write(finished.evidence),
    finishedAt: new Date(),
  };
  await db.canaryRun.updateMany({ where: { id }, data: { ...result, due: false } });
}

/** For a workspace that has taken the version or was paused meanwhile. A result that it already has stays. */
export async function dropRun(db: Db, id: bigint): Promise<void> {
  await db.canaryRun.deleteMany({ where: { id, status: 'waiting' } });
  await endRun(db, id);
}

/** The first alert should be about the whole fleet. Only a daemon will get to the rest of it. */
async function mayGrow(db: Db, { provider }: Row): Promise<boolean> {
  return (await awaitsLookUp(db, provider)) && (await liveWorkers(db)).some(({ slots }) => slots > 0);
}

async function sumUp(db: Db, canary: Row, now: Date): Promise<void> {
  const rows = await db.$queryRaw<(Omit<RunResult, 'recovery'> & RecoveryColumns & { due: boolean })[]>`
    SELECT json_build_object('id', w.id, 'name', w.name) AS workspace, r.status, due, ${EXPOSED} AS exposed,
           CASE WHEN r.status = 'affected' THEN impact END AS impact, ${RECOVERY} AS recovery,
           "recoveryChecks", "recoveryCheckedAt"
    FROM "CanaryRun" r JOIN "Workspace" w ON w.id = r."workspaceId" AND w."removedAt" IS NULL
    WHERE "canaryId" = ${canary.id} ORDER BY w.name`;
  const runs = rows.map(parseTrial).map((row) => ({ ...row, recovery: toRecovery(row) }));
  const whole = summariseCanary(canary, runs);
  const before = canary.alerted === null ? null : storedAlerted.read(canary.alerted);
  const impatient = before === null && +now - +(canary.busySince ?? now) > PATIENCE_MS;
  const first = before === null && whole.status === 'harmful' && canary.requestedBy === null;
  const finished = !runs.some(({ due }) => due) && !(first && !impatient && (await mayGrow(db, canary)));
  const exposed = runs.filter((run) => run.exposed).map(({ workspace }) => workspace.id);
  const { alerts, alerted } = canaryAlerts({
    canary: { ...canary, ...whole, id: String(canary.id) },
    runs,
    waysIn: waysIn(await exposuresOf(db, canary.provider, exposed)),
    ready: finished || impatient,
    alerted: before,
    recoveryBefore: storedCanary.read(canary.summary).recovery,
  });
  const { title, status, ...summary } = whole;
  await db.canary.updateMany({
    where: { id: canary.id },
    data: {
      title,
      status,
      summary: storedCanary.write(summary),
      updatedAt: now,
      alerted: alerted ? storedAlerted.write(alerted) : Prisma.DbNull,
      busySince: finished ? null : (canary.busySince ?? now),
    },
  });
  await queueAlerts(db, alerts);
}

export async function sumUpCanaries(db: Db, now: Date): Promise<void> {
  await lockUntilCommit(db, 'canaries');
  const changed = await db.$queryRaw<{ canaryId: bigint }[]>`
    UPDATE "CanaryRun" SET dirty = false WHERE id IN (SELECT id FROM "CanaryRun" WHERE dirty FOR UPDATE SKIP LOCKED)
    RETURNING "canaryId"`;
  const ids = unique(changed.map(({ canaryId }) => canaryId));
  const busy = await db.canary.findMany({
    where: { OR: [{ busySince: { not: null } }, { id: { in: ids } }] },
  });
  for (const canary of busy) await sumUp(db, canary, now);
  if (busy.length > 0) await announce(db, 'providers');
}
