import { Controller, Query } from '@nestjs/common';
import { FleetStatus, StatusQuery } from '#contracts/fleet-status';
import { readStatus } from '#features/workspaces/status.queries';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/status')
export class StatusController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: "Give each workspace's status in one answer", returns: FleetStatus })
  read(@Query({ schema: StatusQuery }) query: StatusQuery): Promise<FleetStatus> {
    return readStatus(this.runtime.db, query);
  }
}
