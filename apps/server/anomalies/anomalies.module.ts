import { Module } from '@nestjs/common';
import { AnomaliesController } from './anomalies.controller.ts';

@Module({ controllers: [AnomaliesController] })
export class AnomaliesModule {}
