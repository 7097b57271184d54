import { constants, writeFileSync } from 'node:fs';
import path from 'node:path';
import { memoize } from 'es-toolkit';
import { isInside } from '#config/module-folder';
import { ISOLATION, KERNEL_MOUNTS } from './bubblewrap.ts';
import { realPathOf, statsOf, type PrivateDisk } from './private-disk.ts';

/** What a scan's programs see of the machine besides their private disk. The longest path decides. */
export interface Access {
  read: string[];
  write: string[];
  /** Where these lie in a folder above, the private disk shows through. */
  hidden: string[];
  /** Of `read` and `write`, those that a relative path from the copy may lead to as well. */
  alsoInCopy: string[];
  /** Folders that start empty, for what `Sandbox.allow` adds later. */
  reserved: string[];
  /** The `wires` of the private disks that it shows. */
  wires?: string[];
}

interface Mount {
  path: string;
  kind: 'read' | 'write' | 'hidden' | 'reserved';
  isFolder: boolean;
  /** Its mount point, or what it shows, is on the private disk and not in a real folder. */
  isOnDisk: boolean;
}

/** How to start a program so that a private disk is its whole file system. */
export class Sandbox {
  private constructor(
    readonly bubblewrap: string,
    private readonly options: string[],
    /** Writable inside and outside, with a path short enough for a socket. */
    readonly sockets: string,
    private readonly mounts: Mount[],
  ) {}

  /** Makes the mount points on `disk`. Call it before any program has run there. */
  static over(disk: PrivateDisk, bubblewrap: string, access: Access, sockets: string): Sandbox {
    const mounts = mountsOf(disk, { ...access, write: [...access.write, sockets] });
    const blankFor = memoize((file: string) => disk.standInFor(file));
    for (const folder of ['/proc', '/dev']) disk.addEmptyFolder(folder);
    const shared = access.alsoInCopy.flatMap((one) => disk.reach(one) ?? []);
    const inCopy = mounts.filter(
      ({ path: real }) => shared.some((one) => isInside(one, real)) && !isInside(real, disk.tree),
    );
    const onDisk = mounts.filter((mount) => mount.isOnDisk || inCopy.includes(mount));
    for (const { path: real, kind, isFolder } of onDisk) {
      disk.addFolder(kind === 'hidden' && isFolder ? real : path.dirname(real));
      if (isFolder) disk.addEmptyFolder(real);
      else if (!statsOf(disk.copyOf(real))) writeFileSync(disk.copyOf(real), '');
    }
    const optionsOf = ({ path: real, kind, isFolder }: Mount, at = real): string[] => {
      if (kind === 'reserved') return ['--tmpfs', at];
      // Not read-only, since such a mount keeps no access times.
      if (kind === 'hidden') return ['--bind', isFolder ? disk.copyOf(real) : blankFor(real), at];
      return [kind === 'read' ? '--ro-bind-try' : '--bind-try', real, at];
    };
    const options = [
      ...['--bind', disk.tree, '/', ...pinFolders(onDisk, disk), ...KERNEL_MOUNTS],
      ...(access.wires ?? []).flatMap((folder) => ['--bind', folder, folder]),
      ...mounts.flatMap((mount) => optionsOf(mount)),
      ...inCopy.flatMap((mount) => optionsOf(mount, disk.copyOf(mount.path))),
    ];
    return new Sandbox(bubblewrap, options, sockets, mounts);
  }

  /** Whether a program that opens `folder` gets the machine's own, and not the private disk's. */
  showsReal(folder: string): boolean {
    return showsReal(this.mounts, folder);
  }

  /** Lets every later start read `folder`, which is in a reserved one. */
  allow(folder: string): void {
    if (!this.options.includes(folder)) this.options.push('--ro-bind-try', folder, folder);
  }

  /** The same sandbox, with one more folder to write in, which is in a reserved one. */
  writing(folder: string): Sandbox {
    return new Sandbox(
      this.bubblewrap,
      [...this.options, '--bind', folder, folder],
      this.sockets,
      this.mounts,
    );
  }

