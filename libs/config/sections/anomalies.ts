import { z } from 'zod';
import { Duration } from '../duration.ts';

const count = (fallback: number): z.ZodDefault<z.ZodNumber> => z.number().int().min(2).default(fallback);

export const AnomalySettings = z.strictObject({
  pipelineHolders: z
    .array(z.string().min(1))
    .default([])
    .describe('Globs for the lock holders that are your pipeline, such as "runner@*"'),
  massReplacement: count(10).describe('Replacements in one plan that make an anomaly'),
  spike: count(10).describe('The fewest drifted resources that can be a spike'),
  sameDrift: count(3).describe('Workspaces that must drift in one way at one time'),
  failures: count(3).describe('Failed scans in a row that make an anomaly'),
  overdueAfter: Duration.prefault('1h').describe('How late a scheduled scan may be'),
  keepEventsFor: Duration.prefault('7d').describe('How long an event stays open if nobody resolves it'),
});
export type AnomalySettings = z.infer<typeof AnomalySettings>;
