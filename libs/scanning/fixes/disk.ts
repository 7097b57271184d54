import { existsSync } from 'node:fs';
import path from 'node:path';
import { memoize } from 'es-toolkit';
import { isInside } from '#config/module-folder';
import type { Workspace } from '#config/workspace';
import { ANY_CODE, type Disk } from '#features/fixes/trace/sources';
import { decodeLeniently } from '#formats/text';
import { MEGABYTE, readBytes } from '#system/files';
import { groupBy } from '#util/collections';
import { UserError } from '#util/errors';
import { listed } from '#util/wording';
import { namesIn } from '#engine/sandbox/private-disk';
import { affectedWorkspaces } from '../affected.ts';
import { realPathOf } from '../inputs/file-set.ts';
import { mayReach, type Place } from '../inputs/place.ts';

const MAX_FILE_BYTES = 4 * MEGABYTE;

/** Files of a working copy, which outlive it in memory: downloaded modules, and what Terragrunt generated. */
export type KeptFiles = Map<string, { text: string; origin: string }>;

export function keepFolder(kept: KeptFiles, folder: string, origin: string): void {
  for (const name of namesIn(folder).filter((one) => ANY_CODE.test(one))) {
    const bytes = bytesOf(path.join(folder, name));
    if (bytes) kept.set(path.join(folder, name), { text: plainText(bytes), origin });
  }
}

function bytesOf(file: string): Buffer | null {
  try {
    return readBytes(file, MAX_FILE_BYTES);
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}

function plainText(bytes: Buffer): string {
  return decodeLeniently(bytes).replaceAll('\r\n', '\n');
}

/** One repository's files. Each is read once, so that a patch is made against one version of it. */
export class RepositoryDisk implements Disk {
  readonly kept: KeptFiles = new Map();

  private readonly bytes = memoize((file: string) => (mayReach(this.place, file) ? bytesOf(file) : null));
  private readonly names = memoize((folder: string) => (mayReach(this.place, folder) ? namesIn(folder) : []));
  readonly realPath = memoize((file: string) => realPathOf(file) ?? file);

  constructor(
    private readonly place: Place,
    private readonly whyOffLimits: (file: string) => string | null,
  ) {}

  read(file: string): string | null {
    const bytes = this.kept.has(file) ? null : this.bytes(file);
    return bytes ? plainText(bytes) : (this.kept.get(file)?.text ?? null);
  }

  /** As it is on disk, with its line ends and byte order mark. */
  original(file: string): string | null {
    return this.bytes(file)?.toString() ?? null;
  }

  list(folder: string): string[] {
    const kept = [...this.kept.keys()].filter((file) => path.dirname(file) === folder);
    return kept.length > 0 ? kept.map((file) => path.basename(file)) : this.names(folder);
  }

  nameOf(file: string): string {
    const kept = this.kept.get(file);
    return kept ? `${path.basename(file)} of ${kept.origin}` : path.relative(this.place.boundary, file);
  }

  whyFixed(file: string): string | null {
    const { boundary } = this.place;
    const name = this.nameOf(file);
    const kept =
      this.kept.get(file) ??
      this.kept.get(path.join(path.dirname(file), this.list(path.dirname(file))[0] ?? ''));
    if (kept) return `It is in ${kept.origin}, which is not in this repository and has no input for it.`;
    if (!isInside(boundary, file)) return `${name} is outside this repository.`;
    const submodules = [
      ...(this.read(path.join(boundary, '.gitmodules')) ?? '').matchAll(/^\s*path\s*=\s*(.+)$/gm),
    ];
    if (submodules.some(([, folder = '']) => isInside(path.join(boundary, folder.trim()), file)))
      return `${name} is in a submodule, which is another repository.`;
    if (path.basename(file) === 'cdk.tf.json')
      return `${name} is generated. Make the change in the program that writes it.`;
    const bytes = this.bytes(file);
    if (!bytes && existsSync(file))
      return `${name} cannot be read, or is larger than ${MAX_FILE_BYTES / MEGABYTE} MB.`;
    if (bytes && !Buffer.from(bytes.toString()).equals(bytes))
      return `${name} is not UTF-8. Save it as UTF-8.`;
    return this.whyOffLimits(file);
  }
}

/** Those of any source that can read a file. */
export function readersAmong(workspaces: Workspace[], file: string, dataDir: string): Workspace[] {
  return [...groupBy(workspaces, ({ source }) => realPathOf(source.folder ?? '') ?? '')].flatMap(
    ([folder, own]) => affectedWorkspaces(own, [path.relative(folder, file)], dataDir),
  );
}

/** What a workspace that cannot be planned here may read is not edited. */
export function whyOutOfReach(
  file: string,
  { fleet, outOfReach = [], dataDir }: { fleet: Workspace[]; outOfReach?: Workspace[]; dataDir: string },
): string | null {
  const isBeside = ({ source, path: folder }: Workspace): boolean =>
    realPathOf(path.join(source.folder ?? '', folder)) === path.dirname(file);
  const isStrayVarFile = outOfReach.length > 0 && /\.tfvars(\.json)?$/.test(file) && !fleet.some(isBeside);
  const readers = isStrayVarFile ? outOfReach : readersAmong(outOfReach, file, dataDir);
  if (readers.length === 0) return null;
  return `${listed(readers.map(({ name }) => name))} may read that file, and this worker has no credentials to plan with there. Run "driftline fix" where all of them can be planned.`;
}
