import { lstatSync, readdirSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { isInside } from '#config/module-folder';
import { ScanFailure } from '#engine/failure';
import { realPathOf } from '#engine/sandbox/private-disk';
import { MEGABYTE } from '#system/files';
import { CODE_FILE, factsOf, type FileFacts } from './file-facts.ts';

export { realPathOf };

const MAX_FILES = 200_000;
const MAX_BYTES = 4096 * MEGABYTE;

/** Tests, and what engines, Terragrunt and git keep beside the code. They count only where the code names them. */
export const NOT_CODE =
  /^(\.git|\.terraform|\.terragrunt-cache|terraform\.tfstate\.d)$|\.tfstate(\.\d+)?(\.backup)?$|\.lock\.info$|^\.terragrunt-.*manifest$|\.(tftest|tofutest|tfmock|tfquery)\.(hcl|json)$/;

/** Which files a scan may have, by real path. */
export interface Permission {
  /** Not even inside the source. */
  hidden: string[];
  /** Outside the source, where the code names it. */
  mayName(real: string): boolean;
  /** Outside the source, even at the end of a link. */
  isAllowed(real: string): boolean;
}

/** Files, folders and links by their real paths. No link leads out of the boundary, unless that is allowed. */
export class FileSet {
  readonly files = new Map<string, FileFacts>();
  readonly folders = new Set<string>();
  /** To the real path at the end of each. */
  readonly links = new Map<string, string>();
  /** What exists in these folders and is kept from the scan. */
  readonly dropped = new Set<string>();
  readonly pointers = new Set<string>();
  #bytes = 0;

  constructor(
    private readonly boundary: string,
    private readonly permission: Permission,
    /** False for Terragrunt, which copies whole folders and would ask for each file in them. */
    private readonly dropsPointers = true,
  ) {}

  /** Adds a file, or a folder with all below it. Returns its real path, or null where there is none to add. */
  add(target: string): string | null {
    const real = this.#follow(target);
    if (real !== null) this.#addReal(real, path.basename(target));
    return real;
  }

  #addReal(real: string, name: string): void {
    if (this.files.has(real) || this.folders.has(real)) return;
    if (!this.#mayHave(real)) return void this.dropped.add(real);
    const stats = lstatSync(real, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink() && isLoop(real)) this.dropped.add(real);
    else if (stats?.isSymbolicLink()) this.add(real);
    else if (stats?.isFile()) this.#addFile(real, name, stats);
    else if (stats?.isDirectory()) {
      const names = unlessForbidden(() => readdirSync(real), name);
      (names ? this.folders : this.dropped).add(real);
      for (const inner of names ?? []) {
        if (!NOT_CODE.test(inner)) this.#addReal(path.join(real, inner), inner);
      }
    }
  }

  #addFile(real: string, name: string, stats: Stats): void {
    this.#bytes += stats.size;
    if (this.files.size >= MAX_FILES || this.#bytes > MAX_BYTES) {
      throw new ScanFailure(
        'too-large',
        `The code can read more than ${MAX_FILES} files or ${MAX_BYTES / MEGABYTE} MB, such as ${real}. ` +
          'Move what it does not need out of its folders.',
      );
    }
    const facts = unlessForbidden(() => factsOf(real, name, stats), name);
    if (facts?.isPointer) this.pointers.add(real);
    if (facts && !(facts.isPointer && this.dropsPointers)) this.files.set(real, facts);
    else this.dropped.add(real);
  }

  #mayHave(real: string): boolean {
    const { boundary, permission } = this;
    if (real !== boundary && !real.startsWith(`${boundary}/`)) return permission.mayName(real);
    return real === boundary || !permission.hidden.includes(real);
  }

  /** Notes each link on the way, so that the same path works in the copy. */
  #follow(target: string): string | null {
    const real = realPathOf(target);
    if (real === null || real === target) return real;
    const parent = this.#follow(path.dirname(target));
    if (parent === null) return null;
    const step = path.join(parent, path.basename(target));
    if (step === real) return real;
    if (isInside(this.boundary, step) && !isInside(this.boundary, real) && !this.permission.isAllowed(real)) {
      this.dropped.add(step);
      return null;
    }
    this.links.set(step, real);
    return real;
  }
}

/** As a tripwire is, in a copy that Terragrunt prepared. */
function isLoop(link: string): boolean {
  try {
    statSync(link, { throwIfNoEntry: false });
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ELOOP';
  }
}

/** A private file beside the code is no fault until a plan asks for it. Unreadable code is. */
function unlessForbidden<Value>(read: () => Value, name: string): Value | null {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EACCES') throw error;
    if (!CODE_FILE.test(name)) return null;
    throw new ScanFailure('invalid-configuration', `${name} cannot be read. Let Driftline's user read it.`);
  }
}
