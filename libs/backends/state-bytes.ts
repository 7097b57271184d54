import { createGunzip } from 'node:zlib';
import { MEGABYTE, readStream } from '#system/files';

const STATE_LIMIT = 256 * MEGABYTE;

/** Reads a state or a lock record whole, and stops at the limit. */
export function readStored(stream: NodeJS.ReadableStream): Promise<Buffer> {
  return readStream(stream as AsyncIterable<Buffer>, 'The state', STATE_LIMIT);
}

export function gunzip(bytes: Buffer): Promise<Buffer> {
  return readStored(createGunzip().end(bytes));
}
