// The product's code, as one process of it sees a database. After `vi.resetModules()`, importing this file loads
// every module anew, so nothing that they kept in memory is left.
import type { Workspace } from '#config/workspace';
import { openStore } from '#db/open';
import { publishReports } from '#features/reports/jobs';
import { applyRules } from '#features/rules/apply.job';
import { applyRetention } from '#features/system/retention.job';
import { retireMissing, saveWorkspaces } from '#features/workspaces/store';
import { recordedFleet } from './recorded-fleet.ts';

export { listAnomalies } from '#features/anomalies/queries';
export { listFindings } from '#features/findings/queries';
export { triageFindings } from '#features/findings/triage.store';
export { listEpisodes, listLocks } from '#features/locks/queries';
export { readOverview } from '#features/overview/queries';
export { listCanaries } from '#features/providers/canaries/queries';
export { listShifts } from '#features/providers/shifts/queries';
export { readReport } from '#features/reports/jobs';
export { createRule, removeRule } from '#features/rules/edit.job';
export { listRules } from '#features/rules/store';
export { evaluate } from '#features/system/evaluate.job';
export { readSamples } from '#features/system/metrics.queries';
export { listWorkspaces } from '#features/workspaces/queries';
export { linkedCounts } from './linked-counts.ts';

/** Starts as a worker does: on new connections, it discovers the fleet and runs its periodic jobs. */
export async function start(url: string, found: Workspace[]) {
  const store = await openStore('', url);
  const fleet = await recordedFleet({}, store);
  const { db, context } = fleet;
  async function discover(workspaces: Workspace[]) {
    context.workspaces.clear();
    for (const workspace of structuredClone(workspaces)) context.workspaces.set(workspace.id, workspace);
    await saveWorkspaces(db, [...context.workspaces.values()]);
    await retireMissing(db, {
      accounts: null,
      foundIds: new Set(context.workspaces.keys()),
      sourceIds: new Set(['/infra']),
      unreadSourceIds: new Set(),
    });
  }
  await discover(found);
  for (const job of [applyRules, applyRetention, publishReports]) await job(context);
  return { ...fleet, discover, stop: () => store[Symbol.asyncDispose]() };
}
