import { z } from 'zod';
import { Duration } from '../duration.ts';

export const LockSettings = z.strictObject({
  staleAfter: Duration.prefault('1h'),
});
