import { ObjectQuery } from '#contracts/inventory';
import type { Report } from '#contracts/report';
import { FindingQuery } from '#contracts/stored-finding';
import { WorkspaceQuery } from '#contracts/workspace';
import {
  listReportedFindings,
  listReportedObjects,
  listReportedWorkspaces,
} from '#features/reports/counted.job';
import type { ReportContext } from '#features/reports/jobs';
import { reportMarkdown } from '#features/reports/markdown';

/** Follows each linked number of a report, and gives it with the length of the list that it opens. */
export async function linkedCounts(context: ReportContext, report: Report, now: Date) {
  const lists = {
    findings: (query: object) => listReportedFindings(context, FindingQuery.parse(query), now),
    workspaces: (query: object) => listReportedWorkspaces(context, WorkspaceQuery.parse(query), now),
    inventory: (query: object) => listReportedObjects(context, ObjectQuery.parse(query), now),
  };
  // Either a number alone, or a version with its number in brackets.
  const links = reportMarkdown(report, '').matchAll(/\[(?:\S+ \()?(\d+)\)?\]\(\/(\w+)\?(.*?)\)/g);
  return Promise.all(
    [...links].map(async ([link, count, page, search]) => {
      const query = { ...Object.fromEntries(new URLSearchParams(search)), limit: 1 };
      const { total } = await lists[page as keyof typeof lists](query);
      return { link, count: Number(count), total };
    }),
  );
}
