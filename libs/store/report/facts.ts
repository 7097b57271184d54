import type { Period, ReportFacts } from '#fleet/report/facts';
import type { Database } from '../database.ts';
import { watchedSince, workspaceStandings } from './coverage.ts';
import { driftFacts } from './drift.ts';
import { anomalies, locks, shifts } from './episodes.ts';
import { providerFacts } from './providers.ts';

/** From one snapshot, so that the figures agree while scans go on. */
export function reportFacts(database: Database, period: Period): Promise<ReportFacts> {
  return database.$transaction(
    async (db) => ({
      watchedSince: await watchedSince(db, period),
      workspaces: await workspaceStandings(db, period),
      previousWorkspaces: await workspaceStandings(db, { ...period, to: period.week.from }),
      ...(await driftFacts(db, period)),
      ...(await providerFacts(db, period)),
      shifts: await shifts(db, period),
      locks: await locks(db, period),
      anomalies: await anomalies(db, period),
    }),
    { isolationLevel: 'RepeatableRead' },
  );
}
