import { deleteExpired } from '#store/retention';
import type { JobContext } from './context.ts';

export async function applyRetention({ db, config }: JobContext): Promise<void> {
  await deleteExpired(db, config.retention, new Date());
}
