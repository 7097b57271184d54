import { Module } from '@nestjs/common';
import { PushController } from './push.controller.ts';

@Module({ controllers: [PushController] })
export class PushModule {}
