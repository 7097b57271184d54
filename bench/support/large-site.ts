import { existsSync } from 'node:fs';
import { Config } from '#config/schema';
import { evaluate } from '#features/system/evaluate.job';
import { openStore } from '#db/open';
import { createLogger } from '#system/log';
import { launchDaemon, type Daemon } from '#test/daemon';
import { tempFolder } from '#test/folders';
import { labEnvironment } from '#test/lab';
import { seedActivity } from './large-activity.ts';
import { LARGE, seedLargeFleet } from './large-fleet.ts';
import { seedInventory } from './large-inventory.ts';
import { seedVersions } from './large-versions.ts';

/** Gives a data folder's empty database something in every list, for a daemon with `--role api` to serve. */
export async function seedEveryList(dataDir: string, size = LARGE): Promise<void> {
  await using store = await openStore(dataDir, '');
  await seedLargeFleet(store.url, size);
  await seedVersions(store.url, { history: false });
  await seedActivity(store.url, size.findings);
  // Sums the moves and the canary's runs up, as a worker would.
  await evaluate({
    db: store.db,
    dataDir,
    config: Config.parse({}),
    workspaces: new Map(),
    dashboardUrl: '',
    log: createLogger('silent'),
    signal: new AbortController().signal,
  });
}

/** Serves the large fleet. A `keptIn` folder is filled once, which takes most of a run's time, and then used again. */
export async function serveLargeFleet(keptIn?: string, listedObjects = 0): Promise<Daemon> {
  const dataDir = keptIn ?? tempFolder();
  if (!keptIn || !existsSync(keptIn)) await seedEveryList(dataDir);
  if (listedObjects > 0) {
    await using store = await openStore(dataDir, '');
    await seedInventory(store.url, listedObjects);
  }
  return launchDaemon([tempFolder(), '--role', 'api'], { ...labEnvironment(), DRIFTLINE_DATA_DIR: dataDir });
}
