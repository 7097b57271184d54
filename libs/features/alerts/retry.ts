import { SECOND } from '#util/time';
import type { Message } from './message.ts';

const LONGEST_BACKOFF_MS = 60 * SECOND;
/** A receiver that asks for more is asked again after this. */
export const LONGEST_PAUSE_MS = 3600 * SECOND;
const GIVE_UP_MS = 7 * 24 * 3600 * SECOND;

export interface Failure {
  /** The channel works, but will never take this message. */
  rejected: boolean;
  retryAfterMs: number | null;
}

/** When to try a delivery again, or null to leave it to a person, so that those behind it can go. */
export function nextAttempt(
  { attempts, createdAt }: { attempts: number; createdAt: Date },
  { rejected, retryAfterMs }: Failure,
  now: Date,
): Date | null {
  // Counting attempts too keeps a clock that jumps from ending a young delivery.
  const triedLongEnough = now.getTime() - createdAt.getTime() > GIVE_UP_MS && attempts > 100;
  if (rejected || triedLongEnough) return null;
  const backoff = Math.min(SECOND * 2 ** attempts, LONGEST_BACKOFF_MS);
  return new Date(now.getTime() + Math.min(Math.max(retryAfterMs ?? backoff, SECOND), LONGEST_PAUSE_MS));
}

/** The last that a channel's later messages, sent or waiting, say of one subject. */
export interface LaterNews {
  subject: string;
  resolved: boolean;
  /** One of those messages has been sent. */
  overtaken: boolean;
}

/** Whether all that an alert is about has ended before it could be sent. */
export function hasEnded({ news, subjects }: Message, later: LaterNews[]): boolean {
  return (
    news !== 'resolved' && later.filter(({ resolved }) => resolved).length >= Math.max(subjects.length, 1)
  );
}

/** A message that waited through an outage, or is retried by hand. Null if messages already sent have replaced all of it. */
export function broughtUpToDate(message: Message, later: LaterNews[]): Message | null {
  const { news, title, subjects, sections, footnote } = message;
  const overtaken = later.filter((one) => one.overtaken).length;
  if (overtaken > 0 && overtaken >= subjects.length) return null;
  const withNote = (note: string): string => [footnote, note].filter(Boolean).join(' ');
  if (hasEnded(message, later)) {
    return {
      ...message,
      title: `Delayed, and already over: ${title}`,
      sections: sections.map((section) => ({ ...section, nextStep: null })),
      footnote: withNote('It ended before this message could be delivered. The resolution follows.'),
      escalated: false,
    };
  }
  const reversed = later.filter(({ resolved }) => resolved !== (news === 'resolved')).length;
  if (overtaken + reversed === 0) return message;
  const which = subjects.length === 1 ? 'It' : `Of its ${subjects.length} items, ${reversed}`;
  const change = reversed > 0 ? `${which} ${news === 'resolved' ? 'came back' : 'ended'} since. ` : '';
  return {
    ...message,
    title: `Delayed: ${title}`,
    footnote: withNote(`This message was delayed. ${change}Driftline shows what is open now.`),
  };
}
