import type { Alert } from '#contracts/alert';
import { Severity } from '#contracts/finding';
import type { Notice } from './notice.ts';
import type { Db } from '#db/database';
import { jsonColumns } from '#db/stored-json';
import { storedAlert } from './outbox.store.ts';
import { announce } from '#db/live';
import { unique } from '#util/collections';

async function parsed(rows: Promise<Notice[]>): Promise<Notice[]> {
  return (await rows).map(jsonColumns({ alert: storedAlert }));
}

export async function noticesAbout(db: Db, subjects: string[]): Promise<Notice[]> {
  return parsed(db.$queryRaw`SELECT * FROM "Notice" WHERE subject = ANY(${subjects}::text[])`);
}

/** The notices with something to send, at this severity or worse, and (except for drift) the others that share their cause. */
export async function noticesWithNews(db: Db, channel: string, lowestRank: number): Promise<Notice[]> {
  return parsed(db.$queryRaw`
    WITH news AS (
      SELECT * FROM "Notice"
      WHERE channel = ${channel} AND news IS NOT NULL 
        AND greatest("toldRank", array_position(${Severity.options}::text[], alert->>'severity') - 1) >= ${lowestRank})
    SELECT * FROM (
      SELECT * FROM news
      UNION ALL
      SELECT * FROM "Notice"
      WHERE channel = ${channel} AND news IS NULL AND alert->>'transition' <> 'resolved'
        AND "groupKey" IN (SELECT "groupKey" FROM news WHERE alert->>'kind' <> 'drift')) notices
    ORDER BY "newsAt", alert->>'title', alert->'details'->>0, subject`);
}

/** What is still open on the channel of these notices, in the same message, of the same cause or, for drift and holds, in the same workspace. */
export async function noticesBeside(db: Db, ended: Notice[]): Promise<Notice[]> {
  const [first] = ended;
  // A canary's warning stays open for as long as nobody upgrades.
  if (!first || first.alert.kind === 'canary') return [];
  const places = ended.flatMap(({ alert }) =>
    ['drift', 'hold'].includes(alert.kind) ? alert.workspaceIds : [],
  );
  return parsed(db.$queryRaw`
    SELECT * FROM "Notice"
    WHERE channel = ${first.channel} AND alert->>'kind' = ${first.alert.kind} AND alert->>'transition' <> 'resolved'
      AND ("threadId" = ANY(${ended.flatMap(({ threadId }) => threadId ?? [])}::bigint[])
           OR "groupKey" = ANY(${ended.map(({ groupKey }) => groupKey)}::text[])
           OR alert->'workspaceIds' ?| ${unique(places)}::text[])
      AND NOT (jsonb_array_length(alert->'workspaceIds') = 1 AND EXISTS (
        SELECT FROM "Workspace" WHERE id = alert->'workspaceIds'->>0 AND "removedAt" IS NOT NULL))
    ORDER BY alert->>'title', alert->'details'->>0`);
}

/** Clears the snoozes that have run out. A channel that knew of such a finding or anomaly hears that it is still open. */
export async function endSnoozes(db: Db, now: Date): Promise<void> {
  const woken = await db.$queryRaw<{ record: string }[]>`
    WITH findings AS (
      UPDATE "Finding" SET "snoozedUntil" = NULL
      WHERE id IN (SELECT id FROM "Finding" WHERE "snoozedUntil" <= ${now} FOR UPDATE SKIP LOCKED) RETURNING id),
    anomalies AS (
      UPDATE "Anomaly" SET "snoozedUntil" = NULL
      WHERE id IN (SELECT id FROM "Anomaly" WHERE "resolvedAt" IS NULL AND "snoozedUntil" <= ${now} FOR UPDATE SKIP LOCKED) RETURNING id)
    SELECT 'finding:' || id AS record FROM findings UNION ALL SELECT 'anomaly:' || id FROM anomalies`;
  if (woken.length === 0) return;
  await db.$executeRaw`
    UPDATE "Notice" SET news = 'reminder', "newsAt" = ${now}, alert = alert || '{"woken": true}'
    WHERE news IS NULL AND alert->>'transition' <> 'resolved'
      AND coalesce(alert->>'record', subject) = ANY(${woken.map(({ record }) => record)}::text[])`;
  await announce(db, 'findings', 'anomalies');
}

export async function replaceNotices(db: Db, old: Notice[], next: Notice[]): Promise<void> {
  if (old.length > 0) {
    await db.$executeRaw`
      DELETE FROM "Notice" WHERE (channel, subject) IN (
        SELECT * FROM unnest(${old.map(({ channel }) => channel)}::text[], ${old.map(({ subject }) => subject)}::text[]))`;
  }
  if (next.length > 0) {
    // A first sweep has tens of thousands, on which createMany spends seconds.
    const rows = JSON.stringify(
      next.map((notice) => ({
        ...notice,
        alert: storedAlert.write(notice.alert),
        threadId: notice.threadId?.toString(),
      })),
    );
    await db.$executeRaw`INSERT INTO "Notice" SELECT * FROM jsonb_populate_recordset(NULL::"Notice", ${rows}::jsonb)`;
  }
}

/**
 * Once any is due, all that is half-way there goes with it, so that reminders fall together. A canary and a
 * failed recovery are warnings, which nobody can close.
 */
export async function queueReminders(db: Db, channel: string, afterMs: number, now: Date): Promise<void> {
  const toldBefore = (ms: number): Date => new Date(now.getTime() - ms);
  await db.$executeRaw`
    WITH silent AS (
      SELECT subject, "toldAt" FROM "Notice"
      WHERE channel = ${channel} AND news IS NULL AND "toldAt" <= ${toldBefore(afterMs / 2)}
        AND alert->>'kind' <> 'canary' AND subject NOT LIKE 'recovery:%' AND alert->>'transition' <> 'resolved')
    UPDATE "Notice" SET news = 'reminder', "newsAt" = ${now}
    WHERE channel = ${channel} AND subject IN (SELECT subject FROM silent)
      AND EXISTS (SELECT FROM silent WHERE "toldAt" <= ${toldBefore(afterMs)})`;
}

/** Removes and returns the news that was left for channels that are no longer configured. */
export async function takeOrphanedNotices(db: Db, channels: string[]): Promise<Notice[]> {
  return parsed(db.$queryRaw`
    DELETE FROM "Notice" WHERE news IS NOT NULL AND channel <> ALL(${channels}::text[]) RETURNING *`);
}

/** The open alerts that no scan will ever resolve, because their workspace left the fleet a day ago. */
export async function abandonedAlerts(db: Db): Promise<Alert[]> {
  const rows = await db.$queryRaw<{ alert: Alert }[]>`
    SELECT DISTINCT ON (subject) alert FROM "Notice"
    WHERE alert->>'transition' <> 'resolved' AND jsonb_array_length(alert->'workspaceIds') = 1
      AND alert->>'kind' <> 'hold'
      AND alert->'workspaceIds'->>0 IN (SELECT id FROM "Workspace" WHERE "removedAt" < now() - interval '1 day')`;
  return rows.map(({ alert }) => storedAlert.read(alert));
}
