import { MisdirectedException } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Config } from '#config/schema';

export const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];
// Probes and scrapers call by whatever address the process has. These answers are open or need a token.
const ANY_HOST = ['/healthz', '/readyz', '/metrics'];

/** Stops a page of another site from reaching us through a DNS name that points here. */
export function checkHost(request: FastifyRequest, { publicUrl, allowedHosts }: Config['server']): void {
  const allowed = [...LOOPBACK_HOSTS, ...allowedHosts, ...(publicUrl ? [new URL(publicUrl).hostname] : [])];
  if (ANY_HOST.includes(request.url)) return;
  if (allowed.some((host) => host.toLowerCase() === request.hostname.toLowerCase())) return;
  throw new MisdirectedException(
    `Driftline does not answer to "${request.hostname}". Set server.publicUrl, or add it to server.allowedHosts.`,
  );
}
