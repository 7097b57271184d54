import { Box } from '@mantine/core';
import { lazy, Suspense, type ReactNode } from 'react';
import type { ChartProps } from './chart.tsx';
import { Loading } from './states.tsx';

// Chart.js is a fifth of the first load, and no page needs it to be usable.
const Chart = lazy(() => import('./chart.tsx'));

export function TimeChart(props: ChartProps): ReactNode {
  return (
    <Box h={220} pos="relative" miw={0}>
      <Suspense fallback={<Loading />}>
        <Chart {...props} />
      </Suspense>
    </Box>
  );
}
