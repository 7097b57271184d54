import { IconLockOpen } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { LockEpisode, WorkspaceLock } from '#contracts/lock';
import { useList } from '../../api/queries.ts';
import { ChoiceFilter, FilterBar, EmptyOrNoMatch, optionsOf } from '../../ui/filters.tsx';
import { OWNER_FILTERS, OwnerFilters, WorkspaceFilter } from '../../ui/owner-filters.tsx';
import { Page } from '../../ui/page.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { agoColumn, byId, Clipped, PagedTable, RowLink, type Column } from '../../ui/table.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Mark } from '../../ui/tag.tsx';
import { Elapsed, LocalTime } from '../../ui/time.tsx';
import { useUrlChoice, useUrlState } from '../../ui/url-state.ts';
import { EPISODE_STATE, LOCK_STATE, operationName } from './looks.ts';

const HOLDER: Column<{ who: string | null; operation: string | null }>[] = [
  { title: 'Holder', width: 220, needs: 'medium', cell: ({ who }) => <Clipped>{who}</Clipped> },
  {
    title: 'Operation',
    width: 100,
    needs: 'wide',
    cell: ({ operation }) => <Clipped>{operationName(operation)}</Clipped>,
  },
];

const CURRENT: Column<WorkspaceLock>[] = [
  { title: 'State', width: 144, cell: ({ state }) => <Mark {...LOCK_STATE[state]} /> },
  {
    title: 'Workspace',
    cell: ({ workspace, workspaceId, episodeId, message, evidence }) => (
      <RowLink
        to={episodeId ? `/locks/${episodeId}` : `/workspaces/${workspaceId}`}
        detail={message ?? evidence.join(' ')}
      >
        {workspace}
      </RowLink>
    ),
  },
  ...HOLDER,
  {
    title: 'Held for',
    width: 90,
    needs: 'medium',
    cell: ({ since }) => (since ? <Elapsed since={since} /> : <Clipped>{null}</Clipped>),
  },
  { title: 'Backend', width: 90, needs: 'wide', cell: ({ backend }) => backend },
  agoColumn('Checked', 'wide', ({ checkedAt }) => checkedAt),
];

const PAST: Column<LockEpisode>[] = [
  { title: 'State', width: 116, cell: ({ state }) => <Mark {...EPISODE_STATE[state]} /> },
  {
    title: 'Workspace',
    cell: ({ id, workspace, releasedBy, releaseNote }) => (
      <RowLink to={`/locks/${id}`} detail={releasedBy && `${releasedBy}: ${releaseNote}`}>
        {workspace}
      </RowLink>
    ),
  },
  ...HOLDER,
  { title: 'Taken', width: 180, needs: 'wide', cell: ({ since }) => <LocalTime at={since} /> },
  {
    title: 'Held for',
    width: 90,
    end: true,
    cell: ({ since, endedAt }) => <Elapsed since={since} until={endedAt} />,
  },
];

function Current(): ReactNode {
  const filters = useUrlState('state', 'workspaceId', ...OWNER_FILTERS);
  const { workspaceId } = filters.values;
  const locks = useList('locks', filters.values);
  return (
    <>
      <FilterBar filters={filters}>
        <ChoiceFilter name="state" label="State" options={optionsOf(LOCK_STATE)} />
        <OwnerFilters />
        {workspaceId && <WorkspaceFilter id={workspaceId} />}
      </FilterBar>
      <Panel>
        <PagedTable
          list={locks}
          noun="workspace"
          columns={CURRENT}
          rowKey={(lock) => lock.workspaceId}
          empty={
            <EmptyOrNoMatch filters={filters} title="No lock has been read yet" icon={IconLockOpen}>
              Locks are read each minute. Run driftline locks to read them now.
            </EmptyOrNoMatch>
          }
        />
      </Panel>
    </>
  );
}

function History(): ReactNode {
  const filters = useUrlState('workspaceId');
  const { workspaceId } = filters.values;
  const episodes = useList('locks/episodes', { workspaceId });
  return (
    <>
      {workspaceId && (
        <FilterBar filters={filters}>
          <WorkspaceFilter id={workspaceId} />
        </FilterBar>
      )}
      <Panel>
        <PagedTable
          list={episodes}
          noun="lock"
          columns={PAST}
          rowKey={byId}
          empty={
            <Empty title="No lock has been seen" icon={IconLockOpen}>
              Each lock is kept here, with its holder and how long it lasted.
            </Empty>
          }
        />
      </Panel>
    </>
  );
}

const TABS = { current: { label: 'Current' }, history: { label: 'History' } };

export default function LocksPage(): ReactNode {
  const tab = useUrlChoice('tab', TABS);
  return (
    <Page title="Locks" about="State locks, the stale ones first. Driftline never releases one by itself.">
      <Tabs name="tab" label="Views" choices={TABS} />
      {tab === 'current' ? <Current /> : <History />}
    </Page>
  );
}
