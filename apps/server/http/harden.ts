import compress from '@fastify/compress';
import cookie from '@fastify/cookie';
import helmet from '@fastify/helmet';
import rateLimit from '@fastify/rate-limit';
import { BadRequestException, type PipeTransform } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { z } from 'zod';
import { parseRequest } from '#contracts/mistakes';
import { isStorable } from '#db/storable';
import type { Runtime } from '../runtime/runtime.ts';
import { checkHost } from './host-check.ts';

const REQUESTS_PER_MINUTE = 30_000;

const CONTENT_SECURITY_POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: ["'self'"],
  styleSrc: ["'self'"],
  imgSrc: ["'self'", 'data:'],
  fontSrc: ["'self'"],
  connectSrc: ["'self'"],
  baseUri: ["'none'"],
  formAction: ["'self'"],
  frameAncestors: ["'none'"],
};

const validation: PipeTransform = {
  transform(given: unknown, { schema }) {
    if (!(schema instanceof z.ZodType)) return given;
    const parsed = parseRequest(schema, given);
    if (parsed.mistakes) throw new BadRequestException(parsed.mistakes.join('; '));
    return parsed.value;
  },
};

/** What every request passes through before it reaches a route. */
export async function harden(app: NestFastifyApplication, runtime: Runtime): Promise<void> {
  const fastify = app.getHttpAdapter().getInstance();
  await app.register(helmet, {
    enableCSPNonces: true,
    // Other services may live under the same name, and are not ours to force onto HTTPS.
    strictTransportSecurity: { includeSubDomains: false },
    contentSecurityPolicy: { useDefaults: false, directives: CONTENT_SECURITY_POLICY },
  });
  await app.register(cookie);
  await app.register(rateLimit, { max: REQUESTS_PER_MINUTE, timeWindow: '1 minute' });
  // JSON shrinks nearly as well at the lowest level, and a page of it then takes less time than a trip to a thread.
  await app.register(compress, { encodings: ['gzip'], zlibOptions: { level: 1 }, syncThreshold: 256 * 1024 });
  fastify.addHook('onRequest', async (request, reply) => {
    checkHost(request, runtime.config.server);
    reply.header('cache-control', 'no-store');
  });
  fastify.addHook('preValidation', async (request) => {
    if (!isStorable([request.params, request.query, request.body]))
      throw new BadRequestException('The request holds a NUL character or broken Unicode.');
  });
  app.useGlobalPipes(validation);
}
