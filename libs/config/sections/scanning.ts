import { z } from 'zod';

export const ScanningSettings = z.strictObject({
  concurrency: z
    .number()
    .int()
    .min(1)
    .optional()
    .describe('Scans at once on one worker; by default its cores, and at least 4'),
  fleetConcurrency: z.number().int().min(1).optional().describe('Scans at once over all workers'),
  relay: z.boolean().default(true),
  probe: z.boolean().default(true),
});
