import { Module } from '@nestjs/common';
import { LocksController } from './locks.controller.ts';

@Module({ controllers: [LocksController] })
export class LocksModule {}
