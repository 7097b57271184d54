import { Body, Controller, Query } from '@nestjs/common';
import { AdoptionQuery, AdoptionRequest, FixStatus } from '#contracts/fix';
import { readAdoption, requestAdoption } from '#features/fixes/adoptions.store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';
import { requireForge } from './require-forge.ts';

@Controller('api/v1/inventory/adoption')
export class AdoptionsController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', {
    summary: 'Read the patch that adopts an unmanaged object, with its proof and pull request',
    returns: FixStatus,
  })
  status(@Query({ schema: AdoptionQuery }) key: AdoptionRequest): Promise<FixStatus> {
    return readAdoption(this.runtime, key);
  }

  @Route('POST', '', 'operator', {
    summary: 'Prepare a proven patch that adopts an unmanaged object',
    returns: FixStatus,
    status: 202,
  })
  async prepare(
    @Body({ schema: AdoptionRequest }) key: AdoptionRequest,
    @Actor() actor: string,
  ): Promise<FixStatus> {
    await requestAdoption(this.runtime.db, key, actor, 'preparing');
    return this.status(key);
  }

  @Route('POST', 'pull-request', 'operator', {
    summary: "Put a prepared adoption in its workspace's pull request",
    returns: FixStatus,
    status: 202,
  })
  async publish(
    @Body({ schema: AdoptionRequest }) key: AdoptionRequest,
    @Actor() actor: string,
  ): Promise<FixStatus> {
    requireForge(await this.status(key));
    await requestAdoption(this.runtime.db, key, actor, 'publishing');
    return this.status(key);
  }
}
