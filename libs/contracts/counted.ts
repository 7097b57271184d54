// The filters with which a list gives the rows behind one of a report's numbers.
import { z } from 'zod';
import { SearchText } from './page.ts';
import { Status } from './result.ts';

export const ReportName = SearchText.describe(
  "Only what this report counts: a week such as 2027-W01, or WEEK/TEAM for a team's",
);

export const CountedFindings = z.enum(['open', 'opened', 'resolved']);
export type CountedFindings = z.infer<typeof CountedFindings>;

export const CountedWorkspaces = z.enum([...Status.options, 'unscanned']);
export type CountedWorkspaces = z.infer<typeof CountedWorkspaces>;
