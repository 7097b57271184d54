import { Controller, Param, Query } from '@nestjs/common';
import { pageOf, type Page } from '#contracts/page';
import { FindingDetail, FindingQuery, FindingSummary } from '#contracts/stored-finding';
import { listFindings, readFinding } from '#features/findings/queries';
import { listReportedFindings } from '#features/reports/counted.job';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/findings')
export class FindingsController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List findings', returns: pageOf(FindingSummary) })
  list(@Query({ schema: FindingQuery }) query: FindingQuery): Promise<Page<FindingSummary>> {
    if (query.report || query.counted || query.group)
      return listReportedFindings(this.runtime, query, new Date());
    return listFindings(this.runtime.db, query);
  }

  @Route('GET', ':id', 'viewer', {
    summary: 'Show a finding with its diff and fixes',
    returns: FindingDetail,
  })
  read(@Param('id') id: string): Promise<FindingDetail> {
    return readFinding(this.runtime.db, id);
  }
}
