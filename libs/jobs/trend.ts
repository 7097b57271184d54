import { saveTrendPoint } from '#store/trend';
import type { JobContext } from './context.ts';

export async function recordTrend({ db }: JobContext): Promise<void> {
  await saveTrendPoint(db, new Date());
}
