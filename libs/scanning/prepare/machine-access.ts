import { accessSync, constants, existsSync, readdirSync, statSync, type Dirent } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { isInside } from '#config/module-folder';
import { installationMethods } from '#engine/installation-methods';
import type { Environment } from '#engine/process';
import { statsOf } from '#engine/sandbox/private-disk';
import { packagePath } from '#system/package-root';
import { tryOr } from '#util/errors';
import { realPathOf } from '../inputs/file-set.ts';

/** Programs, libraries, certificates and name lookup. */
export const SYSTEM = [
  ...[
    '/usr',
    '/bin',
    '/sbin',
    '/lib',
    '/lib32',
    '/lib64',
    '/libx32',
    '/etc',
    '/sys',
    '/nix',
    '/gnu',
    '/snap',
  ],
  ...['/etc/resolv.conf', '/var/lib/ca-certificates', '/var/lib/sss/pubconf'],
];

const PACKAGED = /^\/(usr\/)?s?bin$/;

const recent = new LRUCache<string, string[]>({ max: 100, ttl: 60_000 });

function remembered(key: string, find: () => string[]): string[] {
  const paths = recent.get(key) ?? find();
  recent.set(key, paths, { noUpdateTTL: true });
  return paths;
}

/** What is in /etc for its owner alone, such as host keys and a service's environment file. */
export function privateSystemFiles(): string[] {
  const search = (folder: string, depth: number): string[] =>
    entriesIn(folder).flatMap((entry) => {
      const file = `${folder}/${entry.name}`;
      const stats = entry.isSymbolicLink() ? undefined : statsOf(file);
      if (!stats || (stats.isFile() && stats.size === 0)) return [];
      if ((stats.mode & constants.S_IROTH) === 0) return isReadable(file) ? file : [];
      return stats.isDirectory() && depth > 0 ? search(file, depth - 1) : [];
    });
  return remembered('/etc', () => search('/etc', 1));
}

/** The programs on `searchPath` and beside `programs`, with what is installed along with them. */
export function toolFolders(searchPath: string, programs: string[]): string[] {
  return remembered([searchPath, ...programs].join('\0'), () => {
    const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
    const linked = folders.filter((folder) => !PACKAGED.test(folder)).flatMap(linkedPrograms);
    const named = [process.execPath, ...programs].flatMap((file) => [file, realPathOf(file) ?? file]);
    const homes = new Set([...folders, ...[...linked, ...named].map((file) => path.dirname(file))]);
    return [...new Set([...[...homes].flatMap(installationOf), ...named, ...ownCode()])];
  });
}

function linkedPrograms(folder: string): string[] {
  const links = entriesIn(folder).filter((entry) => entry.isSymbolicLink());
  return links.flatMap(({ name }) => realPathOf(path.join(folder, name)) ?? []);
}

function entriesIn(folder: string): Dirent[] {
  return tryOr(() => readdirSync(folder, { withFileTypes: true }), []);
}

/** A program in `PREFIX/bin` keeps its libraries in PREFIX. */
function installationOf(folder: string): string[] {
  const prefix = path.dirname(folder);
  if (holdsMuch(folder)) return [];
  if (!/^(\.?s?bin|shims)$/.test(path.basename(folder))) return [folder];
  if (holdsMuch(prefix) || path.basename(prefix) === '.local') return [folder, path.join(prefix, 'lib')];
  return existsSync(path.join(prefix, '.git')) && !path.basename(prefix).startsWith('.')
    ? [folder]
    : [prefix];
}

/** Whether a folder is, or holds, a whole home or temporary folder. */
export function holdsMuch(folder: string): boolean {
  return [homedir(), tmpdir(), '/tmp', '/home', '/var', '/run'].some((large) => isInside(folder, large));
}

/** The demo's provider is part of Driftline. */
function ownCode(): string[] {
  const top = packagePath();
  const [outer = top] = top.split('/node_modules/');
  return [packagePath('dist'), packagePath('package.json'), path.join(outer, 'node_modules')];
}

/** Where the engine's CLI configuration has it look for providers. */
export function providerMirrors(environment: Environment): string[] {
  const mirrors = (installationMethods(environment) ?? []).filter(({ kind }) => kind === 'filesystem_mirror');
  return mirrors.map(({ location }) => location).filter((location) => path.isAbsolute(location));
}

/** The existing files and folders that variables name, such as `AWS_CONFIG_FILE` or each entry of `KUBECONFIG`. */
export function pathsNamedBy(environment: Environment): string[] {
  return Object.entries(environment).flatMap(([name, value]) => {
    if (/^(PATH|TMPDIR|PWD)$/.test(name) || !value.startsWith('/')) return [];
    return value.split(path.delimiter).filter((file) => {
      const real = path.isAbsolute(file) ? realPathOf(file) : null;
      if (real === null || holdsMuch(real)) return false;
      // A variable of the code often names a folder on another machine, such as /var/log.
      return !name.startsWith('TF_VAR_') || statSync(real).isFile();
    });
  });
}

function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
