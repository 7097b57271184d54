import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { isInside } from '#config/module-folder';
import type { Workspace } from '#config/workspace';
import { ScanFailure } from '#engine/failure';
import type { Environment } from '#engine/process';
import { LOCK_FILE } from '#formats/hcl/lock-file';
import { sha256 } from '#util/digest';
import { CODE_FILE, factsOf } from './file-facts.ts';
import { FileSet, realPathOf, type Permission } from './file-set.ts';
import { mentionsInData, type Mentions } from './mentions.ts';
import { mayReach, placeOf, type Place } from './place.ts';

/** Every file that a plan of one workspace can read. */
export interface Inputs {
  /** The root module's real path. */
  root: string;
  /** The checkout, the work tree around a local source, or else the source's folder. */
  boundary: string;
  files: FileSet;
  /** The files and folders that would count if they were there. A change below one affects the workspace. */
  reach: Set<string>;
  /** Of the root and its local modules. */
  requiredVersions: string[];
  /** Covers files and variables, but not the lock file. Equal wherever the source is checked out. */
  digest: string;
  lockFileDigest: string | null;
  /** Paths from the top of the disk that the code mentions. */
  absolute: string[];
  /** Git repositories on this machine that it takes modules from. */
  repositories: string[];
  /** The code may read the absolute paths, so the digest covers them. */
  readsComputedPath: boolean;
  /** It asks whether a file is there, by a path that only a plan can work out. */
  testsComputedPath: boolean;
  /** It runs a program, or can otherwise reach files that no path in it names. */
  unbounded: boolean;
}

export function rootFolder({ source, path: folder }: Workspace): string {
  return path.join(source.folder ?? '', folder);
}

