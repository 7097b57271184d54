import { Controller, Query } from '@nestjs/common';
import { FleetMap, Overview, Trend, TrendQuery } from '#contracts/overview';
import { readFleetMap, readOverview } from '#features/overview/queries';
import { readTrend } from '#features/overview/trend.store';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/overview')
export class OverviewController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'Show coverage and what needs attention', returns: Overview })
  overview(): Promise<Overview> {
    return readOverview(this.runtime.db);
  }

  @Route('GET', 'map', 'viewer', { summary: "Show every workspace's status", returns: FleetMap })
  map(): Promise<FleetMap> {
    return readFleetMap(this.runtime.db);
  }

  @Route('GET', 'trend', 'viewer', { summary: 'Show statuses and findings over time', returns: Trend })
  async trend(@Query({ schema: TrendQuery }) query: TrendQuery): Promise<Trend> {
    return { items: await readTrend(this.runtime.db, query) };
  }
}
