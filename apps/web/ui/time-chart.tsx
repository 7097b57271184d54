import { Box } from '@mantine/core';
import { lazy, Suspense, type ReactNode } from 'react';
import type { ChartProps } from './chart.tsx';
import { Legend } from './shares.tsx';
import { Loading } from './states.tsx';

// Chart.js is a fifth of the first load, and no page needs it to be usable.
const Chart = lazy(() => import('./chart.tsx'));

/** With a legend of the latest values, which is also what a screen reader gets. */
export function TimeChart(props: ChartProps): ReactNode {
  return (
    <div>
      <Box h={170} pos="relative" miw={0}>
        <Suspense fallback={<Loading />}>
          <Chart {...props} />
        </Suspense>
      </Box>
      <Legend
        of={props.series.map(({ label, tone, values }) => ({ label, tone, value: values.at(-1) ?? 0 }))}
      />
    </div>
  );
}
