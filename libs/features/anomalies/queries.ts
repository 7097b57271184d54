import { Anomaly, type AnomalyQuery, type AnomalyTriage } from '#contracts/anomaly';
import { severityRank } from '#contracts/finding';
import type { Page } from '#contracts/page';
import { NAMES_SHOWN } from '#contracts/shift';
import { anomalyAlerts } from './lifecycle.ts';
import { EVENT_KINDS } from './detected.ts';
import { orNotFound, ConflictError, UserError } from '#util/errors';
import { toOpenAnomaly } from './store.ts';
import { recordAudit } from '#features/audit/store';
import type { Database, Db } from '#db/database';
import type { Anomaly as Row } from '#db/generated/client';
import { queueAlerts } from '#features/alerts/outbox.store';
import { pageOfTable, rowId } from '#db/paging';
import { asJson } from '#db/as-json';

async function toAnomalies(db: Db, rows: Row[], shown = NAMES_SHOWN): Promise<Anomaly[]> {
  const ids = [...new Set(rows.flatMap(({ workspaceIds }) => workspaceIds.slice(0, shown)))];
  const found = await db.$queryRaw<{ id: string; name: string }[]>`
    SELECT id, name FROM "Workspace" WHERE id = ANY(${ids})`;
  const workspaces = new Map(found.map((workspace) => [workspace.id, workspace]));
  return rows.map((row) => {
    const { kind, severity, workspaceIds } = toOpenAnomaly(row);
    return Anomaly.parse({
      ...asJson(row),
      status: row.resolvedAt ? 'resolved' : 'open',
      severity,
      workspaces: workspaceIds.slice(0, shown).flatMap((workspaceId) => workspaces.get(workspaceId) ?? []),
      workspaceCount: workspaceIds.length,
      resolvable: EVENT_KINDS.includes(kind),
    });
  });
}

export async function listAnomalies(db: Db, query: AnomalyQuery): Promise<Page<Anomaly>> {
  const now = new Date();
  const where = {
    ...(query.snoozed === true && { snoozedUntil: { gt: now } }),
    ...(query.snoozed === false && { OR: [{ snoozedUntil: null }, { snoozedUntil: { lte: now } }] }),
    resolvedAt: { open: null, resolved: { not: null }, all: undefined }[query.status],
    kind: { in: query.kind },
    severityRank: { in: query.severity?.map(severityRank) },
    workspaceIds: query.workspaceId ? { has: query.workspaceId } : undefined,
  };
  const page = await pageOfTable(db.anomaly, query, { where }, (row: Row) => row);
  return { ...page, items: await toAnomalies(db, page.items) };
}

export async function getAnomaly(db: Db, id: string): Promise<Anomaly> {
  const [anomaly] = await toAnomalies(db, await db.anomaly.findMany({ where: { id: rowId(id) } }));
  return orNotFound(anomaly, 'anomaly', id);
}

/** The open anomalies of these workspaces, the worst first, listing no other workspace. */
export async function anomaliesFor(db: Db, workspaceIds: string[]): Promise<Anomaly[]> {
  const wanted = new Set(workspaceIds);
  const open = await db.anomaly.findMany({
    where: { resolvedAt: null },
    orderBy: [{ severityRank: 'desc' }, { id: 'asc' }],
  });
  const rows = open
    .map((row) => ({ ...row, workspaceIds: row.workspaceIds.filter((id) => wanted.has(id)) }))
    .filter((row) => row.workspaceIds.length > 0);
  return toAnomalies(db, rows, Infinity);
}

export function triageAnomaly(
  database: Database,
  id: string,
  triage: AnomalyTriage,
  actor: string,
): Promise<Anomaly> {
  const { acknowledged, assignee, snoozedUntil, resolved, note } = triage;
  return database.$transaction(async (db) => {
    const anomaly = await getAnomaly(db, id);
    if (anomaly.status === 'resolved') throw new ConflictError('This anomaly is already resolved.');
    if (resolved && !anomaly.resolvable) {
      throw new ConflictError(
        'This anomaly resolves itself when it ends. Acknowledge or snooze it until then.',
      );
    }
    const now = new Date();
    if (snoozedUntil && new Date(snoozedUntil) <= now)
      throw new UserError('snoozedUntil is in the past. Give a later time, or null to end a snooze.');
    const row = await db.anomaly.update({
      where: { id: rowId(id) },
      data: {
        assignee,
        snoozedUntil,
        ...(acknowledged !== undefined && { acknowledgedBy: acknowledged ? actor : null }),
        ...(resolved && { resolvedAt: now, resolvedBy: actor, resolution: note }),
      },
    });
    if (resolved) {
      const details = [`${actor} marked it as resolved${note ? `: ${note}` : '.'}`];
      const ends = anomalyAlerts([toOpenAnomaly(row)], 'resolved', now);
      await queueAlerts(
        db,
        ends.map((alert) => ({ ...alert, details })),
      );
    }
    const detail = { acknowledged, assignee, snoozedUntil, resolved };
    await recordAudit(
      db,
      { actor, action: 'anomaly.triage', subject: `anomaly:${id}`, note, detail },
      'anomalies',
    );
    return getAnomaly(db, id);
  });
}
