import { readFileSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { MEGABYTE } from '#system/files';
import { tryOr } from '#util/errors';
import { downloadedFiles, downloadedMentions } from '../inputs/downloaded.ts';
import { inHome } from '../inputs/inputs.ts';
import type { Mentions } from '../inputs/mentions.ts';
import type { ScanTarget } from '../prepare/target.ts';
import type { WorkingCopy } from '../prepare/working-copy.ts';

// timestamp, uuid and bcrypt are absent, because in a plan their results are always unknown.
const IMPURE = /^(?:core::)?plantimestamp$|^provider::[\w-]+::direxists$/;
const MAX_TEMPLATE_BYTES = MEGABYTE;

/** Names something that the engine reads by itself, which neither a digest nor a provider's answer covers. */
export function hiddenInput(target: ScanTarget, copy: WorkingCopy): string | null {
  const { code } = copy;
  if (code.problems.length > 0 || code.missingModules.length > 0) {
    return 'Driftline cannot parse all of the code, so it cannot tell what a plan depends on.';
  }
  const functions = [...code.modules.values()].flatMap((module) => module.functions);
  const impure = functions.find((name) => IMPURE.test(name));
  if (impure) return `The code calls ${impure}(), whose result can change while nothing else does.`;
  if (!functions.some((name) => /^(core::)?(file|template)/.test(name))) return null;

  const downloaded = downloadedFiles(copy.engine.cwd);
  const timed =
    functions.some((name) => name.includes('template')) &&
    [...target.inputs.files.files.keys(), ...downloaded].find(callsClock);
  if (timed) return `${path.basename(timed)} calls plantimestamp(), whose result changes with every plan.`;
  const used = new Set([...code.modules.values()].map(({ folder }) => path.resolve(copy.engine.cwd, folder)));
  const readers = downloadedMentions(copy.engine.cwd, used);
  if ([target.inputs, ...readers].some(({ testsComputedPath }) => testsComputedPath))
    return 'The code asks whether a file exists by a computed path, so only a plan can tell when one appears.';
  const outside = unwatchedPath(target, readers);
  return outside
    ? `The code may read ${outside}, which is outside its source. Move what it needs inside.`
    : null;
}

function callsClock(file: string): boolean {
  const small = (statOf(file)?.size ?? Infinity) <= MAX_TEMPLATE_BYTES;
  return small && /[$%]\{[^\n]*\bplantimestamp\(/.test(readFileSync(file, 'utf8'));
}

/** The inputs' digest covers a file outside the source only where the source's own code names and reads it. */
function unwatchedPath({ inputs, environment, rules }: ScanTarget, readers: Mentions[]): string | undefined {
  if (!inputs.readsComputedPath && !readers.some(({ readsComputedPath }) => readsComputedPath))
    return undefined;
  const theirs = readers
    .flatMap(({ absolute }) => absolute)
    .map((written) => inHome(written, environment.HOME));
  return [...inputs.absolute, ...theirs, ...rules.allowed.read].find((file) => {
    const stats = path.isAbsolute(file) && !/^\/+$/.test(file) ? statOf(file) : undefined;
    const watched = inputs.readsComputedPath && inputs.absolute.includes(file);
    return stats?.isDirectory() || (stats?.isFile() && !watched);
  });
}

function statOf(file: string): Stats | undefined {
  return tryOr(() => statSync(file), undefined);
}
