import { IconCircleCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Action, OpenFinding, Report } from '#contracts/report';
import { duration, number } from '../../text/format.ts';
import { CAUSES } from '../../text/vocabulary.ts';
import { Figures } from '../../ui/figures.tsx';
import { SEVERITY, STATUS, STATUSES } from '../../ui/looks.ts';
import { Columns } from '../../ui/page.tsx';
import { Panel, PanelBody } from '../../ui/panel.tsx';
import { Shares } from '../../ui/shares.tsx';
import { Empty } from '../../ui/states.tsx';
import { byId, Clipped, RowLink, Table, type Column } from '../../ui/table.tsx';
import { Mark } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';

const ACTIONS: Column<Action>[] = [
  { title: 'Severity', width: 104, cell: ({ severity }) => <Mark {...SEVERITY[severity]} /> },
  {
    title: 'Action',
    cell: ({ title, why, path }) => (
      <>
        <RowLink to={path}>{title}</RowLink>
        <p className="muted">{why}</p>
      </>
    ),
  },
];

const OLDEST: Column<OpenFinding>[] = [
  {
    title: 'Severity',
    width: 104,
    needs: 'medium',
    cell: ({ severity }) => <Mark {...SEVERITY[severity]} />,
  },
  {
    title: 'Resource',
    cell: ({ id, address, workspace, cause }) => (
      <RowLink to={`/findings/${id}`} detail={`${workspace} · ${CAUSES[cause].label}`}>
        {address}
      </RowLink>
    ),
  },
  { title: 'Owner', width: 140, needs: 'medium', cell: ({ owner }) => <Clipped>{owner}</Clipped> },
  { title: 'Found', width: 96, end: true, cell: ({ firstSeenAt }) => <Ago at={firstSeenAt} /> },
];

const BY_CAUSE: Column<Report['causes'][number]>[] = [
  { title: 'Cause', cell: ({ cause }) => CAUSES[cause].label },
  { title: 'Opened', width: 68, end: true, cell: ({ opened }) => number(opened) },
  { title: 'Resolved', width: 72, end: true, cell: ({ resolved }) => number(resolved) },
  { title: 'Open', width: 76, end: true, cell: ({ open }) => number(open) },
];

function hours(value: number | null): string {
  return value === null ? '–' : duration(value * 3_600_000);
}

/** The heart of a report. The full one, with every section, is a page of its own. */
export function ReportView({ report, archive }: { report: Report; archive: ReactNode }): ReactNode {
  const { actions, drift, previousDrift: before, coverage, oldest, causes } = report;
  const shares = [
    ...STATUSES.map((status) => ({ ...STATUS[status], value: coverage[status] })),
    { label: 'Not scanned', tone: 'neutral' as const, value: coverage.unscanned },
  ];
  return (
    <>
      <Figures
        of={[
          { label: 'Drift opened', value: drift.opened, note: `${number(before.opened)} the week before` },
          { label: 'Resolved', value: drift.resolved, note: `${number(before.resolved)} the week before` },
          { label: 'Still open', value: drift.open, note: `${number(before.open)} the week before` },
          {
            label: 'Median time to resolve',
            value: hours(drift.medianHours),
            note:
              before.medianHours === null
                ? 'None resolved the week before'
                : `${hours(before.medianHours)} the week before`,
          },
        ]}
      />
      <Columns
        aside={
          <>
            <Panel title="Coverage">
              <PanelBody>
                <Shares of={shares} />
              </PanelBody>
            </Panel>
            {causes.length > 0 && (
              <Panel title="Drift by cause">
                <Table rows={causes} columns={BY_CAUSE} rowKey={({ cause }) => cause} />
              </Panel>
            )}
            {archive}
          </>
        }
      >
        <Panel title="To do this week">
          {actions.length > 0 ? (
            <Table rows={actions} columns={ACTIONS} rowKey={({ title }) => title} />
          ) : (
            <Empty title="Nothing" icon={IconCircleCheck}>
              No drift, lock or pin needs anyone.
            </Empty>
          )}
        </Panel>
        {oldest.count > 0 && (
          <Panel title="Oldest open findings" hint={`${oldest.items.length} of ${number(oldest.count)}`}>
            <Table rows={oldest.items} columns={OLDEST} rowKey={byId} />
          </Panel>
        )}
      </Columns>
    </>
  );
}
