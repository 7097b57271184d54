// GET /findings?FindingQuery   Page<FindingSummary>
// GET /findings/:id            FindingDetail
import { z } from 'zod';
import { CountedFindings, ReportGroup, ReportName } from './counted.ts';
import { Attribution } from './attribution.ts';
import { Cause, Finding, Harm, Severity } from './finding.ts';
import { commaSeparated, IN_RANGE, PageQuery, SearchText, Timestamp, YesOrNo } from './page.ts';
import { OwnerFilters, WorkspaceGlobs } from './workspace.ts';

export const FindingSummary = Finding.pick({
  address: true,
  type: true,
  provider: true,
  cause: true,
  confidence: true,
  attributes: true,
  actionable: true,
  severity: true,
  nextApply: true,
  root: true,
  harm: true,
  summary: true,
}).extend({
  id: z.string(),
  workspaceId: z.string(),
  workspace: z.string(),
  account: z.string().nullable(),
  team: z.string().nullable(),
  environment: z.string().nullable(),
  firstSeenAt: Timestamp,
  lastSeenAt: Timestamp,
  resolvedAt: Timestamp.nullable(),
  ignoredBy: z.string().nullable().describe("The rule's id"),
  acknowledgedBy: z.string().nullable(),
  assignee: z.string().nullable(),
  snoozedUntil: Timestamp.nullable(),
  followers: z.number().describe('Open findings that follow this one; list them with the root filter'),
});
export type FindingSummary = z.infer<typeof FindingSummary>;

export const FindingDetail = z.object({
  ...Finding.shape,
  ...FindingSummary.shape,
  changes: z.number().describe('How many scans saw it change since it opened'),
  attribution: Attribution.nullable().describe(
    'Who made a change by hand in AWS; null until it is looked up',
  ),
  rootId: z.string().nullable().describe('The open finding that this one follows'),
});
export type FindingDetail = z.infer<typeof FindingDetail>;

const Moment = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'expected a date or a time in ISO form')
  .check(IN_RANGE);

export const FindingQuery = PageQuery.extend({
  ...OwnerFilters.shape,
  workspaceId: SearchText.optional(),
  workspace: WorkspaceGlobs.optional(),
  since: Moment.optional().describe('First seen at this time or later'),
  until: Moment.optional().describe('First seen before this time'),
  harm: commaSeparated(Harm).optional(),
  state: z.enum(['open', 'resolved', 'all']).default('open'),
  at: Timestamp.check(IN_RANGE)
    .optional()
    .describe('Lists what was open at this time, as a report counts it'),
  openedSince: Moment.optional().describe(
    'With state=all: what a report counts as opened between this time and `at`',
  ),
  resolvedSince: Moment.optional().describe('The same for what it counts as resolved'),
  report: ReportName.optional(),
  group: ReportGroup.optional(),
  counted: CountedFindings.optional().describe('Which of its numbers. Without it: open, those to act on'),
  actionable: YesOrNo.optional().describe('false lists noise and what rules ignore'),
  ignored: YesOrNo.optional(),
  ignoredBy: SearchText.optional().describe("A rule's id"),
  snoozed: YesOrNo.optional(),
  acknowledged: YesOrNo.optional(),
  followers: YesOrNo.optional().describe(
    'false leaves out a follower whose root is in the same list and at least as severe',
  ),
  root: SearchText.optional().describe('Only the followers of this address'),
  cause: commaSeparated(Cause).optional(),
  severity: commaSeparated(Severity).optional(),
  assignee: SearchText.optional(),
  search: SearchText.optional().describe("Part of the address or of the workspace's name"),
  sort: z.enum(['severity', 'newest']).default('severity'),
});
export type FindingQuery = z.infer<typeof FindingQuery>;

/** The filters that list the findings to act on. */
export const TO_ACT_ON_FILTERS = {
  state: 'open',
  actionable: true,
  snoozed: false,
  followers: false,
} as const;
