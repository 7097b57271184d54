import { IconCircleCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Action, OpenFinding, OwnerRow, Report } from '#contracts/report';
import { findingsPath, workspacesPath } from '#contracts/report-links';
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
import { TextLink } from '../../ui/links.tsx';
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

/** The number, as a link to exactly the rows that it counts. */
function Counted({ count, to }: { count: number; to: string | null }): ReactNode {
  return to && count > 0 ? <TextLink to={to}>{number(count)}</TextLink> : number(count);
}

function ByCause({ report }: { report: Report }): ReactNode {
  const columns: Column<Report['causes'][number]>[] = [
    { title: 'Cause', cell: ({ cause }) => CAUSES[cause].label },
    {
      title: 'Opened',
      width: 68,
      end: true,
      cell: ({ cause, opened }) => <Counted count={opened} to={findingsPath(report, 'opened', { cause })} />,
    },
    {
      title: 'Resolved',
      width: 72,
      end: true,
      cell: ({ cause, resolved }) => (
        <Counted count={resolved} to={findingsPath(report, 'resolved', { cause })} />
      ),
    },
    {
      title: 'To act on',
      width: 88,
      end: true,
      cell: ({ cause, open }) => <Counted count={open} to={findingsPath(report, 'open', { cause })} />,
    },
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
  const columns: Column<OwnerRow>[] = [
    { title: words(owner), cell: ({ name }) => <Clipped>{name}</Clipped> },
    {
      title: 'Drifted',
      width: 84,
      end: true,
      cell: ({ name, drifted, workspaces }) => (
        <>
          <Counted count={drifted} to={name && workspacesPath(report, ['drifted'], { [owner]: name })} /> of{' '}
          <Counted count={workspaces} to={name && workspacesPath(report, [], { [owner]: name })} />
        </>
      ),
    },
    {
      title: 'To act on',
      width: 88,
      end: true,
      cell: ({ name, open }) => (
        <Counted count={open} to={name && findingsPath(report, 'open', { [owner]: name })} />
      ),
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
  const lastWeek = (figure: string): string =>
    previousCoverage.workspaces > previousCoverage.unscanned
      ? `${figure} the week before`
      : 'The week before was not watched';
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
            {
              label: 'Findings opened',
              value: drift.opened,
              note: lastWeek(number(before.opened)),
              to: findingsPath(report, 'opened'),
            },
            {
              label: 'Resolved',
              value: drift.resolved,
              note: lastWeek(number(before.resolved)),
              to: findingsPath(report, 'resolved'),
            },
            {
              label: 'To act on',
              value: drift.open,
              note: `${report.snoozed > 0 ? `${number(report.snoozed)} more snoozed. ` : ''}${lastWeek(number(before.open))}`,
              to: findingsPath(report, 'open'),
            },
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
            <InventoryPanel accounts={report.inventory} />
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
