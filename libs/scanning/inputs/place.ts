import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { boundaryOf, isInside } from '#config/module-folder';
import type { Workspace } from '#config/workspace';
import { ScanFailure } from '#engine/failure';
import { realPathOf } from './file-set.ts';

/** Where a workspace's code is, by real paths. */
export interface Place {
  root: string;
  /** The checkout, the work tree around a local source, or else the source's folder. */
  boundary: string;
  /** Whether even a plain relative path must stay inside the boundary. */
  confined: boolean;
}

export function placeOf({ source, path: folder }: Workspace): Place {
  const top = realPathOf(source.folder ?? '');
  const root = top && realPathOf(path.join(top, folder));
  if (!top || !root) {
    throw new ScanFailure(
      'source-unavailable',
      `The folder ${folder} is gone. Restore it, or fix the source.`,
    );
  }
  const confined = source.kind === 'git';
  return { root, confined, boundary: confined ? top : boundaryOf(top) };
}

/** A local folder may use modules beside it, but `..` never takes in a whole home or disk. */
export function mayReach({ boundary, confined }: Place, target: string): boolean {
  if (isInside(boundary, target)) return true;
  return !confined && ![homedir(), tmpdir()].some((large) => isInside(target, large));
}
