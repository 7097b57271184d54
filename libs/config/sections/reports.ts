import { z } from 'zod';
import { durationMs } from '../duration.ts';
import { Schedule, TimeZone } from '../schedule.ts';

const Timing = z
  .strictObject({
    schedule: Schedule.refine(
      (text) => durationMs(text) === null,
      'expected cron, such as "0 9 * * 1"',
    ).describe('Cron. A week is reported at the first such time after it ends. By default, Monday at 09:00'),
    timezone: TimeZone.describe('Of the schedule and of the week. By default, defaults.timezone'),
  })
  .partial();

export const ReportSettings = Timing.extend({
  enabled: z.boolean().default(true).describe('Whether the daemon stores and sends reports'),
  teams: z.record(z.string(), Timing).default({}).describe('For teams in other time zones'),
});
export type ReportSettings = z.infer<typeof ReportSettings>;
