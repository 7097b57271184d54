import { Body, Controller, Param, Query } from '@nestjs/common';
import {
  Canary,
  CanaryDetail,
  CanaryQuery,
  CanaryRequest,
  CanaryRun,
  CanaryRunQuery,
} from '#contracts/canary';
import { PinPatch, Reproduction } from '#contracts/impact';
import { pageOf, type Page } from '#contracts/page';
import { requestCanary } from '#features/providers/canaries/store';
import {
  canaryPatch,
  canaryReproduction,
  getCanaryDetail,
  listCanaries,
  listCanaryRuns,
} from '#features/providers/canaries/queries';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/providers/canaries')
export class CanariesController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List canaries, newest first', returns: pageOf(Canary) })
  list(@Query({ schema: CanaryQuery }) query: CanaryQuery): Promise<Page<Canary>> {
    return listCanaries(this.runtime.db, query);
  }

  @Route('POST', '', 'operator', {
    summary: 'Try a provider version in scratch copies',
    returns: Canary,
    status: 202,
  })
  request(@Body({ schema: CanaryRequest }) request: CanaryRequest, @Actor() actor: string): Promise<Canary> {
    return requestCanary(this.runtime.db, request, actor);
  }

  @Route('GET', ':id', 'viewer', { summary: 'Read a canary', returns: CanaryDetail })
  get(@Param('id') id: string): Promise<CanaryDetail> {
    return getCanaryDetail(this.runtime.db, id);
  }

  @Route('GET', ':id/runs', 'viewer', {
    summary: "List a canary's result in each workspace",
    returns: pageOf(CanaryRun),
  })
  runs(
    @Param('id') id: string,
    @Query({ schema: CanaryRunQuery }) query: CanaryRunQuery,
  ): Promise<Page<CanaryRun>> {
    return listCanaryRuns(this.runtime.db, id, query);
  }

  @Route('GET', ':id/patch', 'viewer', {
    summary: 'Write the patch that keeps the version out',
    returns: PinPatch,
  })
  patch(@Param('id') id: string): Promise<PinPatch> {
    return canaryPatch(this.runtime.db, id);
  }

  @Route('GET', ':id/reproduction', 'viewer', {
    summary: "Write a report for the provider's maintainers",
    returns: Reproduction,
  })
  reproduction(@Param('id') id: string): Promise<Reproduction> {
    return canaryReproduction(this.runtime.db, id);
  }
}
