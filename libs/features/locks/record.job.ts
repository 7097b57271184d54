import type { Workspace } from '#config/workspace';
import { advance, type Observation, type Step } from './episodes.ts';
import { clearedAlert, endInWords, staleAlert, type StoredEpisode } from './news.ts';
import { holderInWords } from './words.ts';
import { lockUntilCommit, type Db } from '#db/database';
import { announce } from '#db/live';
import { endEpisode, readKnownLocks, saveEpisode, saveWatches, type Watch } from './store.ts';
import { queueAlerts } from '#features/alerts/outbox.store';
import { recordEvents } from '#features/workspaces/timeline.store';
import type { JobContext } from '#features/scheduling/context.job';
import { scanAfterApplies, type LockStep } from '#features/events/after-apply.job';
import { onStateChange } from '#features/anomalies/state-change.job';

export interface LockReading extends Observation {
  workspace: Workspace;
}

/** Stores what was seen, with its alerts, in one transaction. */
export async function recordReadings(context: JobContext, readings: LockReading[]): Promise<void> {
  const idsOf = (some: LockReading[]): string[] => some.map(({ workspace }) => workspace.id);
  await context.db.$transaction(async (db) => {
    // The daemon, a CLI command and a release may all see the same lock at once.
    await lockUntilCommit(db, 'lock-watch');
    const held = readings.filter(({ reading }) => reading.state === 'held');
    const knownOf = await readKnownLocks(db, idsOf(readings), idsOf(held));
    const watches: Watch[] = [];
    const steps: LockStep[] = [];
    let changed = false;
    for (const seen of readings) {
      const { workspace, at, reading, header } = seen;
      const known = knownOf(workspace.id);
      // A later reading is already stored. One from the future only means that the clock was set back.
      if (known.watch && at < known.watch.checkedAt && known.watch.checkedAt <= new Date()) continue;
      const step = advance(known, seen, context.config.locks.staleAfter);
      steps.push({ workspaceId: workspace.id, header, known, step });
      await recordEpisodes(db, seen, known.open, step);
      if (header && step.stateMark !== known.stateMark) {
        await onStateChange(db, context, {
          workspaceId: workspace.id,
          header,
          readAt: at,
          holder: step.writer,
        });
      }
      const message = 'message' in reading ? reading.message : null;
      watches.push({
        workspaceId: workspace.id,
        state: step.state,
        message,
        checkedAt: at,
        stateMark: step.stateMark,
      });
      changed ||= step.state !== known.watch?.state || step.episode !== null;
    }
    await saveWatches(db, watches);
    await scanAfterApplies(db, steps);
    if (changed) await announce(db, 'locks');
  });
}

async function recordEpisodes(
  db: Db,
  seen: LockReading,
  open: StoredEpisode | null,
  step: Step,
): Promise<void> {
  const { workspace, at } = seen;
  const note = (summary: string, time = at): Promise<void> =>
    recordEvents(db, [{ workspaceId: workspace.id, at: time, kind: 'lock', summary }]);

  if (open && step.ended) {
    await endEpisode(db, open.id, at);
    await note(endInWords(open, at));
    if (open.staleAt) await queueAlerts(db, [clearedAlert(workspace, open)]);
  }
  if (!step.episode) return;
  const continued = open && !step.ended ? open.id : null;
  const episode = await saveEpisode(db, workspace.id, continued, step.episode);
  if (!continued) await note(`Locked by ${holderInWords(episode)}`, episode.since);
  if (step.becameStale) {
    await note(`Lock of ${holderInWords(episode)} went stale`);
    await queueAlerts(db, [staleAlert(workspace, episode)]);
  }
}
