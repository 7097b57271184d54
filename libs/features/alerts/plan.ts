import type { AlertKind } from '#contracts/alert';
import { groupBy, unique } from '#util/collections';
import { SECOND, MINUTE } from '#util/time';
import { newMarks, rankOf, type News, type Notice } from './notice.ts';

const HOUR = 60 * MINUTE;

/** What one scan or evaluation stores arrives within this. */
const SETTLE_MS = 3 * SECOND;
/** The longest that news waits for the rest of a sweep. */
const GATHER_MS: Partial<Record<AlertKind, number>> = {
  drift: MINUTE,
  anomaly: MINUTE,
  unmanaged: MINUTE,
  shift: 3 * MINUTE,
  unknown: 3 * MINUTE,
};
/** The longest that drift waits to learn who made it. */
const TRACE_MS = 20 * SECOND;
/** Kinds whose one cause reaches workspace after workspace, and the pause between updates that only say so. */
const SPREAD_PAUSE_MS: Partial<Record<AlertKind, number>> = {
  shift: 24 * HOUR,
  canary: 24 * HOUR,
  unknown: 4 * HOUR,
};
/** The same, for one anomaly that takes in more workspaces. */
const GROWTH_PAUSE_MS = 4 * HOUR;
/** A reply in a thread disturbs nobody, so it need not wait as long. */
const THREAD_PAUSE_MS = 15 * MINUTE;
/** More events of a kind than this at once are a digest, and messages on as many workspaces within `RECENT_MS` a trickle. */
const FEW = 3;
export const RECENT_MS = HOUR;
/** The pause between the messages of a long sweep or a trickle. */
const DIGEST_PAUSE_MS = 15 * MINUTE;

export interface Circumstances {
  now: Date;
  /** Whether replies stay out of the channel's sight. */
  threaded: boolean;
  /** The oldest last scan among the workspaces that are being scanned or are due; null if none is. */
  sweepReachedAt: Date | null;
  /** The subjects for which the cloud's audit trail is about to be asked. */
  untraced: ReadonlySet<string>;
  /** The subjects that a lone event led to, so that nothing is worth waiting for. */
  prompt: ReadonlySet<string>;
  /** The channel's messages of the last `RECENT_MS`. */
  recent: { kind: AlertKind; news: News; digest: boolean; workspace: string | null; at: Date }[];
  /** No later chance will come, so nothing waits to be gathered. */
  hurry: boolean;
}

export interface PlannedMessage {
  news: News;
  notices: Notice[];
  digest: boolean;
  threadId: bigint | null;
}

const phaseOf = ({ news }: Pick<Notice, 'news'>): News | null => (news === 'worsened' ? 'opened' : news);
const latest = (times: (Date | null)[]): number => times.reduce((max, at) => Math.max(max, Number(at)), 0);
const earliest = (times: (Date | null)[]): number =>
  times.reduce((min, at) => Math.min(min, Number(at)), Infinity);

function hasOnlyGrown(notice: Notice, now: Date): boolean {
  const { news, alert, toldAt, toldRank } = notice;
  const grown = news === 'worsened' && alert.kind === 'anomaly' && alert.workspaceIds.length > 1;
  return grown && rankOf(notice) <= (toldRank ?? 0) && now.getTime() - Number(toldAt) < GROWTH_PAUSE_MS;
}

/** The notices of one cause that are worth a message now. Those that join a cause that was already alerted become an update. */
function newsOfCause(group: Notice[], { now, threaded }: Circumstances): Notice[] {
  const waiting = group.filter((notice) => notice.news !== null && !hasOnlyGrown(notice, now));
  const told = group.filter(({ toldAt }) => toldAt !== null);
  const [first] = told;
  const pause = first && SPREAD_PAUSE_MS[first.alert.kind];
  if (!first || !pause) return waiting;

  // Workspaces recover as they are scanned, so the first waits for the last.
  const ends = waiting.filter(({ news }) => news === 'resolved');
  const endsAreDue =
    ends.length === group.length || now.getTime() - earliest(ends.map(({ newsAt }) => newsAt)) >= pause;

  const rest = waiting.filter(({ news }) => news !== 'resolved');
  const toldRank = told.reduce((max, notice) => Math.max(max, notice.toldRank ?? 0), 0);
  const toldMarks = unique(told.flatMap((notice) => notice.toldMarks));
  const isPressing = (notice: Notice): boolean =>
    notice.news === 'reminder' || rankOf(notice) > toldRank || newMarks({ ...notice, toldMarks }).length > 0;
  const restIsDue =
    rest.some(isPressing) ||
    now.getTime() - latest(told.map(({ toldAt }) => toldAt)) >= (threaded ? THREAD_PAUSE_MS : pause);
  const asUpdate = (notice: Notice): Notice =>
    notice.news === 'opened' ? { ...notice, news: 'worsened', threadId: first.threadId } : notice;
  return [...(endsAreDue ? ends : []), ...(restIsDue ? rest.map(asUpdate) : [])];
}

