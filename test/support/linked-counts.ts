import type { Report } from '#contracts/report';
import { FindingQuery } from '#contracts/stored-finding';
import { WorkspaceQuery } from '#contracts/workspace';
import { listReportedFindings, listReportedWorkspaces } from '#features/reports/counted.job';
import type { ReportContext } from '#features/reports/jobs';
import { reportMarkdown } from '#features/reports/markdown';

/** Follows each linked number of a report, and gives it with the length of the list that it opens. */
export async function linkedCounts(context: ReportContext, report: Report, now: Date) {
  const links = reportMarkdown(report, '').matchAll(/\[(\d+)\]\(\/(findings|workspaces)\?(.*?)\)/g);
  return Promise.all(
    [...links].map(async ([link, count, page, search]) => {
      const query = { ...Object.fromEntries(new URLSearchParams(search)), limit: 1 };
      const { total } = await (page === 'findings'
        ? listReportedFindings(context, FindingQuery.parse(query), now)
        : listReportedWorkspaces(context, WorkspaceQuery.parse(query), now));
      return { link, count: Number(count), total };
    }),
  );
}
