// GET /overview                    Overview
// GET /overview/map                FleetMap
// GET /overview/trend?TrendQuery   Trend
import { z } from 'zod';
import { Anomaly } from './anomaly.ts';
import { Cause, Severity } from './finding.ts';
import { Timestamp } from './page.ts';
import { Status } from './result.ts';
import { FindingSummary } from './stored-finding.ts';
import { WorkspaceSummary } from './workspace.ts';

export const StatusCounts = z.record(Status, z.number());
export type StatusCounts = z.infer<typeof StatusCounts>;

export const AccountGroup = z.object({
  account: z.string().nullable(),
  statuses: StatusCounts,
  findings: z.number().describe('To act on'),
});
export type AccountGroup = z.infer<typeof AccountGroup>;

export const CauseGroup = z.object({
  cause: Cause,
  severity: Severity,
  findings: z.number(),
  workspaces: z.number(),
  worst: z.array(FindingSummary).describe('The worst few'),
});
export type CauseGroup = z.infer<typeof CauseGroup>;

export const UnknownGroup = z.object({
  reason: z.string(),
  workspaces: z.number(),
  example: WorkspaceSummary.pick({ id: true, name: true, message: true }),
});
export type UnknownGroup = z.infer<typeof UnknownGroup>;

export const AnomalyGroup = z.object({
  anomalies: z.number(),
  worst: Anomaly.pick({
    id: true,
    kind: true,
    severity: true,
    title: true,
    nextStep: true,
    firstSeenAt: true,
  }),
});
export type AnomalyGroup = z.infer<typeof AnomalyGroup>;

export const Overview = z.object({
  workspaces: z.number(),
  statuses: StatusCounts,
  accounts: z.array(AccountGroup),
  paused: z.number(),
  probed: z.number().describe('Workspaces whose last scan was a probe'),
  freshness: z
    .object({ lastHour: z.number(), lastDay: z.number(), older: z.number(), never: z.number() })
    .describe('Workspaces by the age of their last valid scan; each counts once'),
  causes: z.array(CauseGroup).describe('Findings to act on by cause, the worst first'),
  unknown: z.array(UnknownGroup),
  anomalies: z.array(AnomalyGroup).describe('Those that are open and not snoozed, by kind'),
  staleLocks: z.number(),
});
export type Overview = z.infer<typeof Overview>;

export const FleetMap = z.object({
  items: z.array(
    WorkspaceSummary.pick({ id: true, name: true, account: true, status: true, severity: true }),
  ),
});
export type FleetMap = z.infer<typeof FleetMap>;

export const TrendQuery = z.strictObject({ range: z.enum(['1d', '7d', '30d', '90d', '1y']).default('7d') });
export type TrendQuery = z.infer<typeof TrendQuery>;

export const TrendPoint = z.object({
  at: Timestamp,
  statuses: StatusCounts.describe('Workspaces'),
  byCause: z.partialRecord(Cause, z.number()).describe('Findings to act on'),
  byAccount: z.record(z.string(), z.number()).describe('Findings to act on; "" is no account'),
});
export type TrendPoint = z.infer<typeof TrendPoint>;

export const Trend = z.object({ items: z.array(TrendPoint) });
export type Trend = z.infer<typeof Trend>;
