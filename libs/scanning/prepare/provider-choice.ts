import type { Cache } from '#engine/cache';
import type { Engine } from '#engine/command';
import { ScanFailure } from '#engine/failure';
import { resolveVersion, storedProvider, type StoredProvider } from '#engine/provider-store';
import { linkProviders, requiredProviders, verifyProvider } from '#engine/providers';
import { LOCK_FILE, type LockedProvider } from '#formats/hcl/lock-file';
import { satisfies } from '#formats/hcl/version-constraint';
import type { ProviderUse } from '../outcome.ts';

export interface ProviderChoices {
  /** Of the engine, the code and the state. */
  digest: string;
  lockFile: LockedProvider[];
  /** What the last valid scan used. Every worker follows it, so that unlocked versions do not flap. */
  remembered: ProviderUse[];
  /** An experiment's versions, by source, which outrank the rest. */
  forced: Record<string, string>;
  resolveEveryMs: number;
}

export interface InstalledProviders {
  uses: ProviderUse[];
  packages: StoredProvider[];
  notes: string[];
}

export async function installProviders(
  engine: Engine,
  cache: Cache,
  wishes: ProviderChoices,
): Promise<InstalledProviders> {
  const installed: InstalledProviders = { uses: [], packages: [], notes: [] };
  const links: StoredProvider[] = [];
  for (const [source, constraint] of await requiredProviders(engine, wishes.digest)) {
    const locked = lockEntry(source, wishes.lockFile);
    const use = await chooseVersion(engine, cache, { source, constraint }, locked, wishes);
    const stored = await storedProvider(engine, cache, source, use.version);
    const note =
      locked?.source === source && locked.version === use.version ? verifyProvider(stored, locked) : null;
    installed.uses.push(note === null ? use : { ...use, lacksPlatform: stored.platform });
    installed.packages.push(stored);
    links.push({ ...stored, version: admittedLabel(use) });
    if (note !== null) installed.notes.push(note);
  }
  linkProviders(engine.cwd, links);
  return installed;
}

/**
 * The engine knows a provider's version only by its folder's name. So an experiment's version goes under
 * one that the constraints admit, and no module needs editing.
 */
function admittedLabel({ version, constraint }: ProviderUse): string {
  const bounds = [...(constraint ?? '').matchAll(/(\d+)(?:\.(\d+))?(?:\.(\d+))?(-[\w.-]+)?/g)];
  const nearby = bounds.flatMap(([, major, minor = '0', patch = '0', prerelease = '']) => [
    `${major}.${minor}.${patch}${prerelease}`,
    `${major}.${minor}.${Number(patch) + 1}`,
  ]);
  return [version, ...nearby, '0.0.1'].find((one) => satisfies(one, constraint ?? '')) ?? version;
}

/** Like OpenTofu's own init, this keeps the version that Terraform locked for the other registry's build. */
function lockEntry(source: string, lockFile: LockedProvider[]): LockedProvider | undefined {
  const sources = [source, source.replace(/^registry\.opentofu\.org\//, 'registry.terraform.io/')];
  return sources.map((one) => lockFile.find((entry) => entry.source.toLowerCase() === one)).find(Boolean);
}

async function chooseVersion(
  engine: Engine,
  cache: Cache,
  need: Pick<ProviderUse, 'source' | 'constraint'>,
  locked: LockedProvider | undefined,
  { remembered, forced, resolveEveryMs }: ProviderChoices,
): Promise<ProviderUse> {
  const { source, constraint } = need;
  const admits = (version: string): boolean => constraint === null || satisfies(version, constraint);
  const wanted = forced[source];
  if (wanted !== undefined) return { ...need, version: wanted, locked: wanted === locked?.version };
  if (locked && admits(locked.version)) return { ...need, version: locked.version, locked: true };
  if (locked) {
    throw new ScanFailure(
      'lock-file-mismatch',
      `${LOCK_FILE} has ${source} ${locked.version}, but the code requires ${constraint}. ` +
        'Run init -upgrade and commit the lock file.',
    );
  }
  const last = remembered.find((use) => use.source === source && use.constraint === constraint);
  if (last?.resolvedAt && Date.now() - Date.parse(last.resolvedAt) < resolveEveryMs) return last;
  const version = await resolveVersion(engine, cache, { ...need, maxAgeMs: resolveEveryMs });
  return { ...need, version, locked: false, resolvedAt: new Date().toISOString() };
}
