import { PrismaPg } from '@prisma/adapter-pg';
import type { Pool } from 'pg';
import { Prisma, PrismaClient } from './generated/client.ts';

export type Database = PrismaClient;
/** What store functions take: the database, or a transaction on it. */
export type Db = Prisma.TransactionClient;

export function connect(pool: Pool): Database {
  return new PrismaClient({
    adapter: new PrismaPg(pool),
    transactionOptions: { maxWait: 60_000, timeout: 120_000 },
  });
}

/** Our own JSON-safe data, typed for a `Json` column. */
export function toJson(value: object): Prisma.InputJsonValue {
  return value as Prisma.InputJsonValue;
}

/** A `Json` column that only `toJson` writes, typed as what was written. */
export function fromJson<Value>(value: unknown): Value {
  return value as Value;
}

/** Holds a named lock across all processes until the transaction ends. */
export async function lockUntilCommit(transaction: Db, name: string): Promise<void> {
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${name}, 0))`;
}

/** Postgres holds neither a NUL nor half of a surrogate pair, and a cloud's tags may have both. */
export function storable<Value>(value: Value): Value {
  const mend = (text: string): string => text.replaceAll('\0', '\uFFFD').toWellFormed();
  const json = JSON.stringify(value, (_, item: unknown) => {
    if (typeof item === 'string') return mend(item);
    if (typeof item !== 'object' || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).map(([key, inner]) => [mend(key), inner]));
  });
  return JSON.parse(json) as Value;
}
