import { hash } from 'node:crypto';
import { z } from 'zod';
import { Finding } from '#contracts/finding';
import type { Json } from '#formats/json';
import { isZero, meaningOf } from '../diff/compare.ts';

/** An entry or setting of a managed object that nothing in its own state declares. Another state may. */
export const Entry = z.object({
  address: z.string(),
  attribute: z.string(),
  /** A child that declares any of these accounts for it. None, for a setting that only the object's own code can give. */
  keys: z.array(z.string()),
  /** Where that child must be. Both are null if the parent's id alone says which object it is. */
  account: z.string().nullable(),
  region: z.string().nullable(),
  /** The fingerprint of its value; empty once it is gone. */
  mark: z.string(),
  /** What it was while it needed no action, so that going back to that ends its finding. Redacted. */
  usual: z.object({ mark: z.string(), value: z.unknown() }).optional(),
  /** The code has this attribute too, so only what is seen to arrive counts. */
  shared: z.boolean().optional(),
  /** The code lists the attribute's entries itself, so the next apply removes this one whoever declares it. */
  doomed: z.boolean().optional(),
  /** What to report unless the fleet declares it. Null for the cloud's own defaults. */
  finding: Finding.nullable(),
  /** Whether the fleet declared it when it was last judged. */
  declared: z.boolean().optional(),
});
export type Entry = z.infer<typeof Entry>;

/** What a scan saw of a workspace's objects, for the next scan to compare with. It holds no secret. */
export const Seen = z.object({
  salt: z.string(),
  /** By address, a `SeenObject` as JSON. A probe copies these, and never looks inside. */
  objects: z.record(z.string(), z.string()),
  entries: z.array(Entry),
  /** The state had all that the scan read, so a refresh-only apply had nothing to write. */
  stateWasCurrent: z.boolean().optional(),
});
export type Seen = z.infer<typeof Seen>;

/** Fingerprints go by the `key` of a `Leaf`. */
export interface SeenObject {
  type: string;
  identity: string;
  /** The attributes that the code set. */
  configured: string[];
  /** Marks of the blocks that it depends on. */
  uses: string[];
  /** Of each value that is not empty. */
  values: Record<string, string>;
  /** For values that drifted, of what they were before. */
  expected: Record<string, string>;
}

export function saltedDigest(salt: string, text: string, characters: number): string {
  return hash('sha256', `${salt}\n${text}`, 'base64url').slice(0, characters);
}

/**
 * Any value may be a secret, so this keeps only 18 bits of a salted digest. One wrong guess in 262,144 matches
 * it too, and as rarely it misses a change. `place` keeps equal values from having equal fingerprints.
 */
export function fingerprint(salt: string, place: string, value: Json): string {
  return isZero(value) ? '' : saltedDigest(salt, `${place}\n${meaningOf(value)}`, 3);
}

/** Tells an entry from the others of its object, by the short form of a key, which it has even if that is secret. */
export function entryKey({ attribute, keys }: Pick<Entry, 'attribute' | 'keys'>): string {
  return `${attribute} ${keys.at(-1)?.replace(/^\w+:/, '') ?? ''}`;
}
