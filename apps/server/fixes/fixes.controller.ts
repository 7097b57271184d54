import { Body, Controller, Param } from '@nestjs/common';
import { FixRequest, FixStatus } from '#contracts/fix';
import { readFixStatus, requestFix, requestPullRequest } from '#features/fixes/store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';
import { requireForge } from './require-forge.ts';

@Controller('api/v1/findings')
export class FixesController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', ':id/fix', 'viewer', {
    summary: "Read a finding's patch, proof and pull request",
    returns: FixStatus,
  })
  status(@Param('id') id: string): Promise<FixStatus> {
    return readFixStatus(this.runtime, id);
  }

  @Route('POST', ':id/fix', 'operator', {
    summary: 'Prepare a patch that is proven by a plan',
    returns: FixStatus,
    status: 202,
  })
  async prepare(
    @Param('id') id: string,
    @Body({ schema: FixRequest }) choice: FixRequest,
    @Actor() actor: string,
  ): Promise<FixStatus> {
    await requestFix(this.runtime.db, id, actor, choice);
    return this.status(id);
  }

  @Route('POST', ':id/pull-request', 'operator', {
    summary: "Put a prepared fix in its workspace's pull request",
    returns: FixStatus,
    status: 202,
  })
  async publish(@Param('id') id: string, @Actor() actor: string): Promise<FixStatus> {
    requireForge(await this.status(id));
    await requestPullRequest(this.runtime.db, id, actor);
    return this.status(id);
  }
}
