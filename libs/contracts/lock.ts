// GET  /locks?LockQuery                     Page<WorkspaceLock>, the worst first
// GET  /locks/episodes?LockEpisodeQuery     Page<LockEpisode>, newest first
// GET  /locks/episodes/:id                  LockEpisode; alerts link to the dashboard's /locks/:id
// POST /locks/episodes/:id/release          ReleaseLock, answers LockEpisode, or 409 if the lock changed (operator)
import { z } from 'zod';
import { Severity } from './finding.ts';
import { commaSeparated, PageQuery, SearchText, Timestamp } from './page.ts';
import { OwnerFilters } from './workspace.ts';

/** The worst first. */
export const LockState = z.enum(['stale', 'error', 'held', 'unobservable', 'free']);
export type LockState = z.infer<typeof LockState>;

/** A lock as its backend describes it. */
export interface HeldLock {
  /** What `force-unlock` takes. Where a backend has no such id, one that changes with the holder. */
  id: string;
  who: string | null;
  /** As the engine wrote it, such as `OperationTypeApply`. */
  operation: string | null;
  /** When it was taken, where that is recorded. */
  createdAt: string | null;
  engineVersion: string | null;
  /** Known only where the backend tracks its holder, as a run or a connection. */
  holderAlive: boolean | null;
  releasable: boolean;
  /** It was taken on purpose, or blocks nothing. */
  benign?: boolean;
  /** What else the backend shows about it, as sentences. */
  facts: string[];
}

export type LockReading =
  | { state: 'free' }
  | { state: 'held'; lock: HeldLock }
  | { state: 'unobservable' | 'error'; message: string };

/** What `driftline locks` prints for each workspace. */
export const LockStatus = z.object({
  workspace: z.string().describe('Its name'),
  state: LockState,
  id: z.string().nullable().describe("The lock's id, to be quoted when releasing it"),
  who: z.string().nullable(),
  operation: z.string().nullable().describe('As the engine wrote it, such as OperationTypeApply'),
  since: Timestamp.nullable().describe('When it was taken, or else first seen'),
  evidence: z.array(z.string()).describe('On whether its holder is dead'),
  releasable: z.boolean(),
  message: z.string().nullable().describe('Why the lock cannot be read'),
});
export type LockStatus = z.infer<typeof LockStatus>;

export const WorkspaceLock = LockStatus.extend({
  workspaceId: z.string(),
  backend: z.string(),
  severity: Severity.nullable().describe('Of a stale lock, as in its alert'),
  episodeId: z.string().nullable(),
  checkedAt: Timestamp,
});
export type WorkspaceLock = z.infer<typeof WorkspaceLock>;

export const LockQuery = PageQuery.extend({
  ...OwnerFilters.shape,
  state: commaSeparated(LockState).optional(),
  workspaceId: SearchText.optional(),
});
export type LockQuery = z.infer<typeof LockQuery>;

/** One lock, from when it was taken until it was gone. */
export const LockEpisode = z.object({
  id: z.string(),
  workspaceId: z.string(),
  workspace: z.string(),
  state: z.enum(['held', 'stale', 'ended', 'released']),
  lockId: z.string(),
  who: z.string().nullable(),
  operation: z.string().nullable(),
  engineVersion: z.string().nullable(),
  since: Timestamp,
  staleAt: Timestamp.nullable(),
  endedAt: Timestamp.nullable(),
  evidence: z.array(z.string()),
  releasable: z.boolean(),
  releasedBy: z.string().nullable(),
  releaseNote: z.string().nullable(),
});
export type LockEpisode = z.infer<typeof LockEpisode>;

export const LockEpisodeQuery = PageQuery.extend({ workspaceId: SearchText.optional() });
export type LockEpisodeQuery = z.infer<typeof LockEpisodeQuery>;

export const ReleaseLock = z.object({
  lockId: z
    .string()
    .trim()
    .regex(/^\P{Cc}{1,500}$/u)
    .describe("The lock's id, typed by the operator"),
  note: z
    .string()
    .trim()
    .min(1)
    .max(2000)
    .refine((note) => !note.includes('\0'), 'must not hold a NUL character')
    .describe('Why it is safe to release, for the audit log'),
});
export type ReleaseLock = z.infer<typeof ReleaseLock>;
