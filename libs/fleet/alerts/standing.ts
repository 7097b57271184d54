import type { Notice } from './notice.ts';

/** What people and later scans have made of a finding or an anomaly since its alert was queued. */
export interface Standing {
  /** Ignored by a rule, or now noise. */
  moot: boolean;
  snoozed: boolean;
  acknowledged: boolean;
  /** Who made the change, from the cloud's audit trail. */
  changedBy: string | null;
  /** The trail has yet to be asked. */
  untraced: boolean;
}

/** `skip` leaves out this reminder; `wait` keeps the news for when the snooze ends. */
export type Verdict = 'tell' | 'wait' | 'skip' | 'forget';

/** `inFleet` is false where all of the alert's workspaces have been removed. */
export function verdictOn({ news }: Notice, standing: Standing | undefined, inFleet: boolean): Verdict {
  if (news === 'resolved') return 'tell';
  if (standing?.moot || !inFleet) return 'forget';
  if (news === 'reminder') return standing?.snoozed || standing?.acknowledged ? 'skip' : 'tell';
  return standing?.snoozed ? 'wait' : 'tell';
}

export function withAttribution(notice: Notice, standing: Standing | undefined): Notice {
  if (!standing?.changedBy || notice.news === 'resolved') return notice;
  const [first = '', ...rest] = notice.alert.details;
  const details = [`${first} Changed by ${standing.changedBy}.`, ...rest];
  return { ...notice, alert: { ...notice.alert, details } };
}
