import { IconCircleCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { CAUSES } from '#contracts/words';
import {
  ChoiceFilter,
  FilterBar,
  LinkedFilter,
  EmptyOrNoMatch,
  optionsOf,
  SearchFilter,
} from '../../ui/filters.tsx';
import { SEVERITY } from '../../ui/looks.ts';
import { OWNER_FILTERS, OwnerFilters, WorkspaceFilter } from '../../ui/owner-filters.tsx';
import { Page } from '../../ui/page.tsx';
import { Panel } from '../../ui/panel.tsx';
import { REPORT_FILTERS, ReportFilter } from '../../ui/report-filter.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useUrlChoice, useUrlState } from '../../ui/url-state.ts';
import { FindingsTable } from './findings-table.tsx';
import { localAndUtc } from '../../ui/time.tsx';

const VIEWS = {
  open: {
    label: 'To act on',
    query: { actionable: true, snoozed: false },
    empty: 'New drift appears here as scans find it.',
  },
  snoozed: {
    label: 'Snoozed',
    query: { actionable: true, snoozed: true },
    empty: 'Snooze a finding to put it aside until a date.',
  },
  ignored: { label: 'Ignored', query: { ignored: true }, empty: 'What a rule ignores stays viewable here.' },
  noise: {
    label: 'Noise and accepted',
    query: { actionable: false, ignored: false },
    empty:
      'Harmless differences, such as reordered JSON, and values that someone accepted. They never alert.',
  },
  resolved: {
    label: 'Resolved',
    query: { state: 'resolved' },
    empty: 'A finding moves here once a successful scan no longer sees it.',
  },
} as const;

const SORTS = { severity: { label: 'Worst first' }, newest: { label: 'Newest first' } };
const ACKNOWLEDGED = { false: { label: 'No' }, true: { label: 'Yes' } };

function timeOf(text = ''): string {
  return Date.parse(text) > 0 ? localAndUtc(text)[0] : text;
}

export default function FindingsPage(): ReactNode {
  const filters = useUrlState(
    'search',
    'severity',
    'cause',
    'workspaceId',
    'root',
    'assignee',
    'acknowledged',
    'ignoredBy',
    'at',
    ...REPORT_FILTERS,
    ...OWNER_FILTERS,
  );
  const { workspaceId, root, assignee, search, at, ignoredBy, report } = filters.values;
  const view = useUrlChoice('view', VIEWS);
  const sort = useUrlChoice('sort', SORTS);
  // These may name a follower and not its root, and then folding would hide the match.
  const folded = !report && ['open', 'snoozed'].includes(view) && !(search ?? root ?? assignee);
  return (
    <Page
      title="Findings"
      about={
        report
          ? 'The findings that the report counts, as they are today'
          : 'What differs, why, and what the next apply will do about it'
      }
      actions={<Tabs compact name="sort" label="Order" choices={SORTS} />}
    >
      {!report && <Tabs name="view" label="Views" choices={VIEWS} />}
      <FilterBar filters={filters}>
        <SearchFilter label="Search by address or workspace" />
        <ChoiceFilter name="severity" label="Severity" options={optionsOf(SEVERITY)} />
        <ChoiceFilter name="cause" label="Cause" options={optionsOf(CAUSES)} />
        <OwnerFilters />
        <ChoiceFilter single name="acknowledged" label="Acknowledged" options={optionsOf(ACKNOWLEDGED)} />
        {workspaceId && <WorkspaceFilter id={workspaceId} />}
        <LinkedFilter name="root">Follows: {root}</LinkedFilter>
        <LinkedFilter name="assignee">Assignee: {assignee}</LinkedFilter>
        <LinkedFilter name="ignoredBy">Ignored by rule {ignoredBy}</LinkedFilter>
        <ReportFilter />
        <LinkedFilter name="at">As it stood on {timeOf(at)}</LinkedFilter>
      </FilterBar>
      <Panel>
        <FindingsTable
          query={{
            ...(!report && VIEWS[view].query),
            ...filters.values,
            sort,
            followers: folded ? false : undefined,
          }}
          empty={
            <EmptyOrNoMatch filters={filters} title="No findings here" icon={IconCircleCheck}>
              {VIEWS[view].empty}
            </EmptyOrNoMatch>
          }
        />
      </Panel>
    </Page>
  );
}
