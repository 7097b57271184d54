import { z } from 'zod';
import { DAY } from '#util/time';
import { Duration } from '../duration.ts';

const Age = Duration.refine((ms) => ms >= DAY, 'the shortest is 1d');

export const RetentionSettings = z.strictObject({
  scans: Age.prefault('30d').describe('How long each scan and its log is kept'),
  history: Age.prefault('400d').describe(
    'How long resolved findings, anomalies, lock episodes and timelines are kept',
  ),
});
