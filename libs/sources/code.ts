import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Code, ModuleCode } from '#formats/hcl/code';
import { LOCK_FILE, parseLockFile, type LockedProvider } from '#formats/hcl/lock-file';
import { parsePieces } from '#formats/hcl/parse-syntax';
import type { Expression } from '#formats/hcl/syntax';
import { NotFoundError } from '#util/errors';
import { MEGABYTE, readText } from '#system/files';
import { readModuleFolder, type ModuleFolder, type ReadOptions } from '#config/module-folder';

const MAX_MODULES = 20_000;

const Manifest = z.object({
  Modules: z.array(z.object({ Key: z.string(), Dir: z.string(), Version: z.string().optional() })),
});
type Installed = z.infer<typeof Manifest>['Modules'][number];

export interface CodeOptions extends Omit<ReadOptions, 'onlyBlocks'> {
  /** TF_DATA_DIR, where init lists the modules it installed. By default, `.terraform`. */
  dataDir?: string;
}

export function isLocalSource(source: string): boolean {
  return /^\.\.?([/\\]|$)/.test(source);
}

/** The root module in `folder` with its local and installed modules. Broken files go to `problems`. */
export function readCode(folder: string, options: CodeOptions = {}): Code {
  if (!isFolder(folder)) throw new NotFoundError(`${folder} is not a folder.`);
  const installed = installedModules(path.resolve(folder, options.dataDir ?? '.terraform'));
  const folders = new Map<string, ModuleFolder>();
  const modules = new Map<string, ModuleCode>();
  const missingModules: string[] = [];

  function visit(key: string, relative: string, ancestors: string[]): ModuleCode {
    const read = folders.get(relative) ?? readModuleFolder(folder, relative, options);
    folders.set(relative, read);
    const module = { ...read.facts, key, folder: relative, version: installed.get(key)?.Version ?? null };
    modules.set(key, module);
    const trail = [...ancestors, relative];
    for (const { name, source } of module.calls) {
      const childKey = key === '' ? name : `${key}.${name}`;
      const child = isLocalSource(source)
        ? path.posix.join(relative, source.replaceAll('\\', '/'), '.')
        : installed.get(childKey)?.Dir;
      const present = child !== undefined && isFolder(path.resolve(folder, child));
      if (present && !trail.includes(child) && modules.size < MAX_MODULES) visit(childKey, child, trail);
      else missingModules.push(childKey);
    }
    return module;
  }

  const root = visit('', '.', []);
  const problems = [...folders.values()].flatMap((read) => read.problems);
  return { root, modules, missingModules, problems, parse };
}

function parse(source: string): Expression | undefined {
  return parsePieces('', `value = ${source}`)?.[0]?.body.arguments[0]?.value;
}

/** Null where the folder has no lock file. */
export function readLockFile(folder: string): LockedProvider[] | null {
  const file = path.join(folder, LOCK_FILE);
  return existsSync(file) ? parseLockFile(readText(file, MEGABYTE), file) : null;
}

function isFolder(target: string): boolean {
  return existsSync(target) && statSync(target).isDirectory();
}

function installedModules(dataDir: string): Map<string, Installed> {
  try {
    const manifest: unknown = JSON.parse(
      readText(path.join(dataDir, 'modules', 'modules.json'), 16 * MEGABYTE),
    );
    return new Map(Manifest.parse(manifest).Modules.map((module) => [module.Key, module]));
  } catch {
    // Without a readable list, remote modules are reported as missing.
    return new Map();
  }
}
