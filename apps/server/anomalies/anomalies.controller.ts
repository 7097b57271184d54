import { Body, Controller, Param, Query } from '@nestjs/common';
import { Anomaly, AnomalyQuery, AnomalyTriage } from '#contracts/anomaly';
import { pageOf, type Page } from '#contracts/page';
import { getAnomaly, listAnomalies, triageAnomaly } from '#features/anomalies/queries';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/anomalies')
export class AnomaliesController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List anomalies, newest first', returns: pageOf(Anomaly) })
  list(@Query({ schema: AnomalyQuery }) query: AnomalyQuery): Promise<Page<Anomaly>> {
    return listAnomalies(this.runtime.db, query);
  }

  @Route('GET', ':id', 'viewer', { summary: 'Read an anomaly', returns: Anomaly })
  get(@Param('id') id: string): Promise<Anomaly> {
    return getAnomaly(this.runtime.db, id);
  }

  @Route('PATCH', ':id', 'operator', {
    summary: 'Acknowledge, assign, snooze or resolve an anomaly',
    returns: Anomaly,
  })
  triage(
    @Param('id') id: string,
    @Body({ schema: AnomalyTriage }) triage: AnomalyTriage,
    @Actor() actor: string,
  ): Promise<Anomaly> {
    return triageAnomaly(this.runtime.db, id, triage, actor);
  }
}
