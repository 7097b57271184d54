import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  lstatSync,
  symlinkSync,
  unlinkSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { chmod, lstat, rename, rm, rmdir, unlink } from 'node:fs/promises';
import { hostname } from 'node:os';
import path from 'node:path';
import { glob } from 'tinyglobby';
import { prepareDataFolder } from '#system/folders';
import { tryOr } from '#util/errors';
import { realPathOf } from './sandbox/private-disk.ts';

const FOREIGN_LIFETIME_MS = 24 * 60 * 60 * 1000;
const OWNER = 'owner';
const IN_MEMORY = 'in-memory';

/** Tells this process's folders from those of an earlier one that had its id, as in a restarted container. */
const held = new Set<string>();
let removals = 0;

export interface Scratch extends AsyncDisposable {
  folder: string;
}

/**
 * A private folder until it is disposed of: the only place where secrets touch the disk in clear.
 * One `name` gets the same path each time, so that values built from paths do not flap.
 */
export async function openScratch(dataDir: string, name: string): Promise<Scratch> {
  await removeLeftovers(dataDir);
  const folder = claim(scratchRoot(dataDir), name);
  return { folder, [Symbol.asyncDispose]: () => removeScratch(folder).finally(() => held.delete(folder)) };
}

export async function withScratch<Value>(
  dataDir: string,
  name: string,
  work: (folder: string) => Promise<Value>,
): Promise<Value> {
  await using scratch = await openScratch(dataDir, name);
  return await work(scratch.folder);
}

/** A private folder in memory that is removed with `scratch`. Null where the machine has no place for one. */
export function addMemoryFolder(scratch: string): string | null {
  try {
    const folder = mkdtempSync('/dev/shm/driftline-');
    symlinkSync(folder, path.join(scratch, IN_MEMORY));
    return folder;
  } catch {
    return null;
  }
}

async function removeScratch(folder: string): Promise<void> {
  const inMemory = realPathOf(path.join(folder, IN_MEMORY));
  if (inMemory && /\/shm\/driftline-\w+$/.test(inMemory)) await removeFolder(inMemory);
  await removeFolder(folder);
}

/** Whether a real path lies in a scratch folder that this process has open. */
export function isInScratch(real: string): boolean {
  return [...held].some((folder) => `${real}/`.startsWith(`${folder}/`));
}

export function scratchFolders(dataDir: string): string[] {
  const root = scratchRoot(dataDir);
  return readdirSync(root).map((name) => path.join(root, name));
}

/** Deletes what killed processes left behind. */
export async function removeLeftovers(dataDir: string): Promise<void> {
  for (const folder of scratchFolders(dataDir)) {
    if (!(await isAbandoned(folder))) continue;
    // Moved first, so that of two cleaners only one goes on, and never in a folder claimed anew.
    const doomed = `${folder}.${process.pid}-${removals++}`;
    await rename(folder, doomed).then(
      () => removeScratch(doomed),
      () => undefined,
    );
  }
}

export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await removeQuickly(folder)
    .catch(remove)
    .catch(async () => {
      // Archives can hold read-only folders.
      const options = { cwd: folder, dot: true, onlyDirectories: true, followSymbolicLinks: false };
      for (const inner of await glob('**', options)) await chmod(path.join(folder, inner), 0o700);
      await remove();
    });
}

/** A private disk is mostly links and empty folders, on which Node's `rm` spends far more CPU. */
async function removeQuickly(file: string, entry: Dirent | Stats = lstatSync(file)): Promise<void> {
  if (!entry.isDirectory()) return entry.isFile() ? unlink(file) : unlinkSync(file);
  const entries = readdirSync(file, { withFileTypes: true });
  await Promise.allSettled(entries.map((inner) => removeQuickly(`${file}/${inner.name}`, inner)));
  await rmdir(file);
}

function scratchRoot(dataDir: string): string {
  const root = path.join(prepareDataFolder(dataDir), 'scratch');
  mkdirSync(root, { recursive: true, mode: 0o700 });
  return realpathSync.native(root);
}

function claim(root: string, name: string): string {
  for (let copy = 0; ; copy++) {
    const folder = path.join(root, `${name}-${copy}`);
    if (held.has(folder) || mkdirSync(folder, { recursive: true, mode: 0o700 }) === undefined) continue;
    held.add(folder);
    // A link is written in one step, so it is never seen half made.
    symlinkSync(`${process.pid}@${hostname()}`, path.join(folder, OWNER));
    return folder;
  }
}

async function isAbandoned(folder: string): Promise<boolean> {
  if (held.has(folder)) return false;
  const ageMs = Date.now() - ((await lstat(folder).catch(() => null))?.mtimeMs ?? Date.now());
  try {
    const [pid, host] = readlinkSync(path.join(folder, OWNER)).split('@');
    if (ageMs > FOREIGN_LIFETIME_MS) return true;
    return host === hostname() && (Number(pid) === process.pid ? !held.has(folder) : !isAlive(Number(pid)));
  } catch {
    return ageMs > 60_000 && existsSync(folder);
  }
}

function isAlive(pid: number): boolean {
  return tryOr(() => process.kill(pid, 0), false);
}
