import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import type { InventorySummary, ObjectCounts } from '#contracts/inventory';
import { IN_SHARE, managedShare } from '#contracts/shares';
import { withQuery } from '../../api/client.ts';
import { number } from '../../text/format.ts';
import { Counted } from '../../ui/links.tsx';
import { Panel, PanelBody } from '../../ui/panel.tsx';
import { RowLink, Table, type Column } from '../../ui/table.tsx';
import { TimeChart } from '../../ui/time-chart.tsx';
import { useNow } from '../../ui/time.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { accountName, OBJECT_STATUS } from './looks.ts';
import css from './share.module.css';

const ROWS = 6;

/** A type without its provider's name, and with spaces at which a line can break. */
const shortened = (name: string): string => name.replace(/^[a-z]+_/, '').replaceAll('_', ' ');

function ShareBar(counts: ObjectCounts): ReactNode {
  return (
    <div className={css.share}>
      <div className={css.bar} aria-hidden>
        {IN_SHARE.filter((status) => counts[status] > 0).map((status) => (
          <span key={status} data-tone={OBJECT_STATUS[status].tone} style={{ flex: counts[status] }} />
        ))}
      </div>
      {managedShare(counts)}
    </div>
  );
}

/** Those with the most unmanaged objects. A click narrows the whole page to one. */
function Breakdown<By extends 'account' | 'type'>({
  by,
  title,
  rows,
  nameOf,
}: {
  by: By;
  title: string;
  rows: (ObjectCounts & Record<By, string>)[];
  nameOf: (value: string) => string;
}): ReactNode {
  const { values } = useUrlState('account', 'type');
  const narrowedTo = (value: string, status?: string): string =>
    withQuery('/inventory', { ...values, [by]: value, status });
  const columns: Column<(typeof rows)[number]>[] = [
    { title, cell: (row) => <RowLink to={narrowedTo(row[by])}>{nameOf(row[by])}</RowLink> },
    {
      title: 'Unmanaged',
      width: 90,
      end: true,
      cell: (row) => <Counted count={row.unmanaged} to={narrowedTo(row[by], 'unmanaged')} />,
    },
    { title: 'Managed', width: 104, cell: ShareBar },
  ];
  const counted = rows.filter((row) => IN_SHARE.some((status) => row[status] > 0));
  const worst = counted.toSorted((a, b) => b.unmanaged - a.unmanaged).slice(0, ROWS);
  return (
    <Panel title={`By ${by}`} hint={counted.length > ROWS && `${ROWS} of ${number(counted.length)}`}>
      <Table rows={worst} columns={columns} rowKey={(row) => row[by]} />
    </Panel>
  );
}

export function ManagedShare(summary: InventorySummary): ReactNode {
  const { history, totals, accounts, types } = summary;
  const narrowed = useUrlState('account', 'type').values;
  const now = useNow();
  const days = history.map((counts) => ({ at: Date.parse(counts.day), counts }));
  const points = [...days, { at: now, counts: totals }];
  const series = IN_SHARE.map((status) => ({
    ...OBJECT_STATUS[status],
    to: withQuery('/inventory', { ...narrowed, status }),
    values: points.map(({ counts }) => counts[status]),
  })).filter(({ values }) => values.some((value) => value > 0));
  return (
    <SimpleGrid minColWidth={310} autoFlow="auto-fit">
      <Panel title="Objects" hint="By day">
        <PanelBody>
          <TimeChart
            label="Managed and unmanaged objects by day"
            times={points.map(({ at }) => at)}
            series={series}
          />
        </PanelBody>
      </Panel>
      <Breakdown by="account" title="Account" rows={accounts} nameOf={(id) => accountName(summary, id)} />
      <Breakdown by="type" title="Type" rows={types} nameOf={shortened} />
    </SimpleGrid>
  );
}
