import { Button, Group, Menu } from '@mantine/core';
import { IconDownload, IconPrinter } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { StoredReport } from '#contracts/report';
import { findingsPath, reportPath } from '#contracts/report-links';
import { apiUrl } from '../../api/client.ts';
import { useList, useResource } from '../../api/queries.ts';
import { ChoiceFilter } from '../../ui/filters.tsx';
import { Counted } from '../../ui/links.tsx';
import { useFacets } from '../../ui/owner-filters.tsx';
import { Page } from '../../ui/page.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { byId, PagedTable, RowLink, type Column } from '../../ui/table.tsx';
import { LocalTime } from '../../ui/time.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { ReportView } from './report-view.tsx';

const FILES = [
  ['html', 'HTML'],
  ['md', 'Markdown'],
  ['csv', 'CSV'],
  ['json', 'JSON'],
] as const;
const RECENT = [
  { value: 'current', label: 'This week' },
  { value: 'last', label: 'Last week' },
];

const STORED: Column<StoredReport>[] = [
  {
    title: 'Week',
    cell: ({ week, team }) => (
      <RowLink to={reportPath({ week, team })} detail={team}>
        {week}
      </RowLink>
    ),
  },
  {
    title: 'Opened',
    width: 76,
    end: true,
    cell: (report) => <Counted count={report.drift.opened} to={findingsPath(report, 'opened')} />,
  },
  {
    title: 'Resolved',
    width: 90,
    end: true,
    cell: (report) => <Counted count={report.drift.resolved} to={findingsPath(report, 'resolved')} />,
  },
];

function Files({ team, week }: { team?: string; week: string }): ReactNode {
  return (
    <>
      <Button
        component="a"
        href={apiUrl('reports/{week}', { week, team, format: 'html' })}
        target="_blank"
        leftSection={<IconPrinter size={14} aria-hidden />}
      >
        Open the full report
      </Button>
      <Menu>
        <Menu.Target>
          <Button leftSection={<IconDownload size={14} aria-hidden />}>Download</Button>
        </Menu.Target>
        <Menu.Dropdown>
          {FILES.map(([format, label]) => (
            <Menu.Item
              key={format}
              component="a"
              href={apiUrl('reports/{week}', { week, team, format })}
              download={`driftline-${week}.${format}`}
            >
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </>
  );
}

export default function ReportsPage(): ReactNode {
  const { id = 'current' } = useParams();
  const { week = id, team } = useUrlState('week', 'team').values;
  const report = useResource('reports/{week}', { week, team });
  const stored = useList('reports', { team: team ?? '', limit: 10 });
  const teams = useFacets()?.teams;
  const shown = report.data;
  const archive = (
    <Panel title="Sent reports">
      <PagedTable
        list={stored}
        noun="report"
        columns={STORED}
        rowKey={byId}
        empty={<Empty title="None yet">The first is made when this week ends.</Empty>}
      />
    </Panel>
  );
  return (
    <Page
      title={shown ? `Report for ${shown.week}` : 'Reports'}
      about={
        shown && (
          <span>
            {shown.team ?? 'The whole fleet'}, from <LocalTime at={shown.from} /> to{' '}
            <LocalTime at={shown.to} />
            {!shown.complete && '. The week is still running.'}
          </span>
        )
      }
      actions={<Files team={team} week={shown?.week ?? week} />}
    >
      <Group gap={8} className="no-print">
        <ChoiceFilter
          single
          name="week"
          label="Week"
          options={[...RECENT, ...new Set(stored.data?.map((one) => one.week))]}
        />
        <ChoiceFilter single name="team" label="Team" options={teams} />
      </Group>
      <Loaded query={report}>{(data) => <ReportView report={data} archive={archive} />}</Loaded>
    </Page>
  );
}
