import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { LOCK_FILE, type LockedProvider } from '#formats/hcl/lock-file';
import { command, type Engine } from './command.ts';
import { ScanFailure } from './failure.ts';
import type { StoredProvider } from './provider-store.ts';

type Requirements = ReadonlyMap<string, string | null>;

const known = new LRUCache<string, Requirements>({ max: 10_000 });

/**
 * Every provider that the code or the state needs, with all modules' constraints on it joined. The engine is
 * asked once for each `digest` of itself, the code and the state.
 */
export async function requiredProviders(engine: Engine, digest: string): Promise<Requirements> {
  // With a lock file, the engine wants its providers installed before it will list them.
  rmSync(path.join(engine.cwd, LOCK_FILE), { force: true });
  const requirements = known.get(digest) ?? (await listProviders(engine));
  known.set(digest, requirements);
  return requirements;
}

async function listProviders(engine: Engine): Promise<Requirements> {
  const tree = await command(engine, ['providers', '-no-color'], {
    reason: 'invalid-configuration',
    advice: 'The engine cannot load the code or the state. Fix the error that it gave.',
  });
  const terms = new Map<string, string[]>();
  for (const [, source = '', constraint = ''] of tree.matchAll(/provider\[([^\]\s]+)\](.*)/g)) {
    if (source.startsWith('terraform.io/builtin/')) continue;
    terms.set(source, [...(terms.get(source) ?? []), ...constraint.split(',').map((term) => term.trim())]);
  }
  return new Map(
    [...terms.keys()].toSorted().map((source) => {
      const distinct = [...new Set(terms.get(source))].filter(Boolean).toSorted();
      return [source, distinct.join(', ') || null];
    }),
  );
}

/** Compares checksums taken at install with the lock file's. Returns advice where it cannot tell. */
export function verifyProvider(provider: StoredProvider, locked: LockedProvider): string | null {
  const { source, version, platform, hashes } = provider;
  if (hashes.some((hash) => locked.hashes.includes(hash))) return null;
  // A zh: list covers every platform of a release, while h1: covers only those that were locked.
  if ([hashes, locked.hashes].every((list) => list.some((hash) => hash.startsWith('zh:')))) {
    throw new ScanFailure(
      'provider-checksum',
      `The package of ${source} ${version} matches no checksum in ${LOCK_FILE}, so it was not run. ` +
        'Find out whether the registry, the mirror or the lock file was changed.',
    );
  }
  return (
    `${LOCK_FILE} has no checksum that matches ${source} ${version} on ${platform}, so the locked version ` +
    `ran unverified. Run \`providers lock -platform=${platform}\` and commit the file.`
  );
}

/** Does what `init` would. The lock file has no checksums, or every command would hash each package again. */
export function linkProviders(folder: string, providers: StoredProvider[]): void {
  for (const { source, version, platform, folder: stored } of providers) {
    const home = path.join(folder, '.terraform', 'providers', source, version);
    mkdirSync(home, { recursive: true });
    symlinkSync(stored, path.join(home, platform));
  }
  const blocks = providers.map(
    ({ source, version }) => `provider "${source}" {\n  version = "${version}"\n}\n`,
  );
  writeFileSync(path.join(folder, LOCK_FILE), blocks.join('\n'));
}
