// GET  /findings/:id/fix           FixStatus
// POST /findings/:id/fix           (operator) FixRequest, answers 202 with FixStatus
// POST /findings/:id/pull-request  (operator), answers 202 with FixStatus
// GET  /inventory/adoption               AdoptionRequest -> FixStatus
// POST /inventory/adoption               (operator) AdoptionRequest, answers 202 with FixStatus
// POST /inventory/adoption/pull-request  (operator) the same
import { z } from 'zod';
import { Cause } from './finding.ts';
import { Timestamp } from './page.ts';

export const Remedy = z.enum(['accept', 'adopt', 'remove', 'move', 'forget', 'ignore', 'pin']);
export type Remedy = z.infer<typeof Remedy>;

const Target = z.object({
  workspace: z.string(),
  address: z.string().describe('For an unmanaged object, its type and id with a colon between'),
  cause: Cause.nullable().describe('Null for an unmanaged object'),
});

export const Fixed = Target.extend({
  remedy: Remedy,
  description: z.string().describe('What the patch does about it, without values'),
  exposure: z.boolean(),
});
export type Fixed = z.infer<typeof Fixed>;

export const LeftOut = Target.extend({ reason: z.string() });
export type LeftOut = z.infer<typeof LeftOut>;

export const PlanCounts = z.object({
  import: z.number(),
  move: z.number(),
  add: z.number(),
  change: z.number(),
  destroy: z.number(),
  forget: z.number(),
});
export type PlanCounts = z.infer<typeof PlanCounts>;

export const PlanProof = z.object({
  workspace: z.string(),
  role: z.enum(['fixed', 'shares-files']),
  engine: z.string(),
  before: PlanCounts,
  after: PlanCounts,
  editsTakenOut: z
    .number()
    .default(0)
    .describe('Edits that were planned too, and then left out. Their resources count as without the patch'),
});
export type PlanProof = z.infer<typeof PlanProof>;

/** What was proven for one repository. */
export const FixResult = z.object({
  source: z.string(),
  commit: z.string().nullable(),
  patch: z.string().describe("For git apply at the repository's root. Empty when nothing was proven"),
  files: z.array(z.string()),
  fixed: z.array(Fixed),
  leftOut: z.array(LeftOut),
  proof: z.array(PlanProof),
  provenAt: Timestamp,
});
export type FixResult = z.infer<typeof FixResult>;

export const FixRequest = z.strictObject({
  acceptExposure: z.boolean().default(false).describe('Needed to accept a change that opens something up'),
  ignore: z.boolean().default(false).describe('Add a narrow ignore_changes in place of the value'),
});
export type FixRequest = z.infer<typeof FixRequest>;

export const AdoptionRequest = z.strictObject({
  workspaceId: z.string().max(200),
  object: z.string().max(2000).describe('Its type and id with a colon between'),
});
export type AdoptionRequest = z.infer<typeof AdoptionRequest>;
export const AdoptionQuery = AdoptionRequest.extend({});

export const PullRequest = z.object({
  number: z.number(),
  url: z.string(),
  state: z.enum(['open', 'merged', 'closed']),
  note: z.string().nullable().describe('Why it was last closed, or left as it is'),
});
export type PullRequest = z.infer<typeof PullRequest>;

export const FixStatus = z.object({
  state: z.enum(['none', 'preparing', 'publishing', 'proven', 'refused', 'failed']),
  requestedBy: z.string().nullable(),
  result: FixResult.nullable(),
  outdated: z.boolean().describe('The finding has changed since the proof'),
  problem: z.string().nullable().describe('What went wrong with the last request'),
  canOpenPullRequest: z.boolean().describe("A forge is configured for the workspace's repository"),
  pullRequest: PullRequest.nullable(),
});
export type FixStatus = z.infer<typeof FixStatus>;
