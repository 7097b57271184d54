import { z } from 'zod';
import { Account } from './sections/accounts.ts';
import { LockSettings } from './sections/locks.ts';
import { ScanningSettings } from './sections/scanning.ts';
import { ServerSettings } from './sections/server.ts';
import { Source } from './sections/sources.ts';
import { WorkspaceSettings } from './sections/workspaces.ts';

export const Config = z.strictObject({
  defaults: WorkspaceSettings.prefault({}).describe('Settings of every workspace, unless overridden'),
  accounts: z.record(z.string(), Account).default({}).describe('Sets of credentials, by name'),
  sources: z.array(Source).default([]).describe("Where the code is. By default, this file's folder"),
  scanning: ScanningSettings.prefault({}),
  locks: LockSettings.prefault({}),
  server: ServerSettings.prefault({}),
});
export type Config = z.infer<typeof Config>;
