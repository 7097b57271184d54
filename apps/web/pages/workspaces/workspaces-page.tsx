import { IconStack2 } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { WorkspaceSummary } from '#contracts/workspace';
import { reasonInWords } from '#contracts/words';
import { useList } from '../../api/queries.ts';
import { number, providerName, words } from '../../text/format.ts';
import {
  ChoiceFilter,
  FilterBar,
  LinkedFilter,
  EmptyOrNoMatch,
  optionsOf,
  SearchFilter,
} from '../../ui/filters.tsx';
import { SEVERITY, STATUS } from '../../ui/looks.ts';
import { OWNER_FILTERS, OwnerFilters, useFacets } from '../../ui/owner-filters.tsx';
import { Page } from '../../ui/page.tsx';
import { Panel } from '../../ui/panel.tsx';
import { REPORT_FILTERS, ReportFilter } from '../../ui/report-filter.tsx';
import { byId, Clipped, PagedTable, RowLink, type Column } from '../../ui/table.tsx';
import { Mark } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { Activity } from './activity.tsx';
import { FRESHNESS } from '../../text/vocabulary.ts';

const LARGEST_FIRST = new Set(['severity', 'lastScan', 'providerVersion']);

function Findings({ severity, toActOn }: WorkspaceSummary): ReactNode {
  if (severity && toActOn > 0)
    return <Mark {...SEVERITY[severity]} label={`${SEVERITY[severity].label} · ${number(toActOn)}`} />;
  return <Clipped>{null}</Clipped>;
}

function Name(workspace: WorkspaceSummary): ReactNode {
  const { id, name, reason } = workspace;
  return (
    <RowLink
      to={`/workspaces/${id}`}
      tags={
        <>
          {reason && <span className="muted">{words(reasonInWords(reason))}</span>}
          <Activity of={workspace} />
        </>
      }
    >
      {name}
    </RowLink>
  );
}

function columnsFor(provider: string | undefined): Column<WorkspaceSummary>[] {
  const source = provider?.split('@')[0];
  const versions = ({ providers }: WorkspaceSummary): string =>
    Object.entries(providers)
      .filter(([name]) => !source || name === source)
      .map(([name, version]) => `${name.split('/').at(-1)} ${version}`)
      .join(', ');
  return [
    { title: 'Workspace', sort: 'name', cell: (workspace) => <Name {...workspace} /> },
    { title: 'Status', sort: 'status', width: 108, cell: ({ status }) => <Mark {...STATUS[status]} /> },
    {
      title: 'Findings',
      sort: 'severity',
      width: 128,
      needs: 'medium',
      cell: (workspace) => <Findings {...workspace} />,
    },
    {
      title: 'Account',
      sort: 'account',
      width: 132,
      needs: 'wide',
      cell: ({ account }) => <Clipped>{account}</Clipped>,
    },
    { title: 'Team', sort: 'team', width: 132, needs: 'wide', cell: ({ team }) => <Clipped>{team}</Clipped> },
    {
      title: 'Environment',
      sort: 'environment',
      width: 108,
      needs: 'widest',
      cell: ({ environment }) => <Clipped>{environment}</Clipped>,
    },
    {
      title: 'Providers',
      sort: source && 'providerVersion',
      width: 124,
      needs: 'wide',
      cell: (workspace) => <Clipped>{versions(workspace)}</Clipped>,
    },
    {
      title: 'Last scan',
      sort: 'lastScan',
      width: 132,
      needs: 'medium',
      end: true,
      cell: ({ lastScanAt, via }) => (
        <span className="muted">
          <Ago at={lastScanAt} />
          {via && ` · ${via}`}
        </span>
      ),
    },
  ];
}

export default function WorkspacesPage(): ReactNode {
  const filters = useUrlState(
    'search',
    'status',
    'reason',
    'provider',
    'freshness',
    'paused',
    'probed',
    'scan',
    ...REPORT_FILTERS,
    ...OWNER_FILTERS,
  );
  const order = useUrlState('sort', 'order');
  const { provider, reason, freshness, paused, probed, scan, report } = filters.values;
  const asked = order.values.sort === 'providerVersion' && !provider ? {} : order.values;
  const { sort = 'name', order: direction = 'asc' } = asked;
  const workspaces = useList('workspaces', { ...filters.values, sort, order: direction });
  const versions = useFacets()?.providers ?? [];
  const providers = [...new Set(versions.flatMap((version) => [version.split('@')[0] ?? '', version]))];

  function onSort(by: string): void {
    const descending = by === sort ? direction === 'asc' : LARGEST_FIRST.has(by);
    order.set({ sort: by, order: descending ? 'desc' : 'asc' });
  }

  return (
    <Page
      title="Workspaces"
      about={
        report
          ? 'The workspaces that the report counts, as they are today'
          : 'Every root module that Driftline watches'
      }
    >
      <FilterBar filters={filters}>
        <SearchFilter label="Search by name" />
        <ChoiceFilter name="status" label="Status" options={optionsOf(STATUS)} />
        <OwnerFilters />
        <ChoiceFilter
          single
          name="provider"
          label="Provider"
          options={providers.map((value) => ({ value, label: providerName(value).replace('@', ' ') }))}
        />
        <ReportFilter />
        <LinkedFilter name="reason">Reason: {words(reasonInWords(reason ?? ''))}</LinkedFilter>
        <LinkedFilter name="freshness">
          {Object.entries(FRESHNESS).find(([age]) => age === freshness)?.[1].label ?? freshness}
        </LinkedFilter>
        <LinkedFilter name="paused">{paused === 'false' ? 'Not paused' : 'Paused'}</LinkedFilter>
        <LinkedFilter name="probed">
          {probed === 'false' ? 'Not probed' : 'Last result from a probe'}
        </LinkedFilter>
        <LinkedFilter name="scan">Scan: {scan === 'later' ? 'queued for later' : scan}</LinkedFilter>
      </FilterBar>
      <Panel>
        <PagedTable
          list={workspaces}
          noun="workspace"
          rowKey={byId}
          columns={columnsFor(provider)}
          sorting={{ by: sort, descending: direction === 'desc', onSort }}
          empty={
            <EmptyOrNoMatch filters={filters} title="No workspaces yet" icon={IconStack2}>
              Run driftline discover on your code to see what it finds, and check the System page for errors.
            </EmptyOrNoMatch>
          }
        />
      </Panel>
    </Page>
  );
}
