import type { Config } from '#config/schema';
import type { Database } from '#store/database';
import type { Logger } from '#system/log';

/** What this process was started with. Every controller and service can inject it. */
export abstract class Runtime {
  abstract readonly db: Database;
  abstract readonly databaseUrl: string;
  abstract readonly dataDir: string;
  abstract readonly log: Logger;
  /** The last good configuration: read it at each use, because it changes while running. */
  abstract readonly config: Config;
  /** Why the file on disk is not the one running. */
  abstract readonly configError: string | null;
  abstract onConfigChange(listener: () => void): void;
}
