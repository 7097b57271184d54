import { z } from 'zod';
import type { FixStatus } from '#contracts/fix';
import { unique } from '#util/collections';
import { counted, listed, utcMinute } from '#util/wording';

export const Action = z.enum(['acknowledge', 'snooze', 'assign', 'scan', 'fix']);
export type Action = z.infer<typeof Action>;

/** A finding or an anomaly that is still open. */
export interface OpenItem {
  noun: 'finding' | 'anomaly';
  id: string;
  acknowledgedBy: string | null;
  assignee: string | null;
  snoozedUntil: Date | null;
  /** Null for an anomaly, which no patch fixes. */
  fix: FixStatus['state'] | null;
}

/** The present state of what a message is about. */
export interface MessageState {
  kind: string;
  /** For a message about no finding or anomaly: its alerts have been resolved. */
  resolved: boolean;
  /** How many findings and anomalies it is about. */
  told: number;
  open: OpenItem[];
  /** Its workspaces that are still in the fleet. */
  workspaceIds: string[];
  scanAsked: { by: string; at: Date } | null;
}

/** What Slack shows under an alert. */
export interface Panel {
  notes: string[];
  /** A page of the dashboard that says more. */
  link?: { label: string; path: string };
  buttons: { action: Action; label: string }[];
}

/** One click should not fill the queue. */
const MOST_SCANS = 50;
const MOST_FIXES = 50;

/** A scan tells nothing new about a lock, a hold, a canary or an object in no state. */
const WORTH_A_SCAN = ['drift', 'anomaly', 'unknown', 'shift'];

/** To someone on call, "fix" alone suggests that the cloud is being repaired. */
const FIX_NOTES: [FixStatus['state'][], string][] = [
  [['preparing'], 'Preparing a patch that makes the code match the cloud'],
  [['proven', 'publishing'], 'A patch that makes the code match the cloud is ready to review'],
  [['refused'], 'No safe patch was found'],
  [['failed'], 'Preparing a patch failed'],
];

/** Without the Slack id that the audit log adds to a name. */
export function peopleOf(actors: string[]): string {
  return listed(unique(actors.map((actor) => actor.replace(/ \(Slack \w+\)$/, ''))));
}

export function mayAskForFix({ fix }: OpenItem): boolean {
  return fix === 'none' || fix === 'failed';
}

export function isSnoozed({ snoozedUntil }: OpenItem, now: Date): boolean {
  return snoozedUntil !== null && snoozedUntil > now;
}

export function isOver({ told, open, resolved, workspaceIds }: MessageState): boolean {
  return told > 0 ? open.length === 0 : resolved || workspaceIds.length === 0;
}

export function panelOf(state: MessageState, now: Date): Panel {
  if (isOver(state)) return { notes: ['No longer open.'], buttons: [] };
  const { kind, told, open, workspaceIds, scanAsked } = state;
  const acknowledged = open.flatMap(({ acknowledgedBy }) => acknowledgedBy ?? []);
  const assigned = open.flatMap(({ assignee }) => assignee ?? []);
  const snoozed = open.filter((item) => isSnoozed(item, now)).map((item) => Number(item.snoozedUntil));
  const share = (some: unknown[]): string =>
    some.length < open.length ? ` (${some.length} of ${open.length})` : '';
  const all = open.length > 1 ? ` all ${open.length}` : '';
  const notes = [
    open.length < told && `${open.length} of ${told} still open.`,
    acknowledged.length > 0 && `Acknowledged by ${peopleOf(acknowledged)}${share(acknowledged)}.`,
    assigned.length > 0 && `Assigned to ${listed(unique(assigned))}${share(assigned)}.`,
    snoozed.length > 0 &&
      `Snoozed until ${utcMinute(new Date(snoozed.reduce((a, b) => Math.min(a, b))))}${share(snoozed)}.`,
    scanAsked !== null && `${scanAsked.by} asked for a scan at ${utcMinute(scanAsked.at)}.`,
    ...FIX_NOTES.map(([states, note]) => {
      const alike = open.filter(({ fix }) => fix !== null && states.includes(fix));
      return alike.length > 0 && `${note}${share(alike)}.`;
    }),
  ];
  const scans = workspaceIds.length;
  const buttons: [Action, string, boolean][] = [
    ['acknowledge', `Acknowledge${all}`, acknowledged.length < open.length],
    ['snooze', `Snooze${all}`, snoozed.length < open.length],
    ['assign', `Assign${all} to me`, open.length > 0],
    [
      'scan',
      scans > 1 ? `Scan ${counted(scans, 'workspace')} now` : 'Scan now',
      WORTH_A_SCAN.includes(kind) && scans > 0 && scans <= MOST_SCANS,
    ],
    ['fix', 'Prepare a fix', open.some(mayAskForFix) && open.length <= MOST_FIXES],
  ];
  const proven = open.find(({ fix }) => fix === 'proven' || fix === 'publishing');
  const tried = proven ?? open.find(({ fix }) => fix === 'refused' || fix === 'failed');
  return {
    notes: notes.filter((note) => note !== false),
    link: tried && { label: proven ? 'Read the patch' : 'Read why', path: `/findings/${tried.id}` },
    buttons: buttons.filter(([, , shown]) => shown).map(([action, label]) => ({ action, label })),
  };
}