  /** For bubblewrap's `--args`. The environment is set only inside, or `LD_PRELOAD` would run code outside. */
  argumentsFor(cwd: string, env: Record<string, string>): string {
    const variables = Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]);
    if (variables.some((one) => one.includes('\0'))) throw new Error('A variable holds a NUL character.');
    return `${[...ISOLATION, ...this.options, '--chdir', cwd, ...variables].join('\0')}\0`;
  }
}

/** By real path, outermost first, without those that change nothing. Copies the links that lead to them. */
function mountsOf(disk: PrivateDisk, access: Access): Mount[] {
  const kinds = new Map<string, Mount['kind']>();
  const indirect = new Set<string>();
  // Of two entries for one path, the later kind counts.
  for (const kind of ['hidden', 'reserved', 'read', 'write'] as const) {
    for (const written of new Set(access[kind])) {
      const real = kind === 'hidden' ? written : realPathOf(written);
      if (real !== written) indirect.add(written);
      if (real !== null && real !== '/' && !/^\/(proc|dev)(\/|$)/.test(real)) kinds.set(real, kind);
    }
  }
  const mounts: Mount[] = [];
  for (const [real, kind] of [...kinds].toSorted(([a], [b]) => a.length - b.length)) {
    const around = kindAt(mounts, real);
    if (around === kind || (around === 'reserved' && kind === 'hidden')) continue;
    const stats = statsOf(real);
    if (!stats || (kind !== 'hidden' && isBehindOthersDoor(real))) continue;
    if (around === 'write') {
      // Real folders that a program could move. As mount points they stay where they are.
      for (const folder of foldersAbove(real).filter(
        (one) => !mounts.some((mount) => isInside(one, mount.path)),
      ))
        mounts.push({ path: folder, kind: 'write', isFolder: true, isOnDisk: false });
    }
    const isFolder = stats.isDirectory();
    mounts.push({
      path: real,
      kind,
      isFolder,
      isOnDisk: around === 'hidden' || (kind === 'hidden' && isFolder),
    });
  }
  for (const written of indirect) if (statsOf(written) || !showsReal(mounts, written)) disk.reach(written);
  return mounts;
}

function kindAt(mounts: Mount[], real: string): Mount['kind'] {
  const below = `${real}/`;
  return mounts.findLast((mount) => below.startsWith(`${mount.path}/`))?.kind ?? 'hidden';
}

function showsReal(mounts: Mount[], real: string): boolean {
  return ['read', 'write'].includes(kindAt(mounts, real));
}

/** Root has no special powers in the sandbox, and bubblewrap would fail at another user's closed folder. */
function isBehindOthersDoor(real: string): boolean {
  if (process.getuid?.() !== 0 || real === '/') return false;
  const { uid = 0, mode = 0 } = statsOf(path.dirname(real)) ?? {};
  return (uid !== 0 && (mode & constants.S_IXOTH) === 0) || isBehindOthersDoor(path.dirname(real));
}

/**
 * A folder that is a mount point anywhere cannot be renamed, so no program can put a link where the next start
 * will mount. Empty mounts cost a quarter of what binding does. They go on a second view of the disk, deepest
 * first, and /dev then covers them.
 */
function pinFolders(mounts: Mount[], disk: PrivateDisk): string[] {
  const folders = new Set(
    mounts.flatMap(({ path: real, kind, isFolder }) => [
      ...foldersAbove(real),
      ...(kind === 'hidden' && isFolder ? [real] : []),
    ]),
  );
  const deepestFirst = [...folders].toSorted((a, b) => b.length - a.length);
  return ['--bind', disk.tree, '/dev', ...deepestFirst.flatMap((folder) => ['--tmpfs', `/dev${folder}`])];
}

/** Outermost first, without the top. */
function foldersAbove(real: string): string[] {
  const above = path.dirname(real);
  return above === '/' ? [] : [...foldersAbove(above), above];
}
