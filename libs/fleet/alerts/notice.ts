import type { Alert } from '#contracts/alert';
import { severityRank } from '#contracts/finding';

export type News = Alert['transition'] | 'reminder';

/** What one channel has been told about one subject, and what it has yet to hear. */
export interface Notice {
  channel: string;
  subject: string;
  /** Of the alert that opened it. */
  groupKey: string;
  /** The latest. */
  alert: Alert;
  /** Null when the channel is up to date. */
  news: News | null;
  newsAt: Date | null;
  toldAt: Date | null;
  toldRank: number | null;
  /** The delivery that first told of it. */
  threadId: bigint | null;
}

export function rankOf({ alert }: Notice): number {
  return severityRank(alert.severity);
}

/** For a subject that the channel has not heard of. To it, what has worsened is new. */
export function firstNotice(channel: string, alert: Alert, now: Date): Notice | null {
  if (alert.transition === 'resolved') return null;
  const { subject, groupKey } = alert;
  const untold = { toldAt: null, toldRank: null, threadId: null };
  return { channel, subject, groupKey, alert, news: 'opened', newsAt: now, ...untold };
}

/** Null where there is nothing left to say: it came and went before the channel heard of it. */
export function updateNotice(notice: Notice, alert: Alert, now: Date): Notice | null {
  const newsAt = notice.newsAt ?? now;
  if (notice.toldRank === null) return alert.transition === 'resolved' ? null : { ...notice, alert };
  if (alert.transition === 'resolved') return { ...notice, alert, news: 'resolved', newsAt };
  const worse =
    alert.transition === 'worsened' ||
    notice.news === 'worsened' ||
    severityRank(alert.severity) > notice.toldRank;
  // Otherwise it came back before the channel heard that it had gone.
  return { ...notice, alert, news: worse ? 'worsened' : null, newsAt: worse ? newsAt : null };
}

/** Null once the channel has heard the end of it. */
export function afterTelling(notice: Notice, threadId: bigint, now: Date): Notice | null {
  if (notice.news === 'resolved') return null;
  const told = { toldAt: now, toldRank: rankOf(notice), threadId: notice.threadId ?? threadId };
  return { ...notice, ...told, news: null, newsAt: null };
}
