import { z } from 'zod';
import type { HeldLock } from '#contracts/lock';
import { sha256 } from '#util/digest';
import { tryOr } from '#util/errors';

const MAX_FIELD_LENGTH = 300;

/** Anyone who can take a lock chooses these words, and they reach terminals and Postgres. */
export function lockText(text: string): string {
  return text
    .slice(0, MAX_FIELD_LENGTH)
    .replaceAll(/[\p{Cc}\p{Cf}\p{Cs}]/gu, ' ')
    .trim();
}

const Field = z
  .string()
  .transform((text) => lockText(text) || null)
  .catch(null);

// Go writes an unset time as the year 1.
const Time = z.iso
  .datetime({ offset: true })
  .transform((text) => new Date(text))
  .refine((time) => time.getUTCFullYear() >= 2000 && time.getUTCFullYear() < 9999)
  .transform((time) => time.toISOString());

const LockRecord = z.object({
  ID: Field,
  Who: Field,
  Operation: Field,
  Version: Field,
  Created: Time.nullable().catch(null),
});

/**
 * The JSON that an engine leaves with a lock. A damaged record still blocks every apply, so it is a held
 * lock too, with an id made from its text. `Info` and `Path` are left out: they can hold credentials.
 */
export function parseLockRecord(text: string): HeldLock {
  const record = tryOr(() => LockRecord.parse(JSON.parse(text.trim())), null);
  return {
    id: record?.ID ?? `unreadable-${sha256(text).slice(0, 12)}`,
    who: record?.Who ?? null,
    operation: record?.Operation ?? null,
    createdAt: record?.Created ?? null,
    engineVersion: record?.Version ?? null,
    holderAlive: null,
    releasable: true,
    facts: record?.ID ? [] : ['The lock has no readable record of its holder.'],
  };
}
