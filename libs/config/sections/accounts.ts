import { z } from 'zod';

export const Account = z.strictObject({
  concurrency: z.number().int().min(1).default(4).describe('Scans at once in this account, over all workers'),
  env: z.record(z.string(), z.string()).default({}),
  aws: z
    .strictObject({
      roleArn: z.string().optional(),
      externalId: z.string().optional(),
      accountId: z.string().optional(),
    })
    .optional(),
});
export type Account = z.infer<typeof Account>;
