import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import type { ModuleFacts } from '#formats/hcl/code';
import { parseHcl } from '#formats/hcl/hcl';
import type { HclFile } from '#formats/hcl/body';
import { moduleFacts, type ParsedFile } from '#formats/hcl/module-facts';
import { decodeLeniently } from '#formats/text';
import { sha256 } from '#util/digest';
import { messageOf, UserError } from '#util/errors';
import { MEGABYTE, readBytes } from '#system/files';

const MAX_FILE_BYTES = 16 * MEGABYTE;
const CODE_FILE = /^[^.#].*\.(tf|tofu)(\.json)?$/;
const RESOLVED = /^(\/(?!\.\.?(\/|$))[^/]+)+$/;

/** The daemon discovers again every few minutes, and nearly every file is as it was. */
const parsed = new LRUCache<string, HclFile>({ maxSize: 32 * MEGABYTE });

export interface ReadOptions {
  /** Symbolic links may not lead out of this real folder. */
  boundary?: string;
  /** Whether `.tofu` files count, as they do for OpenTofu alone. By default they do. */
  tofu?: boolean;
  onlyBlocks?: ReadonlySet<string>;
}

export interface ModuleFolder {
  facts: ModuleFacts;
  problems: string[];
  /** A file that could not be parsed looks as if it declares a backend. */
  brokenBackend: boolean;
  /** Its files hold comments and nothing else. */
  commentedOut: boolean;
}

export function isCodeFile(name: string): boolean {
  return CODE_FILE.test(name);
}

export function isTofuFile(name: string): boolean {
  return /\.tofu(\.json)?$/.test(name);
}

export function isInside(folder: string, target: string): boolean {
  // A scan asks thousands of times, and nearly always about paths that need no resolving.
  if (RESOLVED.test(folder) && RESOLVED.test(target))
    return target.startsWith(folder) && (target[folder.length] ?? '/') === '/';
  const relative = path.relative(folder, target);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Refuses a file that is, or links to something, outside `boundary`. */
export function checkInside(boundary: string, base: string, file: string): void {
  const full = path.resolve(base, file);
  if (existsSync(full) && !isInside(boundary, realpathSync.native(full))) {
    throw new UserError(`${file} leads outside the source. Keep the file, or its link's target, inside.`);
  }
}

/** How far a local source's links and modules may reach: its git work tree, or else the folder itself. */
export function boundaryOf(folder: string): string {
  for (let above = folder; above !== path.dirname(above); above = path.dirname(above)) {
    if (existsSync(path.join(above, '.git'))) return above;
  }
  return folder;
}

export function readCodeText(base: string, file: string, boundary: string | undefined): string {
  if (boundary !== undefined) checkInside(boundary, base, file);
  return decodeLeniently(readBytes(path.resolve(base, file), MAX_FILE_BYTES));
}

/** Reads `file`, which is relative to `base` and is named so in errors. */
export function readHclFile(base: string, file: string, { boundary, onlyBlocks }: ReadOptions = {}): HclFile {
  return parseHcl(readCodeText(base, file, boundary), file, onlyBlocks);
}

/** The module in `folder`, which is relative to `base`. A broken file costs only its own facts. */
export function readModuleFolder(base: string, folder: string, options: ReadOptions): ModuleFolder {
  const files: ParsedFile[] = [];
  const problems: string[] = [];
  let brokenBackend = false;
  const texts: string[] = [];
  let names: string[] = [];
  try {
    names = readdirSync(path.resolve(base, folder));
  } catch (error) {
    problems.push(`The folder ${folder} cannot be read (${messageOf(error)}).`);
  }
  for (const name of codeFiles(names, options.tofu ?? true)) {
    const file = path.posix.join(folder, name);
    let text = '';
    try {
      text = readCodeText(base, file, options.boundary);
      texts.push(text);
      files.push({ file, ...parseOnce(text, file, options.onlyBlocks) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(error.message);
      brokenBackend ||= /\bbackend"?[ \t]*[":]|\bcloud[ \t]*\{/.test(text);
    }
  }
  const commentedOut =
    problems.length === 0 && texts.some((text) => text.trim()) && texts.every(isOnlyComments);
  return { facts: moduleFacts(files), problems, brokenBackend, commentedOut };
}

function isOnlyComments(text: string): boolean {
  // Sticky, so that it stops at the first code.
  return text.replaceAll(/\s+|(#|\/\/).*|\/\*[^]*?\*\//gy, '') === '';
}

export function parseOnce(text: string, file: string, onlyBlocks?: ReadOptions['onlyBlocks']): HclFile {
  const key = [sha256(text), path.extname(file), ...(onlyBlocks ?? [])].join();
  const known = parsed.get(key);
  if (known) return known;
  const result = parseHcl(text, file, onlyBlocks);
  // Blocks keep their file's whole text alive, and weigh several times as much themselves.
  const weight = result.blocks.length > 0 ? text.length * (onlyBlocks ? 2 : 8) : 0;
  parsed.set(key, result, { size: 400 + weight });
  return result;
}

/** OpenTofu reads `main.tofu` instead of `main.tf`. */
function codeFiles(names: string[], tofu: boolean): string[] {
  const code = names.filter(isCodeFile).toSorted();
  if (!tofu) return code.filter((name) => !isTofuFile(name));
  const shadowed = new Set(
    code.filter(isTofuFile).map((name) => name.replace(/\.tofu(?=(\.json)?$)/, '.tf')),
  );
  return code.filter((name) => !shadowed.has(name));
}
