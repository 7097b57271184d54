import { z } from 'zod';
import { CountedFindings, CountedWorkspaces } from '#contracts/counted';
import type { Cause, Severity } from '#contracts/finding';
import type { Report } from '#contracts/report';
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
}

export function periodOf(week: Week, team: string | null, now: Date): Period {
  const weeks = Array.from({ length: TREND_WEEKS }, (_, index) =>
    weekOf(week.from, week.timezone, index + 1 - TREND_WEEKS),
  );
  return { team, week, weeks, to: week.to < now ? week.to : now };
}

/** The ids of the rows behind a report's numbers. */
export const CountedRows = z.object({
  findings: z.record(CountedFindings, z.array(z.number())),
  workspaces: z.record(CountedWorkspaces, z.array(z.string())),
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
  previousWorkspaces: WorkspaceStanding[];
  tallies: FindingTally[];
  resolutions: { week: number; medianHours: number; p90Hours: number }[];
  oldest: Report['oldest']['items'];
  worstWorkspaces: WorstWorkspace[];
  dueByOwner: (Pick<WorkspaceStanding, 'account' | 'environment'> & { count: number })[];
  versions: { provider: string; version: string; workspaces: number }[];
  pins: (Report['pinsDue']['items'][number] & { workspaces: string[] })[];
  overdueHolds: { owner: string; reason: string; workspaces: string[] }[];
  /** Titles of the versions that would do harm, and that no workspace has taken yet. */
  harmfulCanaries: string[];
}
