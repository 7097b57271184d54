import { IconActivityHeartbeat } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Anomaly } from '#contracts/anomaly';
import { useList } from '../../api/queries.ts';
import { someOf } from '../../text/format.ts';
import { ChoiceFilter, FilterBar, EmptyOrNoMatch, optionsOf } from '../../ui/filters.tsx';
import { SEVERITY } from '../../ui/looks.ts';
import { WorkspaceFilter } from '../../ui/owner-filters.tsx';
import { Page } from '../../ui/page.tsx';
import { Panel } from '../../ui/panel.tsx';
import { agoColumn, byId, Clipped, PagedTable, RowLink, type Column } from '../../ui/table.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Mark } from '../../ui/tag.tsx';
import { TriageTags } from '../../ui/triage-tags.tsx';
import { useUrlChoice, useUrlState } from '../../ui/url-state.ts';
import { ANOMALY_KINDS } from './kinds.ts';

const VIEWS = {
  open: { label: 'Open', query: { snoozed: false } },
  snoozed: { label: 'Snoozed', query: { snoozed: true } },
  resolved: { label: 'Resolved', query: { status: 'resolved' } },
} as const;

const COLUMNS: Column<Anomaly>[] = [
  { title: 'Severity', width: 104, cell: ({ severity }) => <Mark {...SEVERITY[severity]} /> },
  {
    title: 'Anomaly',
    cell: (anomaly) => (
      <RowLink
        to={`/anomalies/${anomaly.id}`}
        tags={<TriageTags of={anomaly} />}
        detail={anomaly.evidence[0]}
      >
        {anomaly.title}
      </RowLink>
    ),
  },
  { title: 'Kind', width: 210, needs: 'wide', cell: ({ kind }) => ANOMALY_KINDS[kind].label },
  {
    title: 'Workspaces',
    width: 200,
    needs: 'wide',
    cell: ({ workspaces, workspaceCount }) => (
      <Clipped>
        {someOf(
          workspaces.map(({ name }) => name),
          workspaceCount,
        )}
      </Clipped>
    ),
  },
  agoColumn('Found', 'medium', ({ firstSeenAt }) => firstSeenAt),
];

export default function AnomaliesPage(): ReactNode {
  const filters = useUrlState('kind', 'severity', 'workspaceId');
  const { workspaceId } = filters.values;
  const status = useUrlChoice('status', VIEWS);
  const anomalies = useList('anomalies', { ...filters.values, ...VIEWS[status].query });
  return (
    <Page title="Anomalies" about="What is unusual about a plan, a state or a scan, apart from drift itself">
      <Tabs name="status" label="Views" choices={VIEWS} />
      <FilterBar filters={filters}>
        <ChoiceFilter name="severity" label="Severity" options={optionsOf(SEVERITY)} />
        <ChoiceFilter name="kind" label="Kind" options={optionsOf(ANOMALY_KINDS)} />
        {workspaceId && <WorkspaceFilter id={workspaceId} />}
      </FilterBar>
      <Panel>
        <PagedTable
          list={anomalies}
          noun={['anomaly', 'anomalies']}
          columns={COLUMNS}
          rowKey={byId}
          empty={
            <EmptyOrNoMatch filters={filters} title={`No ${status} anomalies`} icon={IconActivityHeartbeat}>
              Unusual plans, state writes and scans appear here as they are seen.
            </EmptyOrNoMatch>
          }
        />
      </Panel>
    </Page>
  );
}
