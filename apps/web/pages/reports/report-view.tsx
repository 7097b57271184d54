import { IconCircleCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Action, OpenFinding, OwnerRow, Report } from '#contracts/report';
import { findingsPath, groupName, weekBefore, workspacesPath } from '#contracts/report-links';
import { duration, number, words } from '../../text/format.ts';
import { CAUSES } from '#contracts/words';
import { Breakable } from '../../ui/breakable.tsx';
import { Figures } from '../../ui/figures.tsx';
import { SEVERITY, STATUS, STATUSES } from '../../ui/looks.ts';
import { Columns } from '../../ui/page.tsx';
import { Callout, Panel, PanelBody } from '../../ui/panel.tsx';
import { Shares } from '../../ui/shares.tsx';
import { Empty } from '../../ui/states.tsx';
import { byId, Clipped, RowLink, Table, type Column } from '../../ui/table.tsx';
import { Mark } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import { Counted } from '../../ui/links.tsx';
import { InventoryPanel } from '../inventory/report-panel.tsx';

const ACTIONS: Column<Action>[] = [
  { title: 'Severity', width: 104, cell: ({ severity }) => <Mark {...SEVERITY[severity]} /> },
  {
    title: 'Action',
    cell: ({ title, why, path }) => (
      <>
        <RowLink to={path}>{title}</RowLink>
        <p className="muted">
          <Breakable>{why}</Breakable>
        </p>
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

const FLOW = [
  { counted: 'opened', title: 'Opened', width: 68 },
  { counted: 'resolved', title: 'Resolved', width: 72 },
  { counted: 'open', title: 'To act on', width: 88 },
] as const;

function ByCause({ report }: { report: Report }): ReactNode {
  const columns: Column<Report['causes'][number]>[] = [
    { title: 'Cause', cell: ({ cause }) => CAUSES[cause].label },
    ...FLOW.map(({ counted, ...column }) => ({
      ...column,
      end: true,
      cell: (row: Report['causes'][number]) => (
        <Counted count={row[counted]} to={findingsPath(report, counted, { cause: row.cause })} />
      ),
    })),
  ];
  if (report.causes.length === 0) return null;
  return (
    <Panel title="Findings by cause">
      <Table rows={report.causes} columns={columns} rowKey={({ cause }) => cause} />
    </Panel>
  );
}

function ByOwner({ report, owner }: { report: Report; owner: 'account' | 'environment' }): ReactNode {
  const { items, count } = report[`${owner}s`];
  const only = (name: string | null): Record<string, string> => ({ group: groupName(owner, name) });
  const columns: Column<OwnerRow>[] = [
    { title: words(owner), cell: ({ name }) => <Clipped>{name ?? `No ${owner}`}</Clipped> },
    {
      title: 'Drifted',
      width: 84,
      end: true,
      cell: ({ name, drifted, workspaces }) => (
        <p>
          <Counted count={drifted} to={workspacesPath(report, ['drifted'], only(name))} /> of{' '}
          <Counted count={workspaces} to={workspacesPath(report, [], only(name))} />
        </p>
      ),
    },
    {
      title: 'To act on',
      width: 88,
      end: true,
      cell: ({ name, open }) => <Counted count={open} to={findingsPath(report, 'open', only(name))} />,
    },
  ];
  if (!items.some(({ name }) => name)) return null;
  return (
    <Panel title={`By ${owner}`} hint={count > items.length && `${items.length} of ${number(count)}`}>
      <Table rows={items} columns={columns} rowKey={({ name }) => name ?? ''} />
    </Panel>
  );
}

function hours(value: number | null): string {
  return value === null ? '–' : duration(value * 3_600_000);
}

/** The heart of a report. The full one, with every section, is a page of its own. */
export function ReportView({ report, archive }: { report: Report; archive: ReactNode }): ReactNode {
  const { actions, drift, previousDrift: before, coverage, previousCoverage, oldest } = report;
  const lastWeek = (figure: ReactNode): ReactNode =>
    previousCoverage.workspaces > previousCoverage.unscanned ? (
      <>{figure} the week before</>
    ) : (
      'The week before was not watched'
    );
  const snoozed = report.snoozed > 0 && (
    <>
      <Counted count={report.snoozed} to={findingsPath(report, 'snoozed')} /> more snoozed.{' '}
    </>
  );
  const shares = [
    ...STATUSES.map((status) => ({
      ...STATUS[status],
      value: coverage[status],
      to: workspacesPath(report, [status]),
    })),
    {
      label: 'Not scanned',
      tone: 'neutral' as const,
      value: coverage.unscanned,
      to: workspacesPath(report, ['unscanned']),
    },
  ];
  return (
    <>
      {report.watched ? (
        <Figures
          of={[
            ...FLOW.map(({ counted, title }) => ({
              label: counted === 'opened' ? 'Findings opened' : title,
              value: drift[counted],
              note: (
                <>
                  {counted === 'open' && snoozed}
                  {lastWeek(
                    <Counted count={before[counted]} to={findingsPath(weekBefore(report), counted)} />,
                  )}
                </>
              ),
              to: findingsPath(report, counted),
            })),
            {
              label: 'Median time to resolve',
              value: hours(drift.medianHours),
              note: lastWeek(before.medianHours === null ? 'None resolved' : hours(before.medianHours)),
            },
          ]}
        />
      ) : (
        <Callout tone="doubt" title="Not watched">
          No scan ran in this week, so nothing is known about it.
        </Callout>
      )}
      <Columns
        aside={
          <>
            <Panel title="Coverage of workspaces">
              <PanelBody>
                <Shares of={shares} />
              </PanelBody>
            </Panel>
            <InventoryPanel report={report} />
            <ByOwner report={report} owner="account" />
            <ByOwner report={report} owner="environment" />
            <div className="no-print">{archive}</div>
          </>
        }
      >
        {(report.watched || actions.length > 0) && (
          <Panel title="To do this week">
            {actions.length > 0 ? (
              <Table rows={actions} columns={ACTIONS} rowKey={({ title, why }) => title + why} />
            ) : (
              <Empty title="Nothing" icon={IconCircleCheck}>
                No drift, lock or pin needs anyone.
              </Empty>
            )}
          </Panel>
        )}
        <ByCause report={report} />
        {oldest.count > 0 && (
          <Panel title="Oldest findings to act on" hint={`${oldest.items.length} of ${number(oldest.count)}`}>
            <Table rows={oldest.items} columns={OLDEST} rowKey={byId} />
          </Panel>
        )}
      </Columns>
    </>
  );
}
