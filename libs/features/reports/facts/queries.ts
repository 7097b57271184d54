import { periodBefore, type Period, type ReportFacts } from '../facts.ts';
import { storedReport } from '../store.ts';
import { countedFlow } from './counted.queries.ts';
import type { Db } from '#db/database';
import { inventoryFacts } from '#features/inventory/report.queries';
import { watchedSince, workspaceStandings } from './coverage.queries.ts';
import * as drift from './drift.queries.ts';
import { anomalies, locks, shifts } from './episodes.queries.ts';
import * as providers from './providers.queries.ts';

async function previous(db: Db, period: Period): Promise<ReportFacts['previous']> {
  const sent = await storedReport(db, period.week.name, period.team);
  return sent ?? { workspaces: await workspaceStandings(db, period), flow: await countedFlow(db, period) };
}

export async function reportFacts(db: Db, period: Period): Promise<ReportFacts> {
  return {
    watchedSince: await watchedSince(db, period),
    workspaces: await workspaceStandings(db, period),
    previous: await previous(db, periodBefore(period)),
    tallies: await drift.tallies(db, period),
    resolutions: await drift.resolutions(db, period),
    oldest: await drift.oldest(db, period),
    repeatOffenders: await drift.repeatOffenders(db, period),
    dueByOwner: await drift.dueByOwner(db, period),
    worstWorkspaces: await drift.worstWorkspaces(db, period),
    versions: await providers.versions(db, period),
    pins: await providers.pins(db, period),
    overdueHolds: await providers.overdueHolds(db, period),
    harmfulCanaries: await providers.harmfulCanaries(db, period),
    shifts: await shifts(db, period),
    inventory: await inventoryFacts(db, period),
    locks: await locks(db, period),
    anomalies: await anomalies(db, period),
  };
}
