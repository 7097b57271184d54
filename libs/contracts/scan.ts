// GET /scans?ScanQuery   Page<ScanSummary>, newest first
// GET /scans/:id         ScanDetail
import { z } from 'zod';
import { commaSeparated, PageQuery, SearchText, Timestamp } from './page.ts';
import { Status, Via } from './result.ts';

export const Trigger = z.enum(['manual', 'push', 'schedule', 'cli']);
export type Trigger = z.infer<typeof Trigger>;

export const ScanSummary = z.object({
  id: z.string(),
  workspaceId: z.string(),
  workspace: z.string(),
  trigger: Trigger,
  startedAt: Timestamp,
  durationMs: z.number(),
  status: Status,
  reason: z.string().nullable(),
  message: z.string().nullable(),
  via: Via,
  commit: z.string().nullable(),
  engineVersion: z.string().nullable(),
  providers: z.record(z.string(), z.string()),
  stateSerial: z.number().nullable(),
  stateLineage: z.string().nullable(),
  resourceCount: z.number().nullable(),
  findingCount: z.number().describe('Actionable findings that this scan saw'),
});
export type ScanSummary = z.infer<typeof ScanSummary>;

export const ScanDetail = ScanSummary.extend({ log: z.string().describe('Redacted') });
export type ScanDetail = z.infer<typeof ScanDetail>;

export const ScanQuery = PageQuery.extend({
  workspaceId: SearchText.optional(),
  status: commaSeparated(Status).optional(),
});
export type ScanQuery = z.infer<typeof ScanQuery>;
