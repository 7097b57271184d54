// Where a report's numbers lead. The dashboard bundles this file, so it imports only types.
import type { Report } from './report.ts';
import type { CountedFindings, CountedWorkspaces } from './counted.ts';

type Named = Pick<Report, 'week' | 'team'>;
type Filters = Record<string, string | null>;

/** A dashboard path with the filters that have a value. */
export function pathWith(page: string, filters: Filters): string {
  const query = Object.entries(filters).flatMap(([name, value]) =>
    // Markdown ends a link at a bracket.
    value ? `${name}=${encodeURIComponent(value).replaceAll('(', '%28').replaceAll(')', '%29')}` : [],
  );
  return query.length > 0 ? `${page}?${query.join('&')}` : page;
}

export function reportPath({ week, team }: Named): string {
  return pathWith('/reports', { week, team });
}

const nameOf = ({ week, team }: Named): string => (team === null ? week : `${week}/${team}`);

/** The report whose figures this one gives as last week's. */
export function weekBefore({ previousDrift, team }: Report): Named {
  return { week: previousDrift.week, team };
}

/** Names the workspaces behind one row of a report, as they were then. */
export function groupName(by: 'team' | 'account' | 'environment' | 'provider', name: string | null): string {
  return `${by}:${name ?? ''}`;
}

/** The list of exactly the findings that the report counts. */
export function findingsPath(report: Named, counted: CountedFindings, filters: Filters = {}): string {
  return pathWith('/findings', { report: nameOf(report), counted, ...filters });
}

/** The same for its workspaces. With no status, all of them. */
export function workspacesPath(report: Named, counted: CountedWorkspaces[], filters: Filters = {}): string {
  return pathWith('/workspaces', { report: nameOf(report), counted: counted.join(), ...filters });
}

/** The same for the unmanaged objects of one account. */
export function objectsPath(report: Named, account: string): string {
  return pathWith('/inventory', { report: nameOf(report), account });
}
