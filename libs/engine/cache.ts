import { sumBy } from 'es-toolkit';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { sha256 } from '#util/digest';
import { tryOr } from '#util/errors';
import { exclusively } from './exclusive.ts';
import { openScratch, scratchFolders, withScratch } from './scratch.ts';

const RECORD = 'entry.json';
const PIN = 'pin-';

export interface Cache {
  dataDir: string;
  maxBytes: number;
  /** The caller's scratch folder. Entries that it asked for are not evicted while it exists. */
  scratch: string;
  signal: AbortSignal;
}

export interface Entry<Facts> {
  /** Never written to again. */
  folder: string;
  facts: Facts;
}

interface StoredEntry<Facts> {
  facts: Facts;
  bytes: number;
  stamp: string;
  builtAt: number;
}

export interface Recipe<Facts> {
  /** A file name that starts with the kind of entry. */
  key: string;
  maxAgeMs?: number;
  /** Fills `folder`, with `workFolder` for anything else. */
  build(folder: string, workFolder: string): Promise<Facts>;
  /** False for a result that holds a secret, which is then handed over in the caller's scratch folder. */
  keep?(facts: Facts): boolean;
}

/** Builds an entry once for all processes. It appears whole or not at all, and is rebuilt if damaged. */
export async function cached<Facts>(cache: Cache, recipe: Recipe<Facts>): Promise<Entry<Facts>> {
  const home = path.join(cache.dataDir, 'cache', recipe.key);
  writeFileSync(path.join(cache.scratch, PIN + recipe.key), '');
  return (
    intact(home, recipe) ??
    exclusively(home, cache.signal, async () => intact(home, recipe) ?? build(cache, home, recipe))
  );
}

function intact<Facts>(home: string, { maxAgeMs = Infinity }: Recipe<Facts>): Entry<Facts> | null {
  const stored = readRecord<Facts>(home);
  const folder = path.join(home, 'files');
  if (!stored || Date.now() - stored.builtAt >= maxAgeMs || measure(folder).stamp !== stored.stamp)
    return null;
  const now = new Date();
  utimesSync(home, now, now);
  return { folder, facts: stored.facts };
}

function build<Facts>(cache: Cache, home: string, recipe: Recipe<Facts>): Promise<Entry<Facts>> {
  return withScratch(cache.dataDir, 'build', async (workFolder) => {
    const staged = path.join(workFolder, 'entry');
    const files = path.join(staged, 'files');
    mkdirSync(files, { recursive: true });
    const facts = await recipe.build(files, workFolder);
    const stored: StoredEntry<Facts> = { facts, ...measure(files), builtAt: Date.now() };
    writeFileSync(path.join(staged, RECORD), JSON.stringify(stored));
    const target = (recipe.keep?.(facts) ?? true) ? home : path.join(cache.scratch, recipe.key);
    discard(target, workFolder);
    renameSync(staged, target);
    await trimCache(cache.dataDir, cache.maxBytes);
    return { folder: path.join(target, 'files'), facts };
  });
}

/** Evicts the least recently used entries, but never what a running scan has asked for. */
export async function trimCache(dataDir: string, maxBytes: number): Promise<void> {
  const root = path.join(dataDir, 'cache');
  const entries = (existsSync(root) ? readdirSync(root) : [])
    .filter((key) => !key.endsWith('.lock'))
    .map((key) => {
      const home = path.join(root, key);
      const usedAt = lstatSync(home, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      return { key, home, usedAt, bytes: readRecord(home)?.bytes ?? 0 };
    });
  let total = sumBy(entries, ({ bytes }) => bytes);
  if (total <= maxBytes) return;
  await using bin = await openScratch(dataDir, 'evicted');
  for (const { key, home, bytes } of entries.toSorted((a, b) => a.usedAt - b.usedAt)) {
    if (total <= maxBytes) return;
    if (scratchFolders(dataDir).some((folder) => existsSync(path.join(folder, PIN + key)))) continue;
    discard(home, bin.folder);
    total -= bytes;
  }
}

function discard(home: string, bin: string): void {
  try {
    renameSync(home, path.join(bin, `old-${path.basename(home)}`));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
}

function readRecord<Facts>(home: string): StoredEntry<Facts> | null {
  return tryOr(() => JSON.parse(readFileSync(path.join(home, RECORD), 'utf8')) as StoredEntry<Facts>, null);
}

/** Names, sizes and times show damage without reading a provider of a gigabyte again. */
function measure(folder: string): { bytes: number; stamp: string } {
  const files = globSync('**', { cwd: folder, dot: true, followSymbolicLinks: false })
    .toSorted()
    .map((name) => {
      const stats = lstatSync(path.join(folder, name), { throwIfNoEntry: false });
      return { name, size: stats?.size ?? 0, modified: stats?.mtimeMs, mode: stats?.mode };
    });
  return { bytes: sumBy(files, ({ size }) => size), stamp: sha256(JSON.stringify(files)) };
}
