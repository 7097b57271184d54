import type { Topic } from '#contracts/live';
import type { Db } from './database.ts';

export const LIVE_CHANNEL = 'driftline_live';

/** Tells open dashboards what to read again. Inside a transaction it is sent on commit. */
export async function announce(db: Db, ...topics: Topic[]): Promise<void> {
  await db.$executeRaw`SELECT pg_notify(${LIVE_CHANNEL}, topic) FROM unnest(${topics}::text[]) AS topic`;
}
