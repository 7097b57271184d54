import { z } from 'zod';
import { Duration } from '../duration.ts';

export const LockSettings = z.strictObject({
  staleAfter: Duration.prefault('1h').describe(
    "A lock older than this, plus five minutes for its holder's clock, is stale",
  ),
});
