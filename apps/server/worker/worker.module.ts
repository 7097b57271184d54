import { Module } from '@nestjs/common';
import { KnownFleet } from './known-fleet.ts';
import { Listeners } from './listeners.ts';
import { Presence } from './presence.ts';
import { TaskRunner } from './task-runner.ts';
import { Upkeep } from './upkeep.ts';
import { WorkerService } from './worker.service.ts';

@Module({
  providers: [KnownFleet, Presence, Upkeep, TaskRunner, WorkerService, Listeners],
})
export class WorkerModule {}
