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
  type Stats,
} from 'node:fs';
import path from 'node:path';

const MAX_LINKS = 40;

/**
 * A scan's own copy of the disk: the files that it may use, at their whole paths below `tree`.
 *
 * A file that was left out must not look missing, or `fileexists` and `fileset` would give wrong answers. So
 * each has a tripwire in its place: a link to itself. Opening it fails, and moves the link's access time.
 */
export class PrivateDisk {
  /** Folders of which the copy holds only a part. */
  readonly #partial = new Set<string>();
  readonly #tripwires: string[] = [];

  constructor(readonly tree: string) {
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
      if (!this.#partial.has(file) && this.#link(path.basename(file), file)) this.#tripwires.push(file);
    }
  }

  /** The paths that a program has asked for, or asked for something below. */
  tripped(): string[] {
    return this.#tripwires.filter((file) => {
      const stats = statsOf(this.copyOf(file));
      return !stats?.isSymbolicLink() || stats.atimeMs > stats.mtimeMs;
    });
  }

  /** False on a file system that keeps no access times, as with `noatime`. */
  showsTrips(): boolean {
    const link = `${this.tree}.tripwire`;
    rmSync(link, { force: true });
    symlinkSync(path.basename(link), link);
    lutimesSync(link, 0, 1);
    return !existsSync(link) && lstatSync(link).atimeMs > 0;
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

export function statsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function realPathOf(target: string): string | null {
  try {
    // Asked first, because an exception costs more than both calls.
    return existsSync(target) ? realpathSync.native(target) : null;
  } catch {
    return null;
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}