/** Follows the paths that the code mentions, so that a workspace costs its own files and not its monorepo's. */
export function readInputs(
  workspace: Workspace,
  environment: Environment,
  permission: Permission,
  /** What an earlier try asked for, and the search had not found. */
  asked: Iterable<string> = [],
): Inputs {
  const place = placeOf(workspace);
  const { root, boundary } = place;
  const home = environment.HOME ?? homedir();
  const search = new Search(place, permission, home);
  const variables = Object.entries(environment).filter(([name]) => name.startsWith('TF_VAR_'));
  search.visit(root);
  for (const file of workspace.varFiles) search.visitNamed(path.resolve(root, file));
  for (const [, value] of variables) {
    search.follow(mentionsInData(value), [root]);
    if (/^~?\//.test(value)) search.absolute.add(value);
  }
  for (const target of asked) search.visit(target, true);
  search.finish();

  const { files, reach, readsComputedPath } = search;
  const lockFile = realPathOf(path.join(root, LOCK_FILE));
  const counted = [...files.files].filter(([file]) => file !== lockFile && path.basename(file) !== LOCK_FILE);
  const lines = [
    ...counted.map(([file, { digest }]) => `${path.relative(root, file)}\0${digest}`),
    ...[...files.links].map(([link, real]) => `${path.relative(root, link)}\0${path.relative(root, real)}`),
    ...search.outsideDigests(),
    ...variables.map(([name, value]) => `${name}\0${value}`),
  ];
  const digest = sha256(JSON.stringify([lines.toSorted(), workspace.varFiles]));
  const lockFileDigest = files.files.get(lockFile ?? '')?.digest ?? null;
  const absolute = [...search.absolute].map((written) => inHome(written, home));
  return {
    root,
    boundary,
    files,
    reach,
    requiredVersions: search.requiredVersions(),
    digest,
    lockFileDigest,
    absolute,
    repositories: [...search.repositories],
    readsComputedPath,
    testsComputedPath: search.testsComputedPath,
    unbounded: search.unbounded,
  };
}

export function inHome(written: string, home = homedir()): string {
  return written.replace(/^~(?=\/)/, () => home);
}

class Search {
  readonly files: FileSet;
  readonly reach = new Set<string>();
  /** What the code in each visited folder mentions. */
  readonly #modules = new Map<string, Mentions[]>();
  readonly absolute = new Set<string>();
  readonly repositories = new Set<string>();
  readsComputedPath = false;
  testsComputedPath = false;
  unbounded = false;

  constructor(
    private readonly place: Place,
    private readonly permission: Permission,
    private readonly home: string,
  ) {
    this.files = new FileSet(place.boundary, permission);
  }

  /** Adds a path and, where it is a module, what its code mentions. */
  visit(target: string, isNamed = false): void {
    if (this.reach.has(target) || !(isNamed || mayReach(this.place, target))) return;
    this.reach.add(target);
    const real = this.files.add(target);
    if (real === null || !this.files.folders.has(real) || this.#modules.has(real)) return;
    const names = readdirSync(real).filter((one) => CODE_FILE.test(one));
    const all = names.flatMap((name) => this.#mentionsOf(path.join(real, name)) ?? []);
    this.#modules.set(real, all);
    for (const mentions of all) this.follow(mentions, [real, this.place.root]);
  }

  /** A folder that is only mentioned may be another root, with an engine of its own. */
  requiredVersions(): string[] {
    const called = new Set([this.place.root]);
    const mentionsIn = (folder: string): Mentions[] => this.#modules.get(folder) ?? [];
    for (const folder of called) {
      for (const call of mentionsIn(folder).flatMap(({ calls }) => calls))
        called.add(realPathOf(path.resolve(folder, call)) ?? folder);
    }
    return [...called].flatMap(mentionsIn).flatMap(({ requiredVersions }) => requiredVersions);
  }

  /** The configuration may name a file anywhere. */
  visitNamed(file: string): void {
    this.reach.add(file);
    const mentions = this.#mentionsOf(file);
    if (mentions) this.follow(mentions, [this.place.root]);
  }

  follow(mentions: Mentions, bases: string[]): void {
    this.readsComputedPath ||= mentions.readsComputedPath;
    this.testsComputedPath ||= mentions.testsComputedPath;
    this.unbounded ||= mentions.unbounded;
    for (const folder of mentions.repositories) this.repositories.add(folder);
    for (const file of mentions.absolute) this.absolute.add(file);
    for (const folder of mentions.calls.filter((call) => path.isAbsolute(call))) this.visit(folder, true);
    for (const relative of mentions.relative)
      for (const base of bases)
        this.visit(path.resolve(base, relative), !isInside(this.place.boundary, base));
  }

  /** The loop also meets the files that it adds. */
  finish(): void {
    for (const [file, { mentions }] of this.files.files) {
      if (!mentions || CODE_FILE.test(file) || file.includes('/node_modules/')) continue;
      this.follow(mentions, [path.dirname(file), this.place.root]);
    }
    if (this.unbounded) {
      this.reach.add(this.place.boundary);
      this.files.add(this.place.boundary);
    }
    for (const real of this.files.links.values()) this.reach.add(real);
  }

  /** Whether a named file exists counts too, since the code can ask. */
  outsideDigests(): string[] {
    return [...(this.readsComputedPath ? this.absolute : [])].flatMap((written) => {
      const real = realPathOf(inHome(written, this.home));
      if (real === null || !this.permission.mayName(real)) return real === null ? [] : written;
      try {
        const stats = statSync(real);
        return stats.isFile() ? `${written}\0${factsOf(real, '', stats).digest}` : written;
      } catch {
        return written;
      }
    });
  }

  #mentionsOf(file: string): Mentions | null {
    const real = this.files.add(file);
    if (real === null && realPathOf(file) !== null) {
      const name = path.relative(this.place.root, file);
      throw new ScanFailure(
        'unsafe-path',
        `${name} links to a file outside the source. Keep its target inside, or add it to scanning.allow.read.`,
      );
    }
    return this.files.files.get(real ?? '')?.mentions ?? null;
  }
}
