// The filters with which a list gives the rows behind one of a report's numbers.
import { z } from 'zod';
import { SearchText } from './page.ts';
import { Status } from './result.ts';

export const ReportName = SearchText.describe(
  "Only what this report counts: a week such as 2027-W01, or WEEK/TEAM for a team's",
);

export const ReportGroup = SearchText.describe(
  'Only the workspaces that the report had under team:NAME, account:NAME, environment:NAME or provider:SOURCE@VERSION. Without a NAME: those that had none',
);

export const CountedFindings = z.enum(['open', 'opened', 'resolved', 'snoozed']);
export type CountedFindings = z.infer<typeof CountedFindings>;

export const CountedWorkspaces = z.enum([...Status.options, 'unscanned']);
export type CountedWorkspaces = z.infer<typeof CountedWorkspaces>;
