import { Module } from '@nestjs/common';
import { ApiDocument } from './api-document.ts';
import { LiveUpdates } from './live-updates.ts';
import { MetricsController } from './metrics.controller.ts';
import { SystemController } from './system.controller.ts';

@Module({ controllers: [SystemController, MetricsController], providers: [ApiDocument, LiveUpdates] })
export class SystemModule {}
