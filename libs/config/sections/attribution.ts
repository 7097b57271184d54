import { z } from 'zod';

export const AttributionSettings = z.strictObject({
  enabled: z.boolean().default(true).describe('Ask CloudTrail and AWS Config who made a change by hand'),
});
