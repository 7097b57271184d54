import { UserError } from '#util/errors';
import { blocksOf, stringOf } from './body.ts';
import { parseHcl } from './hcl.ts';

export const LOCK_FILE = '.terraform.lock.hcl';

export interface LockedProvider {
  /** Such as registry.terraform.io/hashicorp/aws. */
  source: string;
  version: string;
  constraints: string | null;
  hashes: string[];
  line: number;
  endLine: number;
}

export function parseLockFile(text: string, file: string = LOCK_FILE): LockedProvider[] {
  return blocksOf(parseHcl(text, file), 'provider').map((block) => {
    const [source] = block.labels;
    const version = stringOf(block, 'version');
    if (source === undefined || version === null) {
      throw new UserError(
        `${file}:${block.line}: this provider lacks its address or version. Run init to fix it.`,
      );
    }
    const hashes = block.attributes.get('hashes')?.value;
    return {
      source,
      version,
      constraints: stringOf(block, 'constraints'),
      hashes: Array.isArray(hashes) ? hashes.filter((hash) => typeof hash === 'string') : [],
      line: block.line,
      endLine: block.endLine,
    };
  });
}
