import { statusOf } from '#analysis/analyse';
import type { Result } from '#contracts/result';
import { findingKey, type Finding } from '#contracts/finding';
import { rankFindings } from '#analysis/risk/ranking';
import { recordFindings } from '#features/findings/record.job';
import { judgeReading } from '#features/objects/judge.job';
import { markDependents } from '#features/objects/ledger.store';
import { unique } from '#util/collections';
import { FAILURES_BEFORE_ALERT, unknownAlert, type FailingWorkspace } from '#features/alerts/scan-alerts';
import { FAILURES_BY_DRIFT, type PreviousScan, type ScanOutcome, type Snapshot } from '#scanning/outcome';
import { failingAlike } from '#features/alerts/facts.queries';
import type { Db } from '#db/database';
import { openFindings, recountWorkspace } from '#features/findings/store';
import type { Trigger } from '#contracts/scan';
import { announce } from '#db/live';
import { queueAlerts } from '#features/alerts/outbox.store';
import { addDeclarations, saveIndex } from '#features/objects/store';
import { activeRules } from '#features/rules/store';
import { distrustLastPlan, lockScanStreak, saveScan, type ScanStreak } from './store.ts';
import { recordEvents, type NewWorkspaceEvent } from '#features/workspaces/timeline.store';
import { afterScan } from './after-scan.job.ts';
import type { JobContext } from '#features/scheduling/context.job';
import { cacheId } from '#features/scheduling/worker-identity.job';

export interface ScanToRecord {
  lease: { workspaceId: string; trigger: Trigger };
  previous: PreviousScan | null;
  outcome: ScanOutcome;
  /** A failure that will be tried again is stored, but does not count towards an alert. */
  willRetry: boolean;
}

function timelineEvents(workspaceId: string, at: Date, before: Snapshot, now: Snapshot): NewWorkspaceEvent[] {
  const events: NewWorkspaceEvent[] = [];
  if (now.commit && now.commit !== before.commit) {
    events.push({ workspaceId, at, kind: 'commit', summary: `Now at commit ${now.commit.slice(0, 12)}` });
  }
  if (now.state.serial !== before.state.serial || now.state.lineage !== before.state.lineage) {
    const by = now.state.writtenBy ? ` by ${now.state.writtenBy}` : '';
    const summary = `State written${by}: serial ${before.state.serial} to ${now.state.serial}`;
    events.push({ workspaceId, at: new Date(now.state.writtenAt ?? at), kind: 'state-write', summary });
  }
  return events;
}

/** Puts a valid scan's objects in the index, and makes its findings the open ones once the fleet has had its say. */
async function recordReading(
  db: Db,
  { config }: JobContext,
  workspace: ScanStreak,
  { result, snapshot, startedAt: at, partial }: ScanOutcome & { snapshot: Snapshot },
): Promise<Finding[]> {
  const { objects, state, seen } = snapshot;
  if (objects) await markDependents(db, await saveIndex(db, workspace.id, { objects, state, readAt: at }));
  // Most of a partial scan's entries are as the last whole scan read them.
  const readAt = (partial && workspace.lastValidScanAt) || at;
  const reading = { ...workspace, own: result.findings, entries: seen?.entries ?? [], readAt };
  const accounts = objects && unique(objects.flatMap(({ account }) => account ?? [])).toSorted();
  const { findings: judged } = await judgeReading(db, reading, (ledger) => ({
    ...ledger,
    accounts: accounts ?? ledger.accounts,
  }));
  const open = await openFindings(db, workspace.id);
  const rules = await activeRules(db, config.ignore, at);
  return rankFindings(await recordFindings(db, workspace, { open, judged, rules, at }));
}

/** Opens what a failed scan still saw. It closes nothing, and changes nothing that is open. */
async function recordDriftOfFailedScan(
  db: Db,
  { config }: JobContext,
  workspace: ScanStreak,
  { result, startedAt: at }: ScanOutcome,
): Promise<void> {
  const open = await openFindings(db, workspace.id);
  const known = new Set(open.map(({ finding }) => findingKey(finding)));
  const added = result.findings.filter((finding) => !known.has(findingKey(finding)));
  if (added.length === 0) return;
  const judged = [...open, ...added.map((finding) => ({ finding }))];
  await recordFindings(db, workspace, { open, judged, rules: await activeRules(db, config.ignore, at), at });
  await recountWorkspace(db, workspace.id);
  await distrustLastPlan(db, workspace.id);
}

/** `workspace` is as it stood before the scan, and `streak` its run of failed scans now. */
async function alertOnFailures(
  db: Db,
  workspace: FailingWorkspace,
  streak: number,
  reason: string | null,
): Promise<void> {
  if (streak === 0 && workspace.failureStreak > 0) await queueAlerts(db, [unknownAlert(workspace, null)]);
  if (streak !== FAILURES_BEFORE_ALERT || streak === workspace.failureStreak) return;
  // The first to fail twice speaks for those that failed once in the same way, so that one message has them all.
  const alike = await failingAlike(db, workspace, reason);
  const isFirst = alike.every(({ failureStreak }) => failureStreak < FAILURES_BEFORE_ALERT);
  await queueAlerts(
    db,
    [workspace, ...(isFirst ? alike : [])].map((one) => unknownAlert(one, reason)),
  );
}

/** Everything that follows from one scan, for one transaction. Returns the result after rules. */
export async function recordScan(db: Db, context: JobContext, scan: ScanToRecord): Promise<Result> {
  const { lease, previous, outcome } = scan;
  const { snapshot, startedAt } = outcome;
  const { workspaceId } = lease;
  const streak = await lockScanStreak(db, workspaceId);

  let { result } = outcome;
  if (snapshot) {
    const findings = await recordReading(db, context, streak, { ...outcome, snapshot });
    result = { ...result, findings, status: statusOf(findings) };
    if (previous) await recordEvents(db, timelineEvents(workspaceId, startedAt, previous.snapshot, snapshot));
  } else if (FAILURES_BY_DRIFT.includes(result.reason ?? '')) {
    await recordDriftOfFailedScan(db, context, streak, outcome);
  }

  const { declared, state } = outcome;
  if (declared && state)
    await markDependents(
      db,
      await addDeclarations(db, workspaceId, { objects: declared, state, readAt: startedAt }),
    );

  const failureStreak = snapshot ? 0 : streak.failureStreak + Number(!scan.willRetry);
  const cache = cacheId(context.dataDir);
  await saveScan(db, {
    workspaceId,
    trigger: lease.trigger,
    outcome,
    result,
    previous,
    failureStreak,
    cache,
  });
  await alertOnFailures(db, streak, failureStreak, result.reason);
  const workspace = context.workspaces.get(workspaceId);
  if (workspace) await afterScan(db, context, { workspace, previous, outcome: { ...outcome, result } });
  await announce(db, 'workspaces', 'scans');
  return result;
}
