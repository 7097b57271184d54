import { median } from 'es-toolkit';
import { reasonInWords } from '#contracts/words';
import { utcMinute } from '#util/wording';
import { MINIMUM_HISTORY } from './history.ts';
import { about, type OpenAnomaly, type DetectedAnomaly } from './detected.ts';

const SLOW_FACTOR = 3;
/** A plan that takes less is never worth a word, however quick the others were. */
export const SLOW_FLOOR_MS = 120_000;

/** `earlierMs` are the durations of earlier scans that also ran the engine. */
export function slowScan(
  workspace: { id: string; name: string },
  durationMs: number,
  earlierMs: number[],
): DetectedAnomaly | null {
  const usual = median(earlierMs);
  if (earlierMs.length < MINIMUM_HISTORY || durationMs < Math.max(SLOW_FLOOR_MS, usual * SLOW_FACTOR))
    return null;
  return {
    ...about('scan-slow', workspace),
    severity: 'low',
    title: `Planning ${workspace.name} has become far slower`,
    evidence: [
      `It took ${Math.round(durationMs / 1000)} seconds, where ${Math.round(usual / 1000)} is usual.`,
    ],
    nextStep: "Read the scan's log for throttling or retries.",
  };
}

export interface ScanRecord {
  id: string;
  name: string;
  schedule: string;
  timezone: string;
  paused: boolean;
  createdAt: Date;
  lastScanAt: Date | null;
  lastValidScanAt: Date | null;
  failureStreak: number;
  reason: string | null;
}

export function failingScans(workspaces: ScanRecord[], failures: number): DetectedAnomaly[] {
  return workspaces
    .filter(({ failureStreak, paused }) => failureStreak >= failures && !paused)
    .map((workspace) => ({
      ...about('scan-failing', workspace),
      // The workspace's `unknown` alert covers it.
      groupKey: null,
      severity: 'medium',
      title: `Scans of ${workspace.name} keep failing`,
      evidence: [
        `At least ${failures} in a row have failed${workspace.reason ? ` (${reasonInWords(workspace.reason)})` : ''}.`,
        workspace.lastValidScanAt
          ? `Nothing is known of it since ${utcMinute(workspace.lastValidScanAt)}.`
          : 'It has never had a valid scan.',
      ],
      nextStep: "Read the last scan's message, or run driftline doctor.",
    }));
}

export interface Scheduler {
  /** Since when a daemon has run without a break. */
  since: Date;
  /** A workspace that was last scanned before this time has missed a scan by too much. */
  cutoff: (workspace: ScanRecord) => Date;
}

/** Only a running daemon can be late. Without one, what was overdue stays so until it is scanned. */
export function overdueScans(
  workspaces: ScanRecord[],
  scheduler: Scheduler | null,
  open: OpenAnomaly[],
): DetectedAnomaly[] {
  const marks = new Map(
    open.filter(({ kind }) => kind === 'scan-overdue').map((one) => [one.subject, one.mark]),
  );
  return workspaces.flatMap((workspace) => {
    const last = workspace.lastScanAt ?? workspace.createdAt;
    const mark = `${last.toISOString()} ${workspace.schedule}`;
    const late = scheduler && Math.max(+last, +scheduler.since) < +scheduler.cutoff(workspace);
    if (workspace.paused || !(late || marks.get(workspace.id) === mark)) return [];
    return {
      ...about('scan-overdue', workspace),
      mark,
      severity: 'medium',
      title: `The scan of ${workspace.name} is overdue`,
      evidence: [
        workspace.lastScanAt ? `It was last scanned ${utcMinute(last)}.` : 'It has never been scanned.',
        `Its schedule is "${workspace.schedule}".`,
      ],
      nextStep: 'See on the system page whether a worker serves its account and keeps up with the queue.',
    };
  });
}
