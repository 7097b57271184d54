import { z } from 'zod';
import { IndexedObject } from '#analysis/fleet/indexed-object';
import { Seen } from '#analysis/fleet/seen';
import { InventoryItem } from '#analysis/history';
import type { Finding } from '#contracts/finding';
import { Result } from '#contracts/result';
import { StateHeader } from '#contracts/state';
import type { Retry } from '#engine/failure';
import { ProofRecord } from '#features/providers/shifts/evidence';

export const ProviderUse = z.object({
  source: z.string(),
  version: z.string(),
  constraint: z.string().nullable(),
  /** False where there is no lock file and Driftline resolved the version itself. */
  locked: z.boolean(),
  /** When it did. */
  resolvedAt: z.string().optional(),
  /** This platform, where the lock file has no checksum for it. */
  lacksPlatform: z.string().optional(),
});
export type ProviderUse = z.infer<typeof ProviderUse>;

export const ModuleUse = z.object({
  key: z.string(),
  /** Without credentials. */
  source: z.string(),
  version: z.string().nullable(),
  constraint: z.string().nullable(),
});
export type ModuleUse = z.infer<typeof ModuleUse>;

/** What a valid scan learned beside its findings. Stored as JSON and handed to the next scan: no secrets. */
export const Snapshot = z.object({
  /** Covers code, modules and variables, but not the lock file. */
  inputsDigest: z.string(),
  lockFileDigest: z.string().nullable(),
  /** Covers the other workspaces' states that its plan read. */
  upstreamDigest: z.string().optional(),
  commit: z.string().nullable(),
  engine: z.object({ name: z.string(), version: z.string() }),
  state: StateHeader,
  providers: z.array(ProviderUse),
  modules: z.array(ModuleUse),
  inventory: z.array(InventoryItem),
  /** Absent in what 0.1.0 stored. */
  seen: Seen.optional(),
  /** For the fleet's index, which stores them in place of the snapshot. Absent, the index stays as it is. */
  objects: z.array(IndexedObject).optional(),
  /** When the engine last ran, and when it last ran a normal plan. */
  lastPlanAt: z.string(),
  lastNormalPlanAt: z.string(),
  /** What the last normal plan was made from and said. While both digests hold, so does its result. */
  lastNormalPlan: Result.pick({ moves: true, failedChecks: true, notes: true })
    .extend({ basis: z.string(), refreshDigest: z.string() })
    .optional(),
  /** Why the next scan cannot be a probe. */
  probeBlocker: z.string().nullable(),
  /** The experiment behind its `provider-change` findings, kept for as long as they are open. */
  proof: ProofRecord.optional(),
});
export type Snapshot = z.infer<typeof Snapshot>;

/** Reasons that a value in the cloud can cause. Such a result is `unknown`, and has the drift that could be read. */
export const FAILURES_BY_DRIFT = ['plan-failed', 'precondition-failed'];

export interface PreviousScan {
  snapshot: Snapshot;
  /** As its own plan gave them: before the fleet's index, acceptances and ignore rules. */
  openFindings: Finding[];
}

export interface ScanOutcome {
  /** Always the whole picture: a probe repeats the findings of the last real plan. What only the fleet can judge is in `snapshot.seen`. */
  result: Result;
  /** Null when the result is `unknown`. */
  snapshot: Snapshot | null;
  /** It read only some objects, so it says nothing of how fresh the other findings are. */
  partial?: boolean;
  /** How many objects and data sources it read, where that is known. */
  reads?: number | null;
  /** For the fleet's index, from the state of a workspace that could not be planned. */
  declared?: IndexedObject[];
  /** Known even for many failed scans. */
  commit: string | null;
  state: StateHeader | null;
  startedAt: Date;
  durationMs: number;
  /** Redacted and bounded. */
  log: string;
  /** Set when an `unknown` result is worth another try. `state-moved` results are discarded. */
  retry: Retry | null;
}
