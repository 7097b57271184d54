import type { Environment } from '#cloud/environment';
import type { BackendSettings } from '#config/workspace';
import type { LockReading } from '#contracts/lock';
import type { StateHeader } from '#contracts/state';

/** One state, and what it is read with. */
export interface BackendTarget {
  backend: BackendSettings;
  cliWorkspace: string;
  /** The root module's folder in the source, which relative paths in the settings start from. */
  folder: string;
  /** The scan's environment: the only source of credentials. */
  environment: Environment;
  signal?: AbortSignal;
}

export interface StateSummary {
  header: StateHeader;
  /** Of the bytes, so it also moves when state is replaced under the same serial. */
  digest: string;
  /** Of its resources and data sources. Null when the state is encrypted. */
  types: string[] | null;
}

export interface StoredState extends StateSummary {
  /** The file that a local backend would hold. Has secrets; still encrypted if OpenTofu encrypted it. */
  bytes: Buffer;
}

/** Reads one state without writing or locking anything. Faults are thrown as `AccessError`. */
export interface Backend {
  /** Where the state lives or would live, without credentials. */
  location: string;
  /** Null where there is no state. */
  readState(): Promise<StoredState | null>;
  /** The same without the bytes. While the state is as last read, this costs one small request. */
  peekState(): Promise<StateSummary | null>;
  readLock(): Promise<LockReading>;
  /** The CLI workspaces that have a state beside this one, sorted. */
  listWorkspaces(): Promise<string[]>;
  /** The one write. Throws a `ConflictError` unless the lock still has this id. */
  releaseLock(id: string): Promise<void>;
}
