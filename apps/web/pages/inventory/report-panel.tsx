import type { ReactNode } from 'react';
import type { InventoryWeek } from '#contracts/inventory';
import type { Report } from '#contracts/report';
import { objectsPath } from '#contracts/report-links';
import { managedShare } from '#contracts/shares';
import { number } from '../../text/format.ts';
import { Counted } from '../../ui/links.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Clipped, Table, type Column } from '../../ui/table.tsx';

const ROWS = 10;

export function InventoryPanel({ report }: { report: Report }): ReactNode {
  const accounts = report.inventory;
  const columns: Column<InventoryWeek>[] = [
    { title: 'Account', cell: ({ account, name }) => <Clipped>{name ?? account}</Clipped> },
    { title: 'Managed', width: 76, end: true, cell: managedShare },
    {
      title: 'Unmanaged',
      width: 96,
      end: true,
      cell: ({ account, unmanaged, hasRows }) => (
        <Counted count={unmanaged} to={hasRows ? objectsPath(report, account) : null} />
      ),
    },
  ];
  if (accounts.length === 0) return null;
  const worst = accounts.toSorted((a, b) => b.unmanaged - a.unmanaged).slice(0, ROWS);
  return (
    <Panel
      title="Objects in no state"
      hint={accounts.length > ROWS && `${ROWS} of ${number(accounts.length)}`}
    >
      <Table rows={worst} columns={columns} rowKey={({ account }) => account} />
    </Panel>
  );
}
