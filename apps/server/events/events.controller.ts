import { Controller } from '@nestjs/common';
import { EventsStatus } from '#contracts/events';
import { readEventsStatus } from '#features/events/queries';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/system')
export class EventsController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', 'event-sources', 'viewer', {
    summary: 'Show the sources of cloud events, their lag, and the time from change to finding',
    returns: EventsStatus,
  })
  status(): Promise<EventsStatus> {
    return readEventsStatus(this.runtime.db);
  }
}
