import { IconPuzzle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Shift } from '#contracts/shift';
import { useList } from '../../api/queries.ts';
import { someOf, words } from '../../text/format.ts';
import { Counted } from '../../ui/links.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { agoColumn, byId, PagedTable, RowLink, type Column } from '../../ui/table.tsx';
import { Badge, Mark } from '../../ui/tag.tsx';
import { RECOVERY, SHIFT_STATUS, STANDING } from './looks.ts';

const COLUMNS: Column<Shift>[] = [
  { title: 'Status', width: 128, cell: ({ status }) => <Mark {...SHIFT_STATUS[status]} /> },
  {
    title: 'Shift',
    cell: ({ id, title, impact, recovery, status, affected, counts }) => (
      <RowLink
        to={`/shifts/${id}`}
        tags={recovery && <Badge {...RECOVERY[recovery]} />}
        detail={status === 'open' && `${words(impact.confidence)} in ${someOf(affected, counts.affected)}`}
      >
        {title}
      </RowLink>
    ),
  },
  ...(
    [
      ['affected', 'affected', 'medium'],
      ['unaffected', 'unaffected', 'wide'],
      ['not-moved', 'notMoved', 'wide'],
    ] as const
  ).map(([standing, field, needs]) => ({
    ...{ title: STANDING[standing].label, width: 90, needs, end: true },
    cell: ({ id, counts }: Shift) => (
      <Counted count={counts[field]} to={`/shifts/${id}?standing=${standing}`} />
    ),
  })),
  agoColumn('First seen', 'medium', ({ firstSeen }) => firstSeen.at),
];

export function ShiftsPanel(): ReactNode {
  return (
    <Panel title="Shifts" hint="Provider upgrades, and what they did to plans">
      <PagedTable
        list={useList('shifts', { limit: 10 })}
        noun="shift"
        columns={COLUMNS}
        rowKey={byId}
        empty={
          <Empty title="No provider has changed version" icon={IconPuzzle}>
            When one does, both versions are planned against the same state. Choose Try a version to look
            ahead.
          </Empty>
        }
      />
    </Panel>
  );
}
