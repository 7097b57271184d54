import { SimpleGrid } from '@mantine/core';
import { IconChartLine } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Cause } from '#contracts/finding';
import type { Overview, TrendPoint } from '#contracts/overview';
import { withQuery } from '../../api/client.ts';
import { useResource } from '../../api/queries.ts';
import { CAUSES } from '#contracts/words';
import { inAccount } from '../../ui/owner-filters.tsx';
import { Panel, PanelBody } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { TimeChart } from '../../ui/time-chart.tsx';
import { useUrlChoice } from '../../ui/url-state.ts';
import { largestSeries } from './series.ts';

const RANGES = {
  '1d': { label: 'Day' },
  '7d': { label: 'Week', initial: true },
  '30d': { label: 'Month' },
  '90d': { label: 'Quarter' },
  '1y': { label: 'Year' },
};

function Charts({ points }: { points: TrendPoint[] }): ReactNode {
  if (points.length < 2)
    return (
      <Empty title="No trend yet" icon={IconChartLine}>
        It starts when the first workspace is found.
      </Empty>
    );
  const times = points.map(({ at }) => Date.parse(at));
  const charts = {
    'To act on, by cause': largestSeries(
      points.map(({ byCause }) => byCause),
      (cause) => ({ label: CAUSES[cause as Cause].label, to: withQuery('/findings', { cause }) }),
    ),
    'To act on, by account': largestSeries(
      points.map(({ byAccount }) => byAccount),
      (account) => ({ label: account || 'No account', to: withQuery('/findings', inAccount(account)) }),
    ),
  };
  return (
    <SimpleGrid minColWidth={280} autoFlow="auto-fit" spacing={0}>
      {Object.entries(charts).map(([label, series]) => (
        <PanelBody key={label}>
          <h3 className="muted">{label}</h3>
          <TimeChart label={label} times={times} series={series} />
        </PanelBody>
      ))}
    </SimpleGrid>
  );
}

/** The chart ends with the overview's own figures, so that the two cannot disagree. */
function pointOfNow({ statuses, causes, accounts }: Overview, last: TrendPoint | undefined): TrendPoint {
  return {
    // The browser's clock may be behind the server's.
    at: new Date(Math.max(Date.now(), last ? Date.parse(last.at) + 1000 : 0)).toISOString(),
    statuses,
    byCause: Object.fromEntries(causes.map(({ cause, findings }) => [cause, findings])),
    byAccount: Object.fromEntries(
      accounts
        .filter(({ findings }) => findings > 0)
        .map(({ account, findings }) => [account ?? '', findings]),
    ),
  };
}

export function TrendsPanel(overview: Overview): ReactNode {
  const trend = useResource('overview/trend', { range: useUrlChoice('range', RANGES) });
  return (
    <Panel title="Trends" actions={<Tabs compact name="range" label="Time range" choices={RANGES} />}>
      <Loaded query={trend}>
        {({ items }) => <Charts points={[...items, pointOfNow(overview, items.at(-1))]} />}
      </Loaded>
    </Panel>
  );
}
