import { isZero } from '../diff/compare.ts';
import { IDENTIFIERS } from '../objects.ts';
import type { AttributeCause } from './cause.ts';
import { PATH_ATTRIBUTES } from '../providers/spellings.ts';

/** A provider that finds objects by name reads a re-created one as if it were the old one. */
export const lookAlike: AttributeCause = ({ attribute, path, before, after }) =>
  path.length === 1 &&
  IDENTIFIERS.includes(attribute) &&
  !PATH_ATTRIBUTES.includes(attribute) &&
  !isZero(before) &&
  !isZero(after)
    ? {
        cause: 'out-of-band-change',
        pattern: 'look-alike',
        summary: 'Was deleted and made again outside Terraform.',
        severity: 'high',
        evidence: [`It has another ${attribute}, which an object keeps for life.`],
        warnings: ['What the old object held, and what was granted to it, did not carry over.'],
      }
    : null;
