import { z } from 'zod';
import { Duration } from '../duration.ts';

export const ProviderSettings = z.strictObject({
  canary: z
    .strictObject({
      enabled: z.boolean().default(true).describe('Off, canaries run only on request and for pins'),
      every: Duration.prefault('6h').describe('How often to look for new releases'),
    })
    .prefault({}),
});
export type ProviderSettings = z.infer<typeof ProviderSettings>;
