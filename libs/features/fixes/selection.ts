import { z } from 'zod';
import { meaningOf } from '#analysis/diff/compare';
import { findingKey, type Finding } from '#contracts/finding';
import type { LeftOut } from '#contracts/fix';
import { blockAddress } from '#formats/address';
import type { Json } from '#formats/json';
import { sha256 } from '#util/digest';

/** What the operator said about one finding. */
export interface Choice {
  acceptExposure: boolean;
  ignore: boolean;
}

/** A choice made earlier, about the drift that had this digest. */
export const Chosen = z.object({
  key: z.string(),
  digest: z.string(),
  acceptExposure: z.boolean(),
  ignore: z.boolean(),
});
export type Chosen = z.infer<typeof Chosen>;

export interface Selection {
  chosen: Chosen[];
  /** Resources, and unmanaged objects as `TYPE:ID`. Naming an instance is the choice that an exposure takes. */
  addresses: string[];
  /** Resources to leave alone. */
  except?: string[];
  /** For all other drift; null leaves it alone. */
  rest: Choice | null;
  /** For `addresses`. */
  ignore: boolean;
}

export const NOTHING: Selection = { chosen: [], addresses: [], rest: null, ignore: false };

/** Unapplied code and what follows from another finding need no patch, unless one is asked for. */
export function callsForPatch({
  actionable,
  cause,
  root,
}: Pick<Finding, 'actionable' | 'root'> & { cause: string }): boolean {
  return actionable && root === null && cause !== 'config-change' && cause !== 'cascade';
}

/** Changes when the cloud's side of a finding does. */
export function driftDigest({ diff }: Finding): string {
  const values = diff.map(
    ({ origin, path, before, after }) => path + meaningOf((origin === 'drift' ? after : before) as Json),
  );
  return sha256([...new Set(values)].toSorted().join()).slice(0, 16);
}

export function choiceFor(
  { chosen, addresses, except = [], rest, ignore }: Selection,
  finding: Finding,
  isIgnored: boolean,
): Choice | null {
  if (
    !finding.actionable ||
    except.includes(finding.address) ||
    except.includes(blockAddress(finding.address))
  )
    return null;
  if (addresses.includes(finding.address)) return { acceptExposure: true, ignore };
  const earlier = chosen.find(({ key }) => key === findingKey(finding));
  // To accept one open port is not to accept the wider one that took its place.
  if (earlier)
    return {
      ignore: earlier.ignore,
      acceptExposure:
        (earlier.acceptExposure && earlier.digest === driftDigest(finding)) || rest?.acceptExposure === true,
    };
  if (addresses.includes(blockAddress(finding.address))) return { acceptExposure: false, ignore };
  return callsForPatch(finding) && !isIgnored ? rest : null;
}

export function asChosen(finding: Finding, { acceptExposure, ignore }: Choice): Chosen {
  return { key: findingKey(finding), digest: driftDigest(finding), acceptExposure, ignore };
}

/** `aws_s3_bucket:exports` names an object in no state. A resource's address has a dot before any colon. */
export function objectNamed(address: string): { type: string; id: string } | null {
  const [, type, id] = /^([a-z]\w*):(.+)$/.exec(address) ?? [];
  return type && id ? { type, id } : null;
}

/** A finding's key, or an object's `TYPE:ID`. */
export function keyOfTarget({ cause, address }: Pick<LeftOut, 'cause' | 'address'>): string {
  return cause ? findingKey({ cause, address }) : address;
}
