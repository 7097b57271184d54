import type { Period, ReportFacts } from '../facts.ts';
import type { Db } from '#db/database';
import { inventoryFacts } from '#features/inventory/report.queries';
import { watchedSince, workspaceStandings } from './coverage.queries.ts';
import { driftFacts } from './drift.queries.ts';
import { anomalies, locks, shifts } from './episodes.queries.ts';
import { providerFacts } from './providers.queries.ts';

export async function reportFacts(db: Db, period: Period): Promise<ReportFacts> {
  return {
    watchedSince: await watchedSince(db, period),
    workspaces: await workspaceStandings(db, period),
    previousWorkspaces: await workspaceStandings(db, { ...period, to: period.week.from }),
    ...(await driftFacts(db, period)),
    ...(await providerFacts(db, period)),
    shifts: await shifts(db, period),
    inventory: await inventoryFacts(db, period),
    locks: await locks(db, period),
    anomalies: await anomalies(db, period),
  };
}
