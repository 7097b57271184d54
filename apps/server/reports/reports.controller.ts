import { Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { pageOf, type Page } from '#contracts/page';
import { Report, ReportListQuery, ReportQuery, StoredReport } from '#contracts/report';
import { CONTENT_TYPES, reportFileName } from '#features/reports/formats';
import { dashboardUrl } from '#features/scheduling/context.job';
import { readReport } from '#features/reports/jobs';
import { renderReport } from '#notify/report-file';
import { listReports } from '#features/reports/store';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

/** The page narrows its scripts to one hash with a policy of its own, which also holds once it is saved. */
const PAGE_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; frame-ancestors 'none'";

@Controller('api/v1/reports')
export class ReportsController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List the stored weekly reports', returns: pageOf(StoredReport) })
  list(@Query({ schema: ReportListQuery }) query: ReportListQuery): Promise<Page<StoredReport>> {
    return listReports(this.runtime.db, query);
  }

  @Route('GET', ':week', 'viewer', {
    summary: 'Get the report of a week such as 2027-W01, or of current or last',
    returns: Report,
  })
  async read(
    @Param('week') week: string,
    @Query({ schema: ReportQuery }) { team, format }: ReportQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const report = await readReport(this.runtime, { week, team }, new Date());
    const disposition = format === 'csv' || format === 'md' ? 'attachment' : 'inline';
    void reply.headers({
      'content-type': CONTENT_TYPES[format],
      'content-disposition': `${disposition}; filename="${reportFileName(report, format)}"`,
      ...(format === 'html' && { 'content-security-policy': PAGE_POLICY }),
    });
    return renderReport(report, format, dashboardUrl(this.runtime.config, this.runtime.port));
  }
}
