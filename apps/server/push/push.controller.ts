import { createHmac } from 'node:crypto';
import {
  Controller,
  NotFoundException,
  Req,
  UnauthorizedException,
  UnsupportedMediaTypeException,
  type RawBodyRequest,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { identifySource } from '#config/sources';
import { expandVariables } from '#config/variables';
import { changedPaths, isPushTo, PushEvent } from '#features/scheduling/push';
import { sameSecret } from '#system/same-secret';
import { requestPush } from '#features/scheduling/push.task';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

const Accepted = z.object({ sources: z.array(z.string()).describe('The sources that the push is for') });
type Accepted = z.infer<typeof Accepted>;

/** GitHub signs the body with the secret. GitLab sends the secret itself. */
function isGenuine({ headers, rawBody }: RawBodyRequest<FastifyRequest>, secret: string): boolean {
  const signature = `sha256=${createHmac('sha256', secret)
    .update(rawBody ?? '')
    .digest('hex')}`;
  return (
    sameSecret(String(headers['x-hub-signature-256'] ?? ''), signature) ||
    sameSecret(String(headers['x-gitlab-token'] ?? ''), secret)
  );
}

@Controller('hooks/push')
export class PushController {
  constructor(private readonly runtime: Runtime) {}

  @Route('POST', '', 'public', {
    summary: 'Scan what a push to GitHub or GitLab affects',
    returns: Accepted,
    status: 202,
  })
  async push(@Req() request: RawBodyRequest<FastifyRequest>): Promise<Accepted> {
    const { server, sources } = this.runtime.config;
    const secret = expandVariables(server.pushSecret ?? '');
    if (!secret) throw new NotFoundException('The push webhook is off. Set server.pushSecret.');
    if (!isGenuine(request, secret))
      throw new UnauthorizedException('The signature does not match server.pushSecret.');
    if (!request.headers['content-type']?.includes('json')) {
      throw new UnsupportedMediaTypeException("Set the webhook's content type to application/json.");
    }
    // Pings and other events are answered kindly, or the service would turn the webhook off.
    const event = PushEvent.safeParse(request.body).data;
    const pushedTo = sources
      .filter((source) => event && 'git' in source && isPushTo(event, source))
      .map(identifySource);
    for (const { id } of pushedTo)
      await requestPush(this.runtime.db, { sourceId: id, paths: event ? changedPaths(event) : null });
    return { sources: pushedTo.map(({ name }) => name) };
  }
}
