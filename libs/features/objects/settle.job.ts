import { statusOf } from '#analysis/analyse';
import { rankFindings } from '#analysis/risk/ranking';
import type { Result } from '#contracts/result';
import type { Finding } from '#contracts/finding';
import type { Db } from '#db/database';
import { announce } from '#db/live';
import { queueAlerts } from '#features/alerts/outbox.store';
import { driftAlerts } from '#features/alerts/scan-alerts';
import { endWaiting, waitingFindings } from '#features/findings/held-alerts.store';
import { afterRules, ownFindings } from '#features/findings/lifecycle';
import { recordFindings } from '#features/findings/record.job';
import { openFindings, recountWorkspace } from '#features/findings/store';
import { activeRules } from '#features/rules/store';
import { lockScanStreak, readSnapshot } from '#features/scans/store';
import type { JobContext } from '#features/scheduling/context.job';
import { requestScans } from '#features/scheduling/requests.store';
import { unique } from '#util/collections';
import { MINUTE } from '#util/time';
import { judgeReading } from './judge.job.ts';
import { doubtOf, gapsFor, type Ledger } from './judgement.ts';
import { markDependentsOfMoved, unsettledWorkspaces, workspacesWithEntries } from './ledger.store.ts';
import type { Gap } from './matching.ts';
import { indexGaps } from './queries.ts';

/** The longest that an alert waits for a workspace that was never read, and for one whose state was just written. */
const FIRST_READ_MS = 6 * 60 * MINUTE;
const NEXT_READ_MS = 5 * MINUTE;

type Context = Pick<JobContext, 'db' | 'config'>;

function askToRead(db: Db, ids: string[]): Promise<unknown> {
  return requestScans(db, ids, { trigger: 'schedule', full: false });
}

/** Judges a workspace's last reading again, in a transaction. `edit` changes its ledger first. */
export async function rejudge(
  transaction: Db,
  { config }: Pick<JobContext, 'config'>,
  id: string,
  edit?: (ledger: Ledger) => Ledger,
): Promise<void> {
  const at = new Date();
  const workspace = await lockScanStreak(transaction, id);
  const open = await openFindings(transaction, id);
  const entries = (await readSnapshot(transaction, id))?.seen?.entries ?? [];
  const reading = { ...workspace, own: ownFindings(open), entries, readAt: workspace.lastValidScanAt ?? at };
  const { findings: judged, needsRead } = await judgeReading(transaction, reading, edit);
  const rules = await activeRules(transaction, config.ignore, at);
  // Nothing says when what opens now came about.
  await recordFindings(transaction, { ...workspace, lastValidScanAt: null }, { open, judged, rules, at });
  await recountWorkspace(transaction, id);
  if (needsRead) await askToRead(transaction, [id]);
  await announce(transaction, 'workspaces');
}

/** Replaces a workspace's `undeclared` findings about what no plan shows. They stay until the next call. */
export function setAttachedFindings(
  transaction: Db,
  context: Pick<JobContext, 'config'>,
  id: string,
  attached: Finding[],
): Promise<void> {
  return rejudge(transaction, context, id, (ledger) => ({ ...ledger, attached }));
}

/** Sends the alerts that have waited long enough. `gapsOf` gives the workspaces that one still waits for. */
async function releaseAlerts(
  { db, config }: Context,
  gapsOf: (id: string) => Gap[],
  now: Date,
): Promise<void> {
  const late = await waitingFindings(
    db,
    'apply',
    new Date(now.getTime() - config.findings.alertUnappliedAfter),
  );
  const awaited = new Set<Gap>();
  const decided = (await waitingFindings(db, 'fleet')).filter(({ workspaceId, waitingSince }) => {
    const waited = now.getTime() - waitingSince.getTime();
    const unread = gapsOf(workspaceId).filter(
      ({ kind, everRead }) => kind === 'unread' && waited < (everRead ? NEXT_READ_MS : FIRST_READ_MS),
    );
    for (const gap of unread) awaited.add(gap);
    return unread.length === 0;
  });
  const written = [...awaited].filter(({ everRead }) => everRead);
  if (written.length > 0)
    await askToRead(
      db,
      written.map(({ workspaceId }) => workspaceId),
    );
  if (late.length + decided.length === 0) return;
  await db.$transaction(async (transaction) => {
    const ended = await endWaiting(
      transaction,
      [...late, ...decided].map(({ id }) => id),
    );
    const digest = unique(ended.map(({ workspace }) => workspace.id)).length > 1;
    const alerts = ended.flatMap((open) => driftAlerts(open.workspace, 'opened', [open]));
    await queueAlerts(
      transaction,
      alerts.map((alert) => ({ ...alert, ...(digest && { digest }) })),
    );
  });
}

/** Brings findings up to date with the index, with no call to a cloud. */
export async function settleFindings(context: Context, now = new Date()): Promise<void> {
  const { db } = context;
  await db.$transaction(markDependentsOfMoved);
  // Read first: a gap that has closed has then marked all that it changes.
  const gaps = await indexGaps(db);
  const unsettled = new Map((await unsettledWorkspaces(db)).map((one) => [one.id, one]));
  const gapsOf = (id: string): Gap[] => gapsFor(id, unsettled.get(id)?.accounts ?? [], gaps);
  const stale = [...unsettled.values()].filter(
    ({ id, dirty, doubt }) => dirty || doubt !== doubtOf(gapsOf(id)),
  );
  for (const { id } of stale) await db.$transaction((transaction) => rejudge(transaction, context, id));
  await releaseAlerts(context, gapsOf, now);
}

/** The results of the context's workspaces, in their order, as they stand now that all of them are read. */
export async function settledResults(context: JobContext, results: Result[]): Promise<Result[]> {
  const ids = [...context.workspaces.keys()];
  await settleFindings(context);
  const dependent = await workspacesWithEntries(context.db, ids);
  const settled: Result[] = [];
  for (const [index, result] of results.entries()) {
    const id = ids[index] ?? '';
    const dependsOnFleet = result.status !== 'unknown' && dependent.has(id);
    const findings = dependsOnFleet
      ? rankFindings((await openFindings(context.db, id)).map(afterRules))
      : null;
    settled.push(findings ? { ...result, findings, status: statusOf(findings) } : result);
  }
  return settled;
}
