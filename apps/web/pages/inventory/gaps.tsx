import type { ReactNode } from 'react';
import type { InventoryScope, InventorySummary } from '#contracts/inventory';
import { count, number, someOf, words } from '../../text/format.ts';
import { WorkspaceLink } from '../../ui/links.tsx';
import { Callout, Fold, Panel, PanelBody } from '../../ui/panel.tsx';
import { Clipped, Table, type Column } from '../../ui/table.tsx';
import { Ago } from '../../ui/time.tsx';
import { accountName } from './looks.ts';

const MOST_CALLOUTS = 3;

const typeName = (type: string): string => (type === '*' ? 'any type' : type);

/** What could not be read. It comes first, since every figure below leaves it out. */
export function Gaps(summary: InventorySummary): ReactNode {
  const { scopes, unreadStates } = summary;
  const failing = scopes.filter(({ failed }) => failed.length > 0);
  const more = Math.max(0, failing.length - MOST_CALLOUTS) + Math.max(0, unreadStates.length - MOST_CALLOUTS);
  return (
    <>
      {unreadStates.slice(0, MOST_CALLOUTS).map(({ workspace, workspaceId, message }) => (
        <Callout
          key={workspaceId}
          tone="doubt"
          title={
            <>
              The state of <WorkspaceLink id={workspaceId} name={workspace} /> could not be read
            </>
          }
        >
          <p>{message} Until then, a new object that it may hold is unknown.</p>
        </Callout>
      ))}
      {failing.slice(0, MOST_CALLOUTS).map(({ account, region, failed }) => (
        <Callout
          key={`${account} ${region}`}
          tone="doubt"
          title={`Not listed in ${accountName(summary, account)} ${region}: ${someOf(failed.map(({ type }) => typeName(type)))}`}
        >
          <p>
            {words(failed[0]?.reason ?? '')}. {failed[0]?.message}
          </p>
        </Callout>
      ))}
      {more > 0 && <p className="muted">And {number(more)} more that could not be read.</p>}
    </>
  );
}

const SCOPES: Column<InventoryScope>[] = [
  { title: 'Region', width: 130, cell: ({ region }) => region },
  { title: 'Types', width: 70, end: true, cell: ({ types }) => number(types) },
  {
    title: 'Failed',
    needs: 'medium',
    cell: ({ failed }) => (
      <Clipped>
        {failed.map(({ type, reason }) => `${typeName(type)} (${reason})`).join(', ') || null}
      </Clipped>
    ),
  },
  {
    title: 'No working list',
    needs: 'wide',
    cell: ({ unsupported }) => <Clipped>{unsupported.map(typeName).join(', ') || null}</Clipped>,
  },
  { title: 'Listed', width: 100, needs: 'medium', end: true, cell: ({ listedAt }) => <Ago at={listedAt} /> },
];

export function Scopes(summary: InventorySummary): ReactNode {
  const { scopes } = summary;
  const columns: Column<InventoryScope>[] = [
    {
      title: 'Account',
      width: 150,
      cell: ({ account }) => <Clipped>{accountName(summary, account)}</Clipped>,
    },
    ...SCOPES,
  ];
  return (
    <Panel>
      <PanelBody>
        <Fold
          label={`What was listed: ${count(scopes.length, 'region')} of ${count(new Set(scopes.map(({ account }) => account)).size, 'account')}`}
        >
          <Table rows={scopes} columns={columns} rowKey={({ account, region }) => `${account} ${region}`} />
        </Fold>
      </PanelBody>
    </Panel>
  );
}
