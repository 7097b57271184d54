import { Module } from '@nestjs/common';
import { TriageController } from './triage.controller.ts';

@Module({ controllers: [TriageController] })
export class TriageModule {}
