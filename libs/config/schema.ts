import { z } from 'zod';
import { Account } from './sections/accounts.ts';
import { LockSettings } from './sections/locks.ts';
import { ScanningSettings } from './sections/scanning.ts';
import { ServerSettings } from './sections/server.ts';

export const Config = z.strictObject({
  accounts: z.record(z.string(), Account).default({}),
  scanning: ScanningSettings.prefault({}),
  locks: LockSettings.prefault({}),
  server: ServerSettings.prefault({}),
});
export type Config = z.infer<typeof Config>;