/** Whether notices of one kind and phase have waited long enough for others like them. */
function isGathered(notices: Notice[], circumstances: Circumstances): boolean {
  const { sweepReachedAt, untraced, hurry } = circumstances;
  const [first] = notices as [Notice];
  const { kind } = first.alert;
  const now = circumstances.now.getTime();
  const times = notices.map(({ newsAt }) => newsAt);
  const oldest = earliest(times);
  // News from the future means that the clock was set back.
  if (hurry || oldest > now) return true;

  const sweeping = sweepReachedAt !== null && sweepReachedAt.getTime() < oldest;
  const recent = circumstances.recent.filter((one) => one.kind === kind && phaseOf(one) === phaseOf(first));
  const pausing = recent.filter(({ at }) => Math.abs(now - at.getTime()) < DIGEST_PAUSE_MS);
  // Scans are spread over their interval, so one event can reach the fleet with no sweep in sight.
  const trickling = pausing.length > 0 && unique(recent.map(({ workspace }) => workspace)).length > FEW;
  const longSweep = sweeping && pausing.some(({ digest }) => digest);
  const urgent = phaseOf(first) === 'opened' && notices.some(({ alert }) => alert.severity === 'critical');
  if (kind in GATHER_MS && !urgent && (trickling || longSweep)) return false;
  if (notices.some(({ subject }) => circumstances.prompt.has(subject))) return true;
  if (now - oldest >= (GATHER_MS[kind] ?? SETTLE_MS)) return true;

  const tracing = notices.some(({ subject, news }) => news === 'opened' && untraced.has(subject));
  return !sweeping && now - latest(times) >= (tracing ? TRACE_MS : SETTLE_MS);
}

function toMessage(notices: Notice[], digest: boolean): PlannedMessage {
  const [{ news, threadId }] = notices as [Notice];
  const inOneThread = news !== 'reminder' && notices.every((notice) => notice.threadId === threadId);
  return {
    news: news !== null && notices.every((notice) => notice.news === news) ? news : 'opened',
    notices,
    digest,
    threadId: inOneThread ? threadId : null,
  };
}

function split(notices: Notice[], threaded: boolean): PlannedMessage[] {
  const isReply = (notice: Notice): boolean =>
    threaded && notice.threadId !== null && notice.news !== 'reminder';
  const replies = groupBy(notices.filter(isReply), ({ threadId }) => threadId);
  const rest = notices.filter((notice) => !isReply(notice));
  // What one scan found in a workspace is one event, whatever its causes.
  const events = groupBy(rest, ({ alert, groupKey }) =>
    alert.kind === 'drift' ? alert.workspaceIds[0] : groupKey,
  );
  return [
    ...(events.size > FEW || (events.size > 1 && rest.some(({ alert }) => alert.digest))
      ? [toMessage(rest, true)]
      : [...events.values()].map((one) => toMessage(one, false))),
    ...[...replies.values()].map((reply) => toMessage(reply, false)),
  ];
}

/** What to send to one channel now. `notices` are those with news, and the others of their causes. */
export function planMessages(notices: Notice[], circumstances: Circumstances): PlannedMessage[] {
  const causes = groupBy(notices, ({ alert, groupKey }) => `${alert.kind} ${groupKey}`);
  const news = [...causes.values()].flatMap((group) => newsOfCause(group, circumstances));
  return [...groupBy(news, (notice) => `${notice.alert.kind} ${phaseOf(notice)}`).values()]
    .filter((batch) => isGathered(batch, circumstances))
    .flatMap((batch) => split(batch, circumstances.threaded));
}
