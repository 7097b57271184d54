import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import path from 'node:path';
import { tryOr } from '#util/errors';

const MAX_LINKS = 40;

/**
 * A scan's own copy of the disk: the files that it may use, at their whole paths below `tree`.
 *
 * A file that was left out must not look missing, or `fileexists` and `fileset` would give wrong answers. So
 * each has a tripwire in its place: a link to itself. Opening it fails, and moves the link's access time.
 * Where the disk keeps no access times, it leads to such a link in the folder `wires`, on one that does.
 */
export class PrivateDisk {
  /** Folders of which the copy holds only a part. */
  readonly #partial = new Set<string>();
  /** To the link whose access time tells. */
  readonly #tripwires = new Map<string, string>();
  /** To the file or folder that stands in for each, and is not to be read. */
  readonly #standIns = new Map<string, string>();

  constructor(
    readonly tree: string,
    readonly wires: string | null = null,
  ) {
    mkdirSync(tree, { recursive: true });
    this.#partial.add('/');
  }

  copyOf(original: string): string {
    return path.join(this.tree, original);
  }

  /** Copies the folders and links that lead to `target`. Returns its real path, or null where nothing is there. */
  reach(target: string): string | null {
    const steps = target.split('/').filter(Boolean);
    let real = '/';
    for (let links = 0, step; (step = steps.shift()) !== undefined;) {
      this.addFolder(real);
      const next = path.join(real, step);
      if (this.#partial.has(next)) {
        real = next;
        continue;
      }
      const stats = statsOf(next);
      if (stats?.isSymbolicLink()) {
        if (++links > MAX_LINKS) return null;
        const end = path.resolve(real, readlinkSync(next));
        this.#link(path.relative(real, end) || '.', next);
        steps.unshift(...end.split('/').filter(Boolean));
        real = '/';
      } else if (stats && (steps.length === 0 || stats.isDirectory())) real = next;
      else return null;
    }
    return real;
  }

  /** Takes a real path. */
  addFolder(folder: string): void {
    if (this.#partial.has(folder)) return;
    this.addFolder(path.dirname(folder));
    mkdirSync(this.copyOf(folder), { recursive: true });
    this.#partial.add(folder);
  }

  /** One whose real files are of no account, and get no tripwires. */
  addEmptyFolder(folder: string): void {
    mkdirSync(this.copyOf(folder), { recursive: true });
  }

  /** Takes a real path that has been reached. */
  addFile(file: string): void {
    try {
      copyFileSync(file, this.copyOf(file), constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    } catch (error) {
      // One that cannot be read gets a tripwire.
      if (!['EEXIST', 'EACCES', 'ENOENT'].includes(codeOf(error))) throw error;
    }
  }

  /** Sets a tripwire for each of `dropped`, and for what the partial folders lack. `choose` may leave some out. */
  setTripwires(dropped: Iterable<string>, choose: (folder: string, names: () => string[]) => string[]): void {
    const lacking = [...this.#partial].flatMap((folder) => {
      const names = choose(folder, () => namesIn(folder));
      const present = new Set(names.length > 0 ? namesIn(this.copyOf(folder)) : []);
      return names.filter((name) => !present.has(name)).map((name) => path.join(folder, name));
    });
    for (const file of [...dropped, ...lacking]) {
      if (!this.#partial.has(file)) this.#setTripwire(file);
    }
  }

  #setTripwire(file: string): void {
    const wire = this.wires === null ? null : path.join(this.wires, String(this.#tripwires.size));
    if (!this.#link(wire ?? path.basename(file), file)) return;
    if (wire) symlinkSync(path.basename(wire), wire);
    this.#tripwires.set(file, wire ?? this.copyOf(file));
  }

  /** An empty file to mount over one that is hidden in a real folder, where no link can take its place. */
  standInFor(file: string): string {
    const blank = `${this.wires === null ? this.tree : `${this.wires}/`}.hidden-${this.#standIns.size}`;
    writeFileSync(blank, '', { mode: this.showsTrips() ? 0o400 : 0 });
    this.#watch(file, blank);
    return blank;
  }

  /** Makes listing a partial folder count as asking for it: `find` would pass its tripwires without following them. */
  watchListing(folder: string): void {
    this.#watch(folder, this.copyOf(folder));
  }

  #watch(original: string, standIn: string): void {
    lutimesSync(standIn, 0, 1);
    this.#standIns.set(original, standIn);
  }

  /** The paths that a program has asked for, or asked for something below. */
  tripped(): string[] {
    const read = [...this.#standIns].flatMap(([file, standIn]) =>
      statsOf(standIn)?.atimeMs === 0 ? [] : file,
    );
    const followed = [...this.#tripwires].flatMap(([file, wire]) => {
      const stats = statsOf(wire);
      const isReplaced = !(this.wires === null ? stats : statsOf(this.copyOf(file)))?.isSymbolicLink();
      return isReplaced || !stats || stats.atimeMs > stats.mtimeMs ? file : [];
    });
    return [...read, ...followed];
  }

  isTripwire(file: string): boolean {
    return this.#tripwires.has(file);
  }

  /** Forgets what was asked for. No program may be running on the disk. */
  resetTripwires(): void {
    for (const wire of this.tripped().map((file) => this.#tripwires.get(file) ?? '')) {
      const isIntact =
        realPathOf(path.dirname(wire)) === path.dirname(wire) && statsOf(wire)?.isSymbolicLink();
      if (isIntact) lutimesSync(wire, 0, 1);
    }
  }

  showsTrips(): boolean {
    return keepsAccessTimes(this.wires ?? path.dirname(this.tree));
  }

  #link(target: string, original: string): boolean {
    const link = this.copyOf(original);
    if (!this.#partial.has(path.dirname(original))) mkdirSync(path.dirname(link), { recursive: true });
    try {
      symlinkSync(target, link);
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
  }
}

const accessTimes = new Map<string, boolean>();

/** False on a disk mounted with `noatime`. Tried once for `folder` and those beside it. */
export function keepsAccessTimes(folder: string): boolean {
  const known = accessTimes.get(path.dirname(folder));
  if (known !== undefined) return known;
  const link = path.join(folder, 'trial');
  symlinkSync('trial', link);
  lutimesSync(link, 0, 1);
  const keeps = !existsSync(link) && lstatSync(link).atimeMs > 0;
  rmSync(link);
  accessTimes.set(path.dirname(folder), keeps);
  return keeps;
}

export function statsOf(file: string): Stats | undefined {
  return tryOr(() => lstatSync(file, { throwIfNoEntry: false }), undefined);
}

export function realPathOf(target: string): string | null {
  // Asked first, because an exception costs more than both calls.
  return tryOr(() => (existsSync(target) ? realpathSync.native(target) : null), null);
}

export function namesIn(folder: string): string[] {
  return tryOr(() => readdirSync(folder), []);
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}
