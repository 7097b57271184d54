import { Controller, Header, Req, Sse, type MessageEvent } from '@nestjs/common';
import type { OpenAPIObject } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { finalize, map, merge, Subject, takeUntil, timer, type Observable } from 'rxjs';
import { SystemStatus } from '#contracts/system';
import { signOnProblems } from '#config/sign-on';
import manifest from '#manifest' with { type: 'json' };
import { routeProblems } from '#features/alerts/queries';
import { readSystem } from '#features/system/queries';
import { Authenticator } from '../access/authenticator.ts';
import { Route } from '../http/route.ts';
import { Queues } from '../queue/queues.ts';
import { Runtime } from '../runtime/runtime.ts';
import { ApiDocument } from './api-document.ts';
import { LiveUpdates } from './live-updates.ts';

/** Proxies close a stream that stays silent. */
const KEEP_ALIVE_MS = 25_000;

@Controller('api/v1')
export class SystemController {
  constructor(
    private readonly runtime: Runtime,
    private readonly queues: Queues,
    private readonly live: LiveUpdates,
    private readonly document: ApiDocument,
    private readonly authenticator: Authenticator,
  ) {}

  @Route('GET', 'system', 'viewer', { summary: 'Show workers, queue and problems', returns: SystemStatus })
  async status(): Promise<SystemStatus> {
    const { queue, problems, ...system } = await readSystem(this.runtime.db);
    const { db, config, configError } = this.runtime;
    const settingProblems = [...signOnProblems(config), ...(await routeProblems(db, config.notifications))];
    return {
      ...system,
      version: manifest.version,
      queue: { ...queue, backend: this.queues.backend },
      problems: [...new Set([...(configError ? [configError] : []), ...settingProblems, ...problems])],
    };
  }

  @Route('GET', 'events', 'viewer', {
    summary: 'Stream the names of the lists that change',
    text: 'text/event-stream',
  })
  @Sse('events')
  @Header('x-accel-buffering', 'no')
  events(@Req() request: FastifyRequest): Observable<MessageEvent> {
    const closed = new Subject<void>();
    const topics = this.live.topics().pipe(
      map((topic) => ({ data: topic })),
      finalize(() => closed.next()),
    );
    const keepAlive = timer(0, KEEP_ALIVE_MS).pipe(map(() => ({ type: 'ping', data: 'ping' })));
    const ended = this.authenticator.ended(request, this.live.changesOf('tokens'));
    return merge(topics, keepAlive).pipe(takeUntil(merge(closed, ended)));
  }

  @Route('GET', 'openapi.json', 'viewer', { summary: 'Describe this API' })
  openApi(): OpenAPIObject {
    return this.document.read();
  }
}
