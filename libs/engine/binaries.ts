import {
  accessSync,
  constants,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import semver from 'semver';
import type { EngineName } from '#config/workspace';
import { satisfies } from '#formats/hcl/version-constraint';
import { sha256 } from '#util/digest';
import { ScanFailure } from './failure.ts';
import { run } from './process.ts';
import { namesIn } from './sandbox/private-disk.ts';

export const OLDEST: Record<EngineName, string> = { terraform: '1.5.0', tofu: '1.6.0', terragrunt: '1.0.0' };

/** Where version managers keep one folder for each version, under the home folder. */
const MANAGED: Record<EngineName, string[]> = {
  terraform: ['.tfenv/versions', '.config/tfenv/versions', '.tenv/Terraform', ...plugins('terraform')],
  tofu: ['.tofuenv/versions', '.tenv/OpenTofu', ...plugins('opentofu')],
  terragrunt: ['.tgenv/versions', '.tenv/Terragrunt', ...plugins('terragrunt')],
};

/** A manager's launcher picks, and may download, a version by folder, so its own version says nothing. */
const LAUNCHER = /\/(shims|\.?(tf|tofu|tg)env(\/[\d.]+)?\/bin)\/[^/]+$|\/mise$/;

/** Terragrunt as some distributions build it, which knows no version of its own. */
const UNNUMBERED = 'unnumbered';

export interface Binary {
  name: EngineName;
  path: string;
  version: string;
  /** Changes when the file does. */
  stamp: string;
}

export interface BinarySearch {
  dataDir: string;
  /** Searched before PATH. */
  folders: string[];
  signal: AbortSignal;
}

/** The first installed binary that every constraint admits. */
export async function chooseBinary(
  name: EngineName,
  constraints: string[],
  search: BinarySearch,
): Promise<Binary> {
  const wanted = [...new Set([...constraints, `>= ${OLDEST[name]}`])];
  const seen = new Set<string>();
  for await (const binary of installedBinaries(name, search)) {
    const release = semver.coerce(binary.version)?.version ?? '';
    if (wanted.every((one) => satisfies(release, one) || [one, UNNUMBERED].includes(binary.version)))
      return binary;
    seen.add(binary.version);
  }
  const needed = constraints.length > 0 ? [...new Set(constraints)] : wanted;
  const found = seen.size > 0 ? `only ${[...seen].join(', ')} is installed` : 'none is installed';
  throw new ScanFailure(
    'engine-missing',
    `This workspace needs ${name} ${needed.join(', ')}, but ${found}. ` +
      'Install a version that fits on PATH, with a version manager or in one of scanning.engineFolders. ' +
      `Driftline runs none older than ${OLDEST[name]}.`,
  );
}

export async function* installedBinaries(name: EngineName, search: BinarySearch): AsyncGenerator<Binary> {
  const seen = new Set<string>();
  for (const file of candidates(name, search.folders)) {
    const stamp = stampOf(file);
    if (stamp === null || seen.has(stamp)) continue;
    seen.add(stamp);
    const version = await versionOf(name, file, stamp, search);
    if (version !== null) yield { name, path: file, version, stamp };
  }
}

function* candidates(name: EngineName, folders: string[]): Generator<string> {
  const onPath = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  for (const folder of [...folders, ...onPath]) yield path.join(folder, name);
  const versioned = new RegExp(String.raw`^${name}[-_]?v?\d[\d.]*$`);
  for (const folder of [...folders, ...onPath, path.join(homedir(), '.terraform.versions')]) {
    yield* newestFirst(folder).filter((file) => versioned.test(path.basename(file)));
  }
  for (const parent of [...folders, ...MANAGED[name].map((folder) => path.join(homedir(), folder))]) {
    yield* newestFirst(parent).flatMap((folder) => [path.join(folder, name), path.join(folder, 'bin', name)]);
  }
}

function plugins(name: string): string[] {
  return [`.asdf/installs/${name}`, `.local/share/mise/installs/${name}`];
}

function newestFirst(folder: string): string[] {
  const names = namesIn(folder).toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  return names.map((name) => path.join(folder, name));
}

function stampOf(file: string): string | null {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return null;
    accessSync(file, constants.X_OK);
    const real = realpathSync.native(file);
    return LAUNCHER.test(real) ? null : sha256(`${real} ${stats.ino} ${stats.size} ${stats.mtimeMs}`);
  } catch {
    return null;
  }
}

/** Remembered on disk, so that a scan that needs no engine starts none. */
async function versionOf(
  name: EngineName,
  file: string,
  stamp: string,
  { dataDir, signal }: BinarySearch,
): Promise<string | null> {
  const folder = path.join(dataDir, 'engines');
  const note = path.join(folder, stamp);
  const known =
    statSync(note, { throwIfNoEntry: false }) && /^(\S+)\n$/.exec(readFileSync(note, 'utf8'))?.[1];
  if (known) return known;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const env = { PATH: process.env.PATH ?? '', HOME: folder, CHECKPOINT_DISABLE: '1' };
  const { stdout } = await run(file, [name === 'terragrunt' ? '--version' : 'version'], {
    cwd: folder,
    env,
    signal,
    sandbox: null,
  });
  const unnumbered = stdout.startsWith('terragrunt version') ? UNNUMBERED : null;
  const version = /\bv?(\d+\.\d+\.\d+(-[\w.]+)?)/.exec(stdout)?.[1] ?? unnumbered;
  if (version !== null) writeFileSync(note, `${version}\n`);
  return version;
}
