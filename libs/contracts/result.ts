import { z } from 'zod';
import { Finding } from './finding.ts';

export const Status = z.enum(['clean', 'drifted', 'pending', 'unknown']);
export type Status = z.infer<typeof Status>;

export const Via = z.enum(['plan', 'probe']);
export type Via = z.infer<typeof Via>;

export const Move = z.object({ from: z.string(), to: z.string() });
export type Move = z.infer<typeof Move>;

export const FailedCheck = z.object({ address: z.string(), messages: z.array(z.string()) });
export type FailedCheck = z.infer<typeof FailedCheck>;

/** What `explain` and `gate` print, and `scan` prints for each workspace. */
export const Result = z.object({
  name: z.string(),
  status: Status,
  reason: z.string().nullable().describe('For unknown: why, as a stable code'),
  message: z.string().nullable().describe('For unknown: what happened and what to do'),
  via: Via,
  providers: z.record(z.string(), z.string()),
  findings: z.array(Finding),
  moves: z.array(Move),
  failedChecks: z.array(FailedCheck),
  notes: z.array(z.string()).describe('Advice about the workspace as a whole'),
});
export type Result = z.infer<typeof Result>;
