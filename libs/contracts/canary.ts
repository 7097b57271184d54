import { z } from 'zod';
import { Impact, Proof } from './impact.ts';
import { commaSeparated, PageQuery, Timestamp } from './page.ts';
import { Exposure, ProviderName, Version, WorkspaceRef } from './provider.ts';
import { Recovery, RecoveryStatus, Safeguards } from './shift.ts';

// Changes are announced on the `providers` topic.
// GET  /api/v1/providers/canaries                   CanaryQuery              -> Page<Canary>, newest first
// POST /api/v1/providers/canaries                   CanaryRequest (operator) -> Canary
// GET  /api/v1/providers/canaries/:id                                        -> CanaryDetail
// GET  /api/v1/providers/canaries/:id/runs          CanaryRunQuery           -> Page<CanaryRun>
// GET  /api/v1/providers/canaries/:id/patch                                  -> PinPatch
// GET  /api/v1/providers/canaries/:id/reproduction                           -> Reproduction

export const CanaryStatus = z.enum(['running', 'harmful', 'harmless', 'inconclusive']);
export type CanaryStatus = z.infer<typeof CanaryStatus>;

/** One provider version, tried in scratch copies of workspaces that have not taken it. */
export const Canary = z.object({
  id: z.string(),
  provider: z.string(),
  version: z.string(),
  status: CanaryStatus,
  title: z.string().describe('Such as "aws 5.84.0 would replace 214 resources in 3 workspaces"'),
  affected: z.array(z.string()).describe('The first hundred names'),
  counts: z.object({ waiting: z.number(), affected: z.number(), unaffected: z.number(), failed: z.number() }),
  impact: Impact,
  recovery: RecoveryStatus.nullable().describe(
    'Null until a pipeline that could take the version no longer can',
  ),
  advice: z.array(z.string()).describe('What to do now, and what not to'),
  requestedBy: z.string().nullable().describe('Null for a scheduled one'),
  createdAt: Timestamp,
  updatedAt: Timestamp,
});
export type Canary = z.infer<typeof Canary>;

export const CanaryDetail = Canary.extend({
  ...Safeguards.shape,
  exposures: z.array(Exposure).describe('How the version would get into the affected workspaces'),
});
export type CanaryDetail = z.infer<typeof CanaryDetail>;

export const CanaryQuery = PageQuery.extend({ status: commaSeparated(CanaryStatus).optional() });
export type CanaryQuery = z.infer<typeof CanaryQuery>;

export const WorkspaceScope = z.array(z.string().trim().min(1).max(500)).max(5000).default([]);

export const CanaryRequest = z.strictObject({
  provider: ProviderName,
  version: Version,
  workspaces: WorkspaceScope.describe('Names or globs; by default all that use the provider'),
});
export type CanaryRequest = z.infer<typeof CanaryRequest>;

export const CanaryRunStatus = z.enum(['waiting', 'affected', 'unaffected', 'failed']);
export type CanaryRunStatus = z.infer<typeof CanaryRunStatus>;

export const CanaryRun = z.object({
  workspace: WorkspaceRef,
  status: CanaryRunStatus,
  why: z.string(),
  from: z.string().describe('The version the workspace was on'),
  impact: Impact.nullable(),
  proof: Proof.nullable(),
  exposed: z.boolean().describe('The version is harmful, and its pipeline can take it with no commit'),
  recovery: Recovery.nullable(),
  finishedAt: Timestamp.nullable(),
});
export type CanaryRun = z.infer<typeof CanaryRun>;

export const CanaryRunQuery = PageQuery.extend({ status: commaSeparated(CanaryRunStatus).optional() });
export type CanaryRunQuery = z.infer<typeof CanaryRunQuery>;
