import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { AccessError } from '#cloud/access-error';

const MAX_STATE_MB = 256;

/** Reads a state or a lock record whole, and stops at the limit. */
export async function readBytes(stream: Readable | NodeJS.ReadableStream): Promise<Buffer> {
  try {
    return await getStreamAsBuffer(stream as Readable, { maxBuffer: MAX_STATE_MB * 2 ** 20 });
  } catch (error) {
    if (!(error instanceof MaxBufferError)) throw error;
    throw new AccessError(
      'state-unreadable',
      `The state is larger than the limit of ${MAX_STATE_MB} MB. Split it.`,
    );
  }
}

export function gunzip(bytes: Buffer): Promise<Buffer> {
  return readBytes(createGunzip().end(bytes));
}
