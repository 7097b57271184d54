import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from 'node:crypto';
import {
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { decode, encode } from '@msgpack/msgpack';
import manifest from '#manifest' with { type: 'json' };
import type { Session } from '#engine/relay/recorder';
import { keyFolder } from '#system/folders';
import type { UpstreamRead } from '../plan/upstream.ts';

/** Raised when the shape of a recording changes, or older ones must not be played again. */
const FORMAT = 3;
const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const IV_BYTES = 12;
const TAG_BYTES = 16;
/** A real plan is due daily, so an older recording is that of a workspace which has gone. */
const KEEP_MS = 48 * 60 * 60_000;

/** One real plan's reads, and all else that must be the same for them to stand in for it. Holds secrets. */
export interface Recording {
  /** Names the stored result that it speaks for. */
  vouchesFor: string;
  subjectDigest: string;
  providers: { source: string; version: string; digest: string }[];
  modules: { identity: string; digest: string } | null;
  upstream: UpstreamRead[];
  sessions: Session[];
  /** The answers to the plan's other calls. Packed, since only a partial scan needs them. */
  planning: Uint8Array;
  /** Probes in a row that disagreed although the plan then found nothing new, and the last one's reason. */
  futile: { count: number; reason: string } | null;
}

let prunedAt = 0;

export function packPlanning(planning: Map<string, Buffer>): Uint8Array {
  return encode([...planning]);
}

export function planningOf({ planning }: Recording): [key: string, answer: Buffer][] {
  return decode(planning) as [string, Buffer][];
}

/** Null where there is none, or it is damaged, another workspace's, or sealed with a key that is lost. */
export function loadRecording(dataDir: string, workspaceId: string): Recording | null {
  try {
    const sealed = readFileSync(path.join(dataDir, 'recordings', workspaceId));
    const decipher = createDecipheriv(CIPHER, readFileSync(keyFile()), sealed.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(label(workspaceId)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return decode(
      Buffer.concat([decipher.update(sealed.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]),
    ) as Recording;
  } catch {
    return null;
  }
}

export function saveRecording(dataDir: string, workspaceId: string, recording: Recording): void {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, ensureKey(), iv).setAAD(label(workspaceId));
  const sealed = Buffer.concat([iv, cipher.update(encode(recording)), cipher.final(), cipher.getAuthTag()]);
  const folder = path.join(dataDir, 'recordings');
  renameSync(stage(folder, sealed), path.join(folder, workspaceId));
  if (Date.now() - prunedAt > KEEP_MS / 48) prune(folder);
}

export function deleteRecording(dataDir: string, workspaceId: string): void {
  rmSync(path.join(dataDir, 'recordings', workspaceId), { force: true });
}

/** Another release may record or digest differently. */
function label(workspaceId: string): Buffer {
  return Buffer.from(`${manifest.version} ${FORMAT} ${workspaceId}`);
}

function keyFile(): string {
  return path.join(keyFolder(), 'recordings.key');
}

function ensureKey(): Buffer {
  const size = statSync(keyFile(), { throwIfNoEntry: false })?.size;
  if (size !== KEY_BYTES) {
    if (size !== undefined) rmSync(keyFile());
    const staged = stage(keyFolder(), randomBytes(KEY_BYTES));
    try {
      // Unlike a rename, a link never replaces the key that another process has just made.
      linkSync(staged, keyFile());
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    } finally {
      rmSync(staged);
    }
  }
  return readFileSync(keyFile());
}

function stage(folder: string, bytes: Buffer): string {
  const file = path.join(folder, `${randomUUID()}.new`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(file, bytes, { mode: 0o600 });
  return file;
}

function prune(folder: string): void {
  prunedAt = Date.now();
  for (const file of readdirSync(folder).map((name) => path.join(folder, name))) {
    const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? prunedAt;
    if (prunedAt - writtenAt > KEEP_MS) rmSync(file, { force: true });
  }
}
