import { Module } from '@nestjs/common';
import { RunTasksController } from './run-tasks.controller.ts';

@Module({ controllers: [RunTasksController] })
export class RunTasksModule {}
