import { Module } from '@nestjs/common';
import { CanariesController } from './canaries.controller.ts';
import { HoldsController } from './holds.controller.ts';
import { PinsController } from './pins.controller.ts';
import { ProvidersController } from './providers.controller.ts';

@Module({ controllers: [CanariesController, HoldsController, PinsController, ProvidersController] })
export class ProvidersModule {}
