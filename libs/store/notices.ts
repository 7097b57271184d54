import type { Severity } from '#contracts/finding';
import type { Notice } from '#fleet/alerts/notice';
import { toJson, type Db } from './database.ts';

export async function noticesAbout(db: Db, subjects: string[]): Promise<Notice[]> {
  return db.$queryRaw`SELECT * FROM "Notice" WHERE subject = ANY(${subjects}::text[])`;
}

/** Those with news of these severities, and the others of their causes. Findings are told one by one. */
export async function noticesWithNews(db: Db, channel: string, severities: Severity[]): Promise<Notice[]> {
  return db.$queryRaw`
    WITH news AS (
      SELECT * FROM "Notice"
      WHERE channel = ${channel} AND news IS NOT NULL AND alert->>'severity' = ANY(${severities}::text[]))
    SELECT * FROM news
    UNION ALL
    SELECT * FROM "Notice"
    WHERE channel = ${channel} AND news IS NULL
      AND "groupKey" IN (SELECT "groupKey" FROM news WHERE alert->>'kind' <> 'drift')
    ORDER BY "newsAt", subject`;
}

export async function replaceNotices(db: Db, old: Notice[], next: Notice[]): Promise<void> {
  if (old.length > 0) {
    await db.$executeRaw`
      DELETE FROM "Notice" WHERE (channel, subject) IN (
        SELECT * FROM unnest(${old.map(({ channel }) => channel)}::text[], ${old.map(({ subject }) => subject)}::text[]))`;
  }
  if (next.length > 0) {
    await db.notice.createMany({ data: next.map((notice) => ({ ...notice, alert: toJson(notice.alert) })) });
  }
}

/** If one of these subjects alerts again, it is new. */
export async function forgetSubjects(db: Db, subjects: string[]): Promise<void> {
  await db.$executeRaw`DELETE FROM "Notice" WHERE subject = ANY(${subjects}::text[])`;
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
      WHERE channel = ${channel} AND news IS NULL AND "toldAt" <= ${toldBefore(afterMs / 2)} AND alert->>'kind' <> 'canary'
        AND subject NOT LIKE 'recovery:%')
    UPDATE "Notice" SET news = 'reminder', "newsAt" = ${now}
    WHERE channel = ${channel} AND subject IN (SELECT subject FROM silent)
      AND EXISTS (SELECT FROM silent WHERE "toldAt" <= ${toldBefore(afterMs)})`;
}

/** Removes and returns the news that was left for channels that are no longer configured. */
export async function takeOrphanedNotices(db: Db, channels: string[]): Promise<Notice[]> {
  return db.$queryRaw`
    DELETE FROM "Notice" WHERE news IS NOT NULL AND channel <> ALL(${channels}::text[]) RETURNING *`;
}

/** A finding that ends while it is ignored, or as noise, queues no alert that would end its notices. */
export async function dropStaleNotices(db: Db): Promise<void> {
  await db.$executeRaw`
    DELETE FROM "Notice" WHERE news IS NULL AND subject LIKE 'finding:%' AND NOT EXISTS (
      SELECT FROM "Finding" WHERE 'finding:' || id = subject AND (actionable OR "resolvedAt" IS NULL))`;
}
