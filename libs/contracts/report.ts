// GET /reports         ReportListQuery -> Page<StoredReport>, newest first
// GET /reports/:week   ReportQuery     -> Report, or a file in another format. :week is 2027-W01, current or last
import { z } from 'zod';
import { InventoryWeek } from './inventory.ts';
import { Cause, Severity } from './finding.ts';
import { PageQuery, SearchText, Timestamp } from './page.ts';

export const ReportFormat = z.enum(['html', 'md', 'csv', 'json']);
export type ReportFormat = z.infer<typeof ReportFormat>;

export const ReportQuery = z.strictObject({
  team: SearchText.optional().describe('Without it: the whole fleet'),
  format: ReportFormat.default('json'),
});
export type ReportQuery = z.infer<typeof ReportQuery>;

export const ReportListQuery = PageQuery.extend({
  team: SearchText.optional().describe("Empty for the fleet's own reports"),
});
export type ReportListQuery = z.infer<typeof ReportListQuery>;

/** The worst few of a list, and its whole length. */
function topOf<Item>(item: z.ZodType<Item>): z.ZodType<Top<Item>> {
  return z.object({ count: z.number(), items: z.array(item) });
}
export interface Top<Item> {
  count: number;
  items: Item[];
}

const Path = z.string().describe('A dashboard path');

export const Action = z.object({ severity: Severity, title: z.string(), why: z.string(), path: Path });
export type Action = z.infer<typeof Action>;

export const Coverage = z
  .object({
    workspaces: z.number(),
    clean: z.number(),
    drifted: z.number(),
    pending: z.number(),
    unknown: z.number().describe('The last scan failed'),
    unscanned: z.number().describe('No scan in the seven days'),
  })
  .describe('Workspaces by their last scan in the seven days before the end');
export type Coverage = z.infer<typeof Coverage>;

/** The workspaces of one account or environment. */
export const OwnerRow = Coverage.extend({
  name: z.string().nullable(),
  open: z.number().describe('Findings to act on'),
});
export type OwnerRow = z.infer<typeof OwnerRow>;

export const BlindSpot = z.object({
  workspaceId: z.string(),
  workspace: z.string(),
  team: z.string().nullable(),
  status: z.enum(['unknown', 'unscanned']),
  reason: z.string().nullable(),
});
export type BlindSpot = z.infer<typeof BlindSpot>;

export const DriftWeek = z.object({
  week: z.string(),
  opened: z.number(),
  resolved: z.number(),
  open: z.number().describe('Findings to act on at its end'),
  medianHours: z.number().nullable().describe('To resolve, over the findings resolved in it'),
  p90Hours: z.number().nullable(),
});
export type DriftWeek = z.infer<typeof DriftWeek>;

export const OpenFinding = z.object({
  id: z.string(),
  workspace: z.string(),
  address: z.string(),
  cause: Cause,
  severity: Severity,
  owner: z.string().nullable().describe("The assignee, or else the workspace's team"),
  changedBy: z.string().nullable().describe("From the cloud's audit trail"),
  firstSeenAt: Timestamp,
});
export type OpenFinding = z.infer<typeof OpenFinding>;

/** A shift or an anomaly that was open at some time in the week. */
export const Episode = z.object({
  id: z.string(),
  title: z.string(),
  severity: Severity,
  firstSeenAt: Timestamp,
  resolvedAt: Timestamp.nullable().describe("Null if it was open at the report's end"),
});
export type Episode = z.infer<typeof Episode>;

export const Report = z.object({
  week: z.string().describe('An ISO week, such as 2027-W01'),
  team: z.string().nullable(),
  timezone: z.string(),
  from: Timestamp,
  to: Timestamp.describe("The week's end, or for the running week the time it was made"),
  complete: z.boolean(),
  watched: z.boolean().describe('False if no scan ran, so that its figures say nothing'),
  actions: z.array(Action).describe('The few things to do this week'),
  coverage: Coverage,
  previousCoverage: Coverage,
  blindSpots: topOf(BlindSpot),
  teams: topOf(Coverage.extend({ team: z.string() })).describe(
    "In the fleet's report. Those with the most drifted or unseen workspaces first",
  ),
  accounts: topOf(OwnerRow).describe('Those with the most to act on first'),
  environments: topOf(OwnerRow),
  drift: DriftWeek,
  previousDrift: DriftWeek,
  snoozed: z.number().default(0).describe('Findings that are open at the end, and not counted as to act on'),
  trend: z
    .array(DriftWeek)
    .describe('Up to twelve weeks, ending with this one; none from before the first workspace'),
  causes: z.array(z.object({ cause: Cause, opened: z.number(), resolved: z.number(), open: z.number() })),
  oldest: topOf(OpenFinding),
  repeatOffenders: topOf(
    z.object({
      findingId: z.string().describe('The latest'),
      workspace: z.string(),
      address: z.string(),
      times: z.number().describe('How often it drifted anew in four weeks'),
      changedBy: z.string().nullable(),
    }),
  ),
  inventory: z
    .array(InventoryWeek)
    .default([])
    .describe('The accounts that were listed in the last seven days'),
  shifts: topOf(Episode),
  versions: topOf(
    z.object({
      provider: z.string(),
      versions: z.array(z.object({ version: z.string(), workspaces: z.number() })).describe('Newest first'),
    }),
  ),
  pinsDue: topOf(
    z.object({
      provider: z.string(),
      version: z.string(),
      owner: z.string(),
      reviewAt: Timestamp,
      canGo: z.boolean(),
    }),
  ),
  locks: topOf(
    z.object({
      id: z.string(),
      workspace: z.string(),
      who: z.string().nullable(),
      since: Timestamp,
      endedAt: Timestamp.nullable(),
      stale: z.boolean(),
      severity: Severity.default('medium').describe('Once it is stale'),
    }),
  ),
  anomalies: topOf(Episode),
});
export type Report = z.infer<typeof Report>;

export const StoredReport = Report.pick({ week: true, team: true, coverage: true, drift: true }).extend({
  id: z.string(),
  createdAt: Timestamp,
});
export type StoredReport = z.infer<typeof StoredReport>;
