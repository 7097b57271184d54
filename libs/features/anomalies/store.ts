import type { Alert } from '#contracts/alert';
import type { AnomalyKind } from '#contracts/anomaly';
import { Severity, severityRank } from '#contracts/finding';
import { anomalyAlerts, reconcile } from './lifecycle.ts';
import { EVENT_KINDS, type OpenAnomaly, type DetectedAnomaly } from './detected.ts';
import { lockUntilCommit, type Db } from '#db/database';
import type { Anomaly as Row, Prisma } from '#db/generated/client';
import { announce } from '#db/live';
import { queueAlerts } from '#features/alerts/outbox.store';
import { pick } from 'es-toolkit';

const AS_DETECTED = ['subject', 'workspaceIds', 'title', 'evidence', 'nextStep', 'mark', 'groupKey'] as const;

export function toOpenAnomaly(row: Row): OpenAnomaly {
  const severity = Severity.options[row.severityRank] ?? 'info';
  return {
    ...pick(row, [...AS_DETECTED, 'snoozedUntil']),
    id: String(row.id),
    kind: row.kind as AnomalyKind,
    severity,
  };
}

export async function openAnomalies(db: Db, kinds: AnomalyKind[], subject?: string): Promise<OpenAnomaly[]> {
  const rows = await db.anomaly.findMany({ where: { resolvedAt: null, kind: { in: kinds }, subject } });
  return rows.map(toOpenAnomaly);
}

function columnsOf(detected: DetectedAnomaly, now: Date): Omit<Prisma.AnomalyCreateManyInput, 'firstSeenAt'> {
  return {
    ...pick(detected, ['kind', ...AS_DETECTED]),
    severityRank: severityRank(detected.severity),
    changedAt: now,
  };
}

interface Judgement {
  /** The open anomalies of the `judged` kinds, or of one subject among them. */
  open: OpenAnomaly[];
  seen: DetectedAnomaly[];
  judged: AnomalyKind[];
  now: Date;
}

/** Opens, changes and resolves anomalies, with their alerts. The caller keeps other writers out. */
export async function saveAnomalies(db: Db, { open, seen, judged, now }: Judgement): Promise<void> {
  const { opened, changed, resolved } = reconcile(open, seen, judged);
  if (opened.length + changed.length + resolved.length === 0) return;
  const created = await db.anomaly.createManyAndReturn({
    data: opened.map((detected) => ({ ...columnsOf(detected, now), firstSeenAt: now })),
  });
  for (const { anomaly, worse } of changed) {
    const data = {
      ...columnsOf(anomaly, now),
      ...(worse && { acknowledgedBy: null, snoozedUntil: anomaly.snoozedUntil }),
    };
    await db.anomaly.updateMany({ where: { id: BigInt(anomaly.id) }, data });
  }
  const ended = resolved.map(({ id }) => id);
  await db.$executeRaw`UPDATE "Anomaly" SET "resolvedAt" = ${now} WHERE id = ANY(${ended}::bigint[])`;
  const worsened = changed.filter(({ worse }) => worse).map(({ anomaly }) => anomaly);
  await queueAlerts(db, [
    ...anomalyAlerts(created.map(toOpenAnomaly), 'opened', now),
    ...anomalyAlerts(worsened, 'worsened', now),
    ...anomalyAlerts(resolved, 'resolved', now),
  ]);
  await announce(db, 'anomalies');
}

/**
 * Stores a workspace's events, which happened after `since`. A scan and the lock watch can both see one write, so one
 * that was stored since then is not stored again.
 */
export async function saveEvents(
  db: Db,
  workspaceId: string,
  events: DetectedAnomaly[],
  { since, now }: { since: Date | undefined; now: Date },
): Promise<void> {
  if (events.length === 0) return;
  await lockUntilCommit(db, `anomalies:${workspaceId}`);
  const stored = await db.anomaly.findMany({
    where: {
      subject: workspaceId,
      changedAt: { gt: since },
      OR: events.map(({ kind, mark }) => ({ kind, mark })),
    },
    select: { kind: true },
  });
  const seen = events.filter((event) => !stored.some(({ kind }) => kind === event.kind));
  await saveAnomalies(db, { open: await openAnomalies(db, EVENT_KINDS, workspaceId), seen, judged: [], now });
}

const LEFT_THE_FLEET = 'Its workspace left the fleet.';

/** Closes events that are old, and whatever concerns only a workspace that has left the fleet. No alert is sent. */
export async function expireAnomalies(db: Db, now: Date, keepEventsMs: number): Promise<void> {
  const closed = await db.$executeRaw`
    WITH over AS (
      SELECT a.id, w."removedAt" IS NOT NULL AS gone FROM "Anomaly" a LEFT JOIN "Workspace" w ON w.id = a.subject
      WHERE a."resolvedAt" IS NULL
        AND (w."removedAt" IS NOT NULL
             OR (a.kind = ANY(${EVENT_KINDS}) AND a."changedAt" < ${new Date(+now - keepEventsMs)}))
      FOR UPDATE OF a SKIP LOCKED)
    UPDATE "Anomaly" a SET "resolvedAt" = ${now},
      resolution = CASE WHEN gone THEN ${LEFT_THE_FLEET} ELSE 'Nobody resolved it within anomalies.keepEventsFor.' END
    FROM over WHERE a.id = over.id`;
  if (closed > 0) await announce(db, 'anomalies');
}

/** Opens again what was closed only because these workspaces had left. Returns the alerts of those anomalies. */
export async function reopenAnomalies(db: Db, workspaceIds: string[]): Promise<Alert[]> {
  const rows = await db.anomaly.updateManyAndReturn({
    where: { subject: { in: workspaceIds }, resolvedBy: null, resolution: LEFT_THE_FLEET },
    data: { resolvedAt: null, resolution: null },
  });
  return anomalyAlerts(rows.map(toOpenAnomaly), 'opened', new Date());
}
