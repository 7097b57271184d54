import got, { type CancelableRequest, type Got } from 'got';
import { MEGABYTE } from '#system/files';
import type { Environment } from './environment.ts';
import { agentsFor, CONNECT_TIMEOUT_MS, SILENCE_TIMEOUT_MS, type TlsSettings } from './network.ts';

const BODY_LIMIT = 256 * MEGABYTE;

const base = got.extend({
  headers: { 'user-agent': 'driftline' },
  timeout: { lookup: CONNECT_TIMEOUT_MS, connect: CONNECT_TIMEOUT_MS, socket: SILENCE_TIMEOUT_MS },
  retry: { limit: 1, methods: ['GET'], maxRetryAfter: SILENCE_TIMEOUT_MS },
  // So that the limit counts what is held in memory.
  decompress: false,
  handlers: [
    (options, next) => {
      const result = next(options);
      const request = result as CancelableRequest;
      void request.on('downloadProgress', ({ transferred }) => {
        if (transferred > BODY_LIMIT) request.cancel(`the answer is larger than ${BODY_LIMIT / MEGABYTE} MB`);
      });
      return result;
    },
  ],
});

/** For the services that have no SDK for Node. */
export async function httpClient(environment: Environment, tls?: TlsSettings): Promise<Got> {
  return base.extend({ agent: await agentsFor(environment, tls) });
}
