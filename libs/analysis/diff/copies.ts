import type { Path } from '#formats/json';
import { spelled } from '../providers/spellings.ts';

/** Attributes in which providers repeat another, merged with their own defaults. */
const ORIGINALS = new Map(spelled('copies').flatMap((copies) => Object.entries(copies)));

/** For a path inside such a copy, the same path in its original; any other path as it is. */
export function originalOf(path: Path): Path {
  const original = ORIGINALS.get(String(path[0]));
  return original ? [original, ...path.slice(1)] : path;
}

export function copiesOf(attribute: string): string[] {
  return [...ORIGINALS].filter(([, original]) => original === attribute).map(([copy]) => copy);
}

export function isLabel(path: Path): boolean {
  return [...ORIGINALS.values()].includes(String(originalOf(path)[0]));
}
