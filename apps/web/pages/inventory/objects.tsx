import { Drawer, Stack, UnstyledButton } from '@mantine/core';
import { IconCircleCheck } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import type { InventoryObject, InventorySummary } from '#contracts/inventory';
import { useList } from '../../api/queries.ts';
import type { FromAddress } from '../../api/routes.ts';
import { ChoiceFilter, FilterBar, EmptyOrNoMatch, optionsOf, SearchFilter } from '../../ui/filters.tsx';
import { WorkspaceLink } from '../../ui/links.tsx';
import { SEVERITY } from '../../ui/looks.ts';
import { WorkspaceFilter } from '../../ui/owner-filters.tsx';
import { Facts, Panel } from '../../ui/panel.tsx';
import { ReportFilter } from '../../ui/report-filter.tsx';
import { Clipped, PagedTable, type Column } from '../../ui/table.tsx';
import { Mark, Tag } from '../../ui/tag.tsx';
import { Ago, LocalTime } from '../../ui/time.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { CodeBlock } from '../../ui/code.tsx';
import { Adopt } from '../findings/fixes-adopt.tsx';
import { accountName, OBJECT_STATUS, OWNERS } from './looks.ts';

const OPEN = 'unmanaged,unknown' as FromAddress;

const keyOf = ({ account, region, type, id, managedBy }: InventoryObject): string =>
  [account, region, type, id, managedBy?.workspaceId].join(' ');

function placeInState({ managedBy, attachedTo }: InventoryObject): string | null {
  if (managedBy) return `${managedBy.workspace}: ${managedBy.address}`;
  return attachedTo && `On ${attachedTo.address} in ${attachedTo.workspace}`;
}

function columnsOf(
  summary: InventorySummary,
  open: (object: InventoryObject) => void,
): Column<InventoryObject>[] {
  return [
    { title: 'Status', width: 134, cell: ({ status }) => <Mark {...OBJECT_STATUS[status]} /> },
    {
      title: 'Object',
      cell: (object) => (
        <>
          <UnstyledButton className="row-link truncate" fz="inherit" fw={550} onClick={() => open(object)}>
            {object.name}
          </UnstyledButton>
          <span className="muted truncate">
            {[object.type, placeInState(object) ?? object.note].filter(Boolean).join(' · ')}
          </span>
        </>
      ),
    },
    {
      title: 'Severity or owner',
      width: 140,
      needs: 'medium',
      cell: ({ actionable, severity, owner }) =>
        actionable ? <Mark {...SEVERITY[severity]} /> : <Clipped>{owner && OWNERS[owner].label}</Clipped>,
    },
    {
      title: 'Account',
      width: 130,
      needs: 'medium',
      cell: ({ account }) => <Clipped>{accountName(summary, account)}</Clipped>,
    },
    { title: 'Region', width: 120, needs: 'wide', cell: ({ region }) => <Clipped>{region}</Clipped> },
    {
      title: 'First seen',
      width: 100,
      needs: 'wide',
      end: true,
      cell: ({ backlog, actionable, firstSeenAt }) =>
        backlog && actionable ? (
          <Tag>Backlog</Tag>
        ) : (
          <span className="muted">{firstSeenAt && <Ago at={firstSeenAt} />}</span>
        ),
    },
  ];
}

function Details({ object, name }: { object: InventoryObject; name?: string }): ReactNode {
  const { status, type, id, arn, account, region, owner, note, madeBy, firstSeenAt, backlog, importBlock } =
    object;
  const inState = object.managedBy ?? object.attachedTo;
  return (
    <Stack>
      <Facts
        of={{
          Status: <Mark {...OBJECT_STATUS[status]} />,
          Type: <code>{type}</code>,
          Id: <code>{id}</code>,
          ARN: arn !== id && arn && <code>{arn}</code>,
          Account: name ? `${name} (${account})` : account,
          Region: region,
          [object.managedBy ? 'Managed by' : 'Attached to']: inState && (
            <>
              <code>{inState.address}</code> in{' '}
              <WorkspaceLink id={inState.workspaceId} name={inState.workspace} />
            </>
          ),
          Owner: owner && OWNERS[owner].label,
          Note: note,
          'Made by': madeBy,
          'First seen': firstSeenAt && (
            <>
              <LocalTime at={firstSeenAt} />
              {backlog && ', at the first inventory'}
            </>
          ),
        }}
      />
      {importBlock && <CodeBlock label="To keep it, import it">{importBlock}</CodeBlock>}
      <Adopt key={keyOf(object)} {...object} />
    </Stack>
  );
}

export function Objects(summary: InventorySummary): ReactNode {
  const { accounts, accountNames, types, scopes } = summary;
  const filters = useUrlState(
    'search',
    'status',
    'owner',
    'account',
    'region',
    'type',
    'attached',
    'workspaceId',
    'report',
  );
  const { search, status, owner, workspaceId, report } = filters.values;
  // A search asks who manages something, so it looks at everything.
  const objects = useList('inventory/objects', {
    ...filters.values,
    status: status ?? (search || owner || report ? undefined : OPEN),
  });
  const [shown, setShown] = useState<InventoryObject | null>(null);
  return (
    <>
      <FilterBar filters={filters}>
        <SearchFilter label="Who manages this id, ARN or name?" />
        <ChoiceFilter name="status" label="Status" options={optionsOf(OBJECT_STATUS)} />
        <ChoiceFilter name="owner" label="Owner" options={optionsOf(OWNERS)} />
        <ChoiceFilter
          single
          name="account"
          label="Account"
          options={accounts.map(({ account }) => ({ value: account, label: accountName(summary, account) }))}
        />
        <ChoiceFilter
          single
          name="region"
          label="Region"
          options={[...new Set(scopes.map(({ region }) => region))]}
        />
        <ChoiceFilter single name="type" label="Type" options={types.map(({ type }) => type).toSorted()} />
        <ChoiceFilter
          single
          name="attached"
          label="Attached"
          options={[
            { value: 'true', label: 'To a managed object' },
            { value: 'false', label: 'To nothing' },
          ]}
        />
        {workspaceId && <WorkspaceFilter id={workspaceId} />}
        <ReportFilter />
      </FilterBar>
      <Panel>
        <PagedTable
          list={objects}
          noun="object"
          columns={columnsOf(summary, setShown)}
          rowKey={keyOf}
          empty={
            <EmptyOrNoMatch
              filters={filters}
              title="Nothing that was listed is unmanaged"
              icon={IconCircleCheck}
            >
              Choose a status to see what is managed or expected.
            </EmptyOrNoMatch>
          }
        />
      </Panel>
      <Drawer
        opened={shown !== null}
        onClose={() => setShown(null)}
        position="right"
        size="lg"
        title={shown?.name}
        closeButtonProps={{ 'aria-label': 'Close' }}
      >
        {shown && <Details object={shown} name={accountNames[shown.account]} />}
      </Drawer>
    </>
  );
}
