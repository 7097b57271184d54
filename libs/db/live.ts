import type { Topic } from '#contracts/live';
import type { Db } from './database.ts';
import { standingConnection } from './standing-connection.ts';

export const LIVE_CHANNEL = 'driftline_live';

/** Tells open dashboards what to read again, and workers which jobs to run early. Inside a transaction it is sent on commit. */
export async function announce(db: Db, ...topics: Topic[]): Promise<void> {
  await db.$executeRaw`SELECT pg_notify(${LIVE_CHANNEL}, topic) FROM unnest(${topics}::text[]) AS topic`;
}

export function listen(url: string, onTopic: (topic: Topic) => void): Promise<AsyncDisposable> {
  return standingConnection(url, 'driftline-live', {
    listen: { [LIVE_CHANNEL]: (topic) => onTopic(topic as Topic) },
  });
}
