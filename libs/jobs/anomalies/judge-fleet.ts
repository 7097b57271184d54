import { durationMs } from '#config/duration';
import type { AnomalyKind } from '#contracts/anomaly';
import { overduePin } from '#fleet/anomalies/pins';
import { sameDrift } from '#fleet/anomalies/same-drift';
import { failingScans, overdueScans, type ScanRecord, type Scheduler } from '#fleet/anomalies/scans';
import { sharedObjects, sharedStates } from '#fleet/anomalies/sharing';
import type { Sighting } from '#fleet/anomalies/sighting';
import { expireAnomalies, openAnomalies, saveAnomalies } from '#store/anomalies';
import { alikeDrift, scanRecords } from '#store/anomaly-facts';
import type { Db } from '#store/database';
import { activePins } from '#store/pins';
import { workspacesInScope } from '#store/scope';
import { findSharedObjects, findSharedStates } from '#store/seen-states';
import { liveWorkers } from '#store/workers';
import type { JobContext } from '../context.ts';

const JUDGED: AnomalyKind[] = [
  'same-drift',
  'shared-state',
  'shared-object',
  'scan-overdue',
  'scan-failing',
  'pin-overdue',
];

/** Null where no daemon runs. `driftline scan` registers as a worker too, but offers no slots. */
async function runningScheduler(db: Db, lateBy: Date): Promise<Scheduler | null> {
  const oldest = (await liveWorkers(db)).find(({ slots }) => slots > 0);
  if (!oldest) return null;
  const { CronExpressionParser } = await import('cron-parser');
  const cutoffs = new Map<string, Date>();
  const lastDue = ({ schedule, timezone }: ScanRecord): Date => {
    const interval = durationMs(schedule);
    if (interval !== null) return new Date(+lateBy - interval);
    return CronExpressionParser.parse(schedule, { currentDate: lateBy, tz: timezone }).prev().toDate();
  };
  const cutoff = (workspace: ScanRecord): Date => {
    const key = `${workspace.schedule} ${workspace.timezone}`;
    const time = cutoffs.get(key) ?? lastDue(workspace);
    cutoffs.set(key, time);
    return time;
  };
  return { since: oldest.startedAt, cutoff };
}

async function overduePins(db: Db, now: Date): Promise<Sighting[]> {
  const sightings: Sighting[] = [];
  for (const pin of (await activePins(db)).filter(({ reviewAt }) => new Date(reviewAt) <= now)) {
    sightings.push(
      overduePin(
        pin,
        (await workspacesInScope(db, pin)).map(({ id }) => id),
      ),
    );
  }
  return sightings;
}

/** The anomalies that no single scan can see. */
export async function judgeFleet(db: Db, context: JobContext, now: Date): Promise<void> {
  const settings = context.config.anomalies;
  await expireAnomalies(db, now, settings.keepEventsFor);
  const open = await openAnomalies(db, JUDGED);
  const workspaces = await scanRecords(db);
  const scheduler = await runningScheduler(db, new Date(+now - settings.overdueAfter));
  const drift = await alikeDrift(db, new Date(+now - settings.keepEventsFor), settings.sameDrift);
  const seen = [
    ...sameDrift(drift, settings.sameDrift),
    ...sharedStates(await findSharedStates(db)),
    ...sharedObjects(await findSharedObjects(db)),
    ...overdueScans(workspaces, scheduler, open),
    ...failingScans(workspaces, settings.failures),
    ...(await overduePins(db, now)),
  ];
  await saveAnomalies(db, { open, seen, judged: JUDGED, now });
}
