import path from 'node:path';
import { isInside } from '#config/module-folder';
import { ScanFailure } from '#engine/failure';
import { statsOf } from '#engine/sandbox/private-disk';
import { listed } from '#util/wording';
import { realPathOf, type FileSet } from '../inputs/file-set.ts';
import type { AccessRules } from './access.ts';

export interface CopiedCode {
  files: FileSet;
  boundary: string;
  /** Paths from the top of the disk that it mentions. */
  named: string[];
  /** It runs a program, or can otherwise reach files that no path in it names. */
  unbounded?: boolean;
  /** Git repositories on this machine that it takes modules from. */
  repositories: string[];
  /** The paths that its downloaded modules mention. */
  namedByModules?(): string[];
}

/** A program asked for files that exist, and that its copy lacks. */
export class PathDenied extends ScanFailure {
  /** Those that it may have, being in the source or plainly named. Another try with them copied can succeed. */
  readonly grantable: string[];

  constructor(paths: string[], rules: AccessRules, code?: CopiedCode) {
    super('unsafe-path', describeLack(paths, code) ?? describe(paths.slice(0, 5), rules));
    const named = [...(code?.named ?? []), ...(code?.namedByModules?.() ?? [])].flatMap(
      (written) => realPathOf(written) ?? [],
    );
    this.grantable = paths.flatMap((denied) => {
      const real = realPathOf(denied) ?? denied;
      if (code?.files.dropped.has(denied)) return [];
      if (code && isInside(code.boundary, real)) return denied;
      if (rules.isAllowed(real)) return denied;
      return named.filter((one) => (isInside(real, one) || isInside(one, real)) && rules.mayName(one));
    });
  }
}

/** What no setting would bring into the copy. */
function describeLack(paths: string[], code?: CopiedCode): string | null {
  const pointer = paths.find((denied) => code?.files.pointers.has(denied));
  if (pointer)
    return `The code reads ${path.basename(pointer)}, which is in Git LFS, and the source has only its pointer. Install git-lfs for all users of the worker, or run git lfs pull in a local source.`;
  const history = paths.find((denied) => path.basename(denied) === '.git' && !statsOf(denied));
  return history
    ? "A program asked for the repository's history, which a git source does not keep. Scan a clone as a path source."
    : null;
}

function describe(paths: string[], rules: AccessRules): string {
  const reals = paths.map((denied) => realPathOf(denied) ?? denied);
  const names = paths.map((denied, index) => {
    if (reals[index] !== denied) return `${denied}, a link to ${reals[index]}`;
    return statsOf(denied)?.isDirectory() ? `something in ${denied}` : denied;
  });
  const owner = reals.some((real) => rules.isHidden(real))
    ? "That is Driftline's own or another account's."
    : 'That is outside what a scan may use.';
  return `The code asked for ${listed(names)}. ${owner} To allow it, add the path to ${rules.setting('read')}.`;
}
