import { z } from 'zod';
import { Confidence, Harm, NextApply, Severity } from './finding.ts';

/** One thing that a provider version does differently. Holds no attribute value. */
export const Signature = z.object({
  type: z.string(),
  attribute: z.string(),
  pattern: z.string().nullable(),
  nextApply: NextApply,
  harm: Harm.nullable(),
  resources: z.number(),
});
export type Signature = z.infer<typeof Signature>;

/** What a provider version does to one workspace or to many. */
export const Impact = z.object({
  roots: z.number().describe('Resources that the provider itself reads or plans differently'),
  followers: z.number().describe('Resources that change only because a root does'),
  replaces: z.number(),
  destroys: z.number(),
  creates: z.number(),
  updates: z.number(),
  severity: Severity,
  confidence: Confidence.describe('proven only if every root is'),
  signatures: z.array(Signature).describe('The worst first'),
});
export type Impact = z.infer<typeof Impact>;

/** One plan of the experiment, counted as the engine's own summary line counts. */
export const ProofRun = z.object({
  side: z.enum(['old', 'new']),
  refresh: z.boolean(),
  add: z.number(),
  change: z.number(),
  destroy: z.number(),
  drifted: z.number(),
});
export type ProofRun = z.infer<typeof ProofRun>;

export const Proof = z.object({
  runs: z.array(ProofRun).describe('In the order they ran'),
  obstacle: z.string().nullable().describe('Why the experiment could not settle the cause'),
});
export type Proof = z.infer<typeof Proof>;

export const PinPatch = z.object({
  patches: z
    .array(z.object({ source: z.string(), workspaces: z.array(z.string()), diff: z.string() }))
    .describe("One unified diff for each source, for `git apply` in its repository's root"),
  notes: z.array(z.string()).describe('What the patches cannot do'),
});
export type PinPatch = z.infer<typeof PinPatch>;

/** A bug report for the provider's maintainers, without secrets, names or ids. */
export const Reproduction = z.object({ markdown: z.string() });
export type Reproduction = z.infer<typeof Reproduction>;
