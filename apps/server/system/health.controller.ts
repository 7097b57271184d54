import { Controller, ServiceUnavailableException } from '@nestjs/common';
import pTimeout from 'p-timeout';
import { z } from 'zod';
import { liveWorkers } from '#features/scheduling/workers.store';
import { Route } from '../http/route.ts';
import { Queues, UPKEEP } from '../queue/queues.ts';
import { Runtime } from '../runtime/runtime.ts';

const Health = z.object({ status: z.literal('ok') });
type Health = z.infer<typeof Health>;

function answers(question: Promise<unknown>): Promise<boolean> {
  return pTimeout(question, { milliseconds: 5000 }).then(
    () => true,
    () => false,
  );
}

@Controller()
export class HealthController {
  constructor(
    private readonly runtime: Runtime,
    private readonly queues: Queues,
  ) {}

  @Route('GET', 'healthz', 'public', { summary: 'Say that the process is up', returns: Health })
  live(): Health {
    return { status: 'ok' };
  }

  @Route('GET', 'readyz', 'public', {
    summary: 'Say that the database and the queue answer',
    returns: Health,
  })
  async ready(): Promise<Health> {
    if (!(await answers(liveWorkers(this.runtime.db))))
      throw new ServiceUnavailableException('The database does not answer.');
    if (!(await answers(this.queues.queue(UPKEEP).count())))
      throw new ServiceUnavailableException('The queue does not answer.');
    return { status: 'ok' };
  }
}
