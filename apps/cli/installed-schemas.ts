import { readdirSync, realpathSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { ProviderPackage } from '#engine/relay/provider-process';
import { readSchemas } from '#engine/relay/read-schemas';
import { withScratch } from '#engine/scratch';
import type { Schemas, TypeName } from '#formats/schema/schema';
import { dataFolder, prepareDataFolder } from '#system/folders';
import { sha256 } from '#util/digest';
import { messageOf, tryOr, UserError } from '#util/errors';
import { PLATFORM } from '#system/platform';

const TIMEOUT_MS = 2 * 60_000;

/**
 * Asks the providers that `init` put in `installed`, with no credentials, and caches their answers.
 * The engine's own `providers schema` would open the backend.
 */
export async function installedSchemas(
  installed: string,
  versions: Record<string, string>,
  types: TypeName[],
): Promise<Schemas> {
  const temporary = await mkdtemp(path.join(tmpdir(), 'driftline-'));
  try {
    const providers = Object.entries(versions)
      .filter(([source]) => types.some(({ provider }) => provider === source))
      .map(([source, version]) => packageIn(path.join(installed, source, version, PLATFORM), source));
    const dataDir = tryOr(() => prepareDataFolder(dataFolder()), temporary);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const launch = {
      cwd: temporary,
      env: { PATH: process.env.PATH ?? '', CHECKPOINT_DISABLE: '1' },
      signal,
      sandbox: null,
    };
    return await withScratch(dataDir, 'schemas', (scratch) =>
      readSchemas({ dataDir, scratch, signal, maxBytes: Infinity }, providers, launch, types),
    );
  } catch (error) {
    throw new UserError(`The providers in ${installed} gave no schema (${messageOf(error)}).`);
  } finally {
    await rm(temporary, { recursive: true, force: true });
  }
}

function packageIn(folder: string, source: string): ProviderPackage {
  const name = readdirSync(folder).find((file) => file.startsWith('terraform-provider-'));
  if (!name) throw new Error(`${folder} holds no provider`);
  const executable = realpathSync(path.join(folder, name));
  // Hashing the program itself would take longer than asking it.
  const { size, mtimeMs } = statSync(executable);
  return { source, executable, digest: sha256(JSON.stringify([executable, size, mtimeMs])) };
}
