import { EventSourceStatus, type EventsStatus } from '#contracts/events';
import type { Finding } from '#contracts/finding';
import type { Db } from '#db/database';
import { jsonColumns } from '#db/stored-json';
import { TRACEABLE } from '#features/attribution/store';
import { storedFinding } from '#features/findings/store';
import { PRIORITY } from '#features/scheduling/kind.task';
import { asJson } from '#db/as-json';
import { RECENT_MS, STORM_CHANGES, STORM_WINDOW_MS, type Circumstances } from './timing.ts';

export interface WorkspaceCircumstances extends Circumstances {
  /** As the lock watch last saw it. */
  locked: boolean;
  /** Its last scan failed, so only a whole one can say where it stands. */
  unknown: boolean;
}

export async function circumstancesOf(db: Db, workspaceId: string): Promise<WorkspaceCircumstances> {
  const [row] = await db.$queryRaw<[Omit<WorkspaceCircumstances, 'recent'>]>`
    -- A plan changes nothing, and a lock that can no longer be read must not hold scans back for ever.
    WITH held AS (
      SELECT "workspaceId" AS id FROM "LockEpisode" WHERE "endedAt" IS NULL AND "staleAt" IS NULL
        AND operation IS DISTINCT FROM 'OperationTypePlan' AND "lastSeenAt" > now() - interval '5 minutes')
    SELECT now(), w.status = 'unknown' AS unknown, w.id IN (SELECT id FROM held) AS locked,
      EXISTS (SELECT FROM held JOIN "Workspace" o USING (id) WHERE o.account IS NOT DISTINCT FROM w.account)
        AS "accountLocked",
      (SELECT "receivedAt" FROM "CloudChange"
       WHERE kind IN ('object', 'apply') AND "receivedAt" > now() - interval '1 ms' * ${STORM_WINDOW_MS}::int
       ORDER BY "receivedAt" DESC OFFSET ${STORM_CHANGES - 1} LIMIT 1) AS "stormAt"
    FROM "Workspace" w WHERE w.id = ${workspaceId}`;
  const recent = await db.scan.findMany({
    where: { workspaceId, trigger: 'event', startedAt: { gt: new Date(row.now.getTime() - RECENT_MS) } },
    select: { startedAt: true, partial: true },
    orderBy: { startedAt: 'desc' },
  });
  return { ...row, recent };
}

export interface ChangedFinding {
  id: bigint;
  finding: Finding;
  absentAt: Date | null;
  traceable: boolean;
}

/** The findings to act on that the scan which began at `startedAt` opened or changed. */
export async function findingsChangedAt(
  db: Db,
  workspaceId: string,
  startedAt: Date,
): Promise<ChangedFinding[]> {
  const rows = await db.$queryRaw<ChangedFinding[]>`
    SELECT id, detail AS finding, "absentAt", ${TRACEABLE} AS traceable FROM "Finding" f
    WHERE "workspaceId" = ${workspaceId} AND "resolvedAt" IS NULL AND actionable AND "changedAt" = ${startedAt}`;
  return rows.map(jsonColumns({ finding: storedFinding }));
}

/** Those of these workspaces whose last scan was of another state than the one given. */
export async function scannedAtOtherState(
  db: Db,
  states: { workspaceId: string; serial: number; lineage: string }[],
): Promise<string[]> {
  if (states.length === 0) return [];
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT s."workspaceId" AS id
    FROM jsonb_to_recordset(${JSON.stringify(states)}::jsonb) AS s("workspaceId" text, serial bigint, lineage text),
      LATERAL (SELECT * FROM "Scan" WHERE "workspaceId" = s."workspaceId" ORDER BY id DESC LIMIT 1) last
    WHERE (last."stateSerial", last."stateLineage") <> (s.serial, s.lineage)`;
  return rows.map(({ id }) => id);
}

export async function isAccountInIndex(db: Db, account: string): Promise<boolean> {
  return (await db.indexedScope.findFirst({ where: { account }, select: { id: true } })) !== null;
}

/** Where each configured account has AWS objects. A null region is that of global services, or not known. */
export function awsRegionsInUse(
  db: Db,
): Promise<{ account: string | null; region: string | null; service: string | null }[]> {
  return db.$queryRaw`
    SELECT DISTINCT w.account, s.region, s.service
    FROM "IndexedScope" s JOIN "Workspace" w ON w.id = s."workspaceId"
    WHERE s.provider = 'aws' AND w."removedAt" IS NULL AND NOT w.paused ORDER BY 1, 2`;
}

export async function readEventsStatus(db: Db): Promise<EventsStatus> {
  type Lags = NonNullable<EventsStatus['changeToFinding']> & { waiting: number };
  const [sources, [{ waiting, ...lags }]] = await Promise.all([
    db.eventSource.findMany({ orderBy: { name: 'asc' } }),
    db.$queryRaw<[Lags]>`
      SELECT count(*)::int AS scans, max("findingLagMs") AS "slowestMs",
        percentile_disc(0.5) WITHIN GROUP (ORDER BY "findingLagMs") AS "medianMs",
        (SELECT count(DISTINCT "workspaceId")::int FROM "CloudChange") AS waiting
      FROM "Scan" WHERE "findingLagMs" IS NOT NULL AND "startedAt" > now() - interval '1 day'`,
  ]);
  return {
    sources: sources.map((source) => EventSourceStatus.parse(asJson(source))),
    waiting,
    changeToFinding: lags.scans > 0 ? lags : null,
  };
}

export async function lastWholeScan(db: Db, workspaceId: string): Promise<bigint | null> {
  const where = { workspaceId, partial: false };
  return (await db.scan.findFirst({ where, orderBy: { id: 'desc' }, select: { id: true } }))?.id ?? null;
}

/** Whether a scan that someone asked for is waiting, running or about to be tried again. */
export async function isScanAskedFor(db: Db, workspaceId: string): Promise<boolean> {
  const rows = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM "Task" WHERE kind = 'scan' AND key = ${workspaceId} AND priority = ${PRIORITY.asked}
    UNION ALL SELECT 1 FROM "Lease" WHERE kind = 'scan' AND key = ${workspaceId} AND priority = ${PRIORITY.asked}`;
  return rows.length > 0;
}

export interface AccountLists {
  /** The account of `driftline.yaml` that lists it. */
  account: string | null;
  lists: { type: string; region: string; triedAt: Date }[];
}

/** What the inventory lists in one AWS account. Null where no workspace uses it. */
export async function listsOf(db: Db, cloudAccount: string): Promise<AccountLists | null> {
  const [user] = await db.$queryRaw<{ account: string | null }[]>`
    SELECT w.account FROM "IndexedScope" s JOIN "Workspace" w ON w.id = s."workspaceId"
    WHERE s.account = ${cloudAccount} AND w."removedAt" IS NULL ORDER BY s.objects DESC, w.account LIMIT 1`;
  const select = { type: true, region: true, triedAt: true };
  return user
    ? { ...user, lists: await db.inventoryList.findMany({ where: { account: cloudAccount }, select }) }
    : null;
}
