import { z } from 'zod';

export const ServerSettings = z.strictObject({
  publicUrl: z.url().optional().describe('Where people reach the dashboard; used in links'),
});
