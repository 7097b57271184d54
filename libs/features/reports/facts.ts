import { z } from 'zod';
import { CountedFindings, CountedWorkspaces } from '#contracts/counted';
import type { Cause, Severity } from '#contracts/finding';
import type { DriftWeek, Report } from '#contracts/report';
import { weekOf, type Week } from './week.ts';

const TREND_WEEKS = 12;
export const REPEAT_WEEKS = 4;
/** The length of each list. */
export const LISTED = 25;
export const MOST_ACTIONS = 10;

/** What a report covers. Everything in it is as it stood at `to`. */
export interface Period {
  team: string | null;
  week: Week;
  /** The week's end, or now if it is running. */
  to: Date;
  /** The weeks of the trend, ending with `week`. */
  weeks: Week[];
  /** Only the latest list's objects are kept, so a report that is sent counts those. Any other counts as at `to`. */
  inventoryAt?: Date;
}

export function periodOf(week: Week, team: string | null, now: Date): Period {
  const weeks = Array.from({ length: TREND_WEEKS }, (_, index) =>
    weekOf(week.from, week.timezone, index + 1 - TREND_WEEKS),
  );
  return { team, week, weeks, to: week.to < now ? week.to : now };
}

export function periodBefore({ week, team }: Period): Period {
  return periodOf(weekOf(week.from, week.timezone, -1), team, week.from);
}

/** The ids of the rows behind a report's numbers. An older report lacks some. */
export const CountedRows = z.object({
  findings: z.partialRecord(CountedFindings, z.array(z.number())),
  workspaces: z.record(CountedWorkspaces, z.array(z.string())),
  /** Workspaces, by `groupName`. */
  groups: z.record(z.string(), z.array(z.string())).optional(),
  /** Those that are unmanaged. */
  objects: z.array(z.number()).optional(),
});
export type CountedRows = z.infer<typeof CountedRows>;

export interface WorkspaceStanding {
  id: string;
  name: string;
  team: string | null;
  account: string | null;
  environment: string | null;
  status: CountedWorkspaces;
  reason: string | null;
}

/** Findings alike in cause and dates. Weeks count from 1 along `Period.weeks`, and 0 is any before. */
export interface FindingTally {
  cause: Cause;
  openedIn: number;
  /** Null if they were open at the end. */
  closedIn: number | null;
  /** False where they closed only because their workspace left the fleet. */
  resolved: boolean;
  /** Open at the end, but snoozed. */
  snoozed: boolean;
  count: number;
}

export type Flow = Pick<DriftWeek, 'opened' | 'resolved' | 'open'>;

export interface WorstWorkspace {
  id: string;
  name: string;
  team: string | null;
  findings: number;
  severity: Severity;
  /** Of its worst finding. */
  address: string;
  cause: Cause;
  summary: string;
}

/** What the store knows of a period, from which the report follows. */
export interface ReportFacts extends Pick<
  Report,
  'repeatOffenders' | 'shifts' | 'locks' | 'anomalies' | 'inventory'
> {
  /** When the first workspace was found. */
  watchedSince: Date | null;
  workspaces: WorkspaceStanding[];
  /** Last week's report as it was sent, or else what it would say today. */
  previous:
    Pick<Report, 'coverage' | 'drift' | 'inventory'> | { workspaces: WorkspaceStanding[]; flow: Flow };
  tallies: FindingTally[];
  resolutions: { week: number; medianHours: number; p90Hours: number }[];
  oldest: Report['oldest']['items'];
  worstWorkspaces: WorstWorkspace[];
  dueByOwner: (Pick<WorkspaceStanding, 'account' | 'environment'> & { count: number })[];
  versions: { provider: string; version: string; workspaceIds: string[] }[];
  pins: (Report['pinsDue']['items'][number] & { workspaces: string[] })[];
  overdueHolds: { owner: string; reason: string; workspaces: string[] }[];
  /** Titles of the versions that would do harm, and that no workspace has taken yet. */
  harmfulCanaries: string[];
}
