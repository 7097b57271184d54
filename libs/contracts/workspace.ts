// GET  /workspaces?WorkspaceQuery        Page<WorkspaceSummary>
// GET  /workspaces/facets                WorkspaceFacets
// GET  /workspaces/:id                   WorkspaceDetail
// GET  /workspaces/:id/timeline          Page<TimelineEntry>
// POST /workspaces/:id/scan              ScanNow, answers 202 (operator)
// POST /workspaces/:id/pause, /resume    answers 204 (operator)
import { z } from 'zod';
import { CountedWorkspaces, ReportGroup, ReportName } from './counted.ts';
import { Severity } from './finding.ts';
import { commaSeparated, PageQuery, SearchText, Timestamp, YesOrNo } from './page.ts';
import { Result, Status, Via } from './result.ts';
import { StateHeader } from './state.ts';

export const WorkspaceSummary = z.object({
  id: z.string(),
  name: z.string(),
  source: z.string(),
  path: z.string(),
  backend: z.string(),
  engine: z.string(),
  engineVersion: z.string().nullable(),
  account: z.string().nullable(),
  team: z.string().nullable(),
  environment: z.string().nullable(),
  status: Status,
  reason: z.string().nullable(),
  message: z.string().nullable(),
  via: Via.nullable(),
  probeBlocker: z.string().nullable().describe('Why it cannot be probed'),
  providers: z.record(z.string(), z.string()),
  commit: z.string().nullable(),
  openFindings: z.number().describe('Open and actionable, with followers and those that are snoozed'),
  toActOn: z.number().describe('Findings to act on, as every page counts them'),
  severity: Severity.nullable().describe('Of the worst finding to act on'),
  schedule: z.string(),
  timezone: z.string(),
  paused: z.boolean(),
  activity: z.enum(['idle', 'queued', 'scanning']),
  lastScanAt: Timestamp.nullable(),
  lastValidScanAt: Timestamp.nullable(),
  lastPlanAt: Timestamp.nullable().describe('When the engine last ran a real plan'),
});
export type WorkspaceSummary = z.infer<typeof WorkspaceSummary>;

export const Advice = Result.pick({ moves: true, failedChecks: true, notes: true });
export type Advice = z.infer<typeof Advice>;

export const WorkspaceDetail = z.object({
  ...WorkspaceSummary.shape,
  ...Advice.shape,
  state: StateHeader.nullable(),
  nextScanAt: Timestamp.nullable(),
  removedAt: Timestamp.nullable().describe('When discovery stopped finding it'),
});
export type WorkspaceDetail = z.infer<typeof WorkspaceDetail>;

/** Filters that lists of workspaces and of their findings share. */
export const OwnerFilters = z.object({
  account: commaSeparated(SearchText).optional(),
  hasAccount: YesOrNo.optional(),
  team: commaSeparated(SearchText).optional(),
  environment: commaSeparated(SearchText).optional(),
});
export type OwnerFilters = z.infer<typeof OwnerFilters>;

/** Repeated for several, since a glob may hold commas. */
export const WorkspaceGlobs = z
  .preprocess((given) => [given].flat(), z.array(SearchText.min(1)).max(100))
  .describe("Workspaces' names, or globs of them");

export const Freshness = z
  .enum(['lastHour', 'lastDay', 'older', 'never'])
  .describe('The age of the last valid scan');
export type Freshness = z.infer<typeof Freshness>;

export const WorkspaceQuery = PageQuery.extend({
  ...OwnerFilters.shape,
  search: SearchText.optional().describe('Part of the name'),
  status: commaSeparated(Status).optional(),
  report: ReportName.optional(),
  group: ReportGroup.optional(),
  counted: commaSeparated(CountedWorkspaces).optional().describe('The status that the report gives them'),
  reason: SearchText.optional(),
  freshness: Freshness.optional(),
  paused: YesOrNo.optional(),
  probed: YesOrNo.optional().describe('Whether the last result came from a probe'),
  scan: z.enum(['running', 'due', 'later']).optional().describe('Where its scan is in the queue'),
  provider: SearchText.optional().describe('A provider source, or SOURCE@VERSION'),
  sort: z
    .enum([
      'name',
      'status',
      'severity',
      'findings',
      'account',
      'team',
      'environment',
      'lastScan',
      'providerVersion',
    ])
    .default('name')
    .describe('providerVersion sorts by the version of the provider filtered on'),
  order: z.enum(['asc', 'desc']).default('asc'),
});
export type WorkspaceQuery = z.infer<typeof WorkspaceQuery>;

export const WorkspaceFacets = z.object({
  accounts: z.array(z.string()),
  teams: z.array(z.string()),
  environments: z.array(z.string()),
  providers: z.array(z.string()).describe('SOURCE@VERSION'),
});
export type WorkspaceFacets = z.infer<typeof WorkspaceFacets>;

export const ScanNow = z.strictObject({ full: z.boolean().default(false) }).prefault({});
export type ScanNow = z.infer<typeof ScanNow>;

export const TimelineEntry = z.object({
  at: Timestamp,
  kind: z.enum(['scan', 'commit', 'version', 'state-write', 'lock']),
  summary: z.string(),
  scanId: z.string().nullable(),
  status: Status.nullable(),
  via: Via.nullable(),
});
export type TimelineEntry = z.infer<typeof TimelineEntry>;
