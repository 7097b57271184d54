import { Box } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { ChartProps } from './chart.tsx';
import { Legend } from './shares.tsx';
import { Loading } from './states.tsx';

// Chart.js is a fifth of the first load, and no page needs it to be usable. Suspense would add 300 ms.
const CHART_CODE = {
  queryKey: ['chart code'],
  queryFn: async () => (await import('./chart.tsx')).default,
  staleTime: Infinity,
  throwOnError: true,
};

/** With a legend of the latest values, which is also what a screen reader gets. */
export function TimeChart(props: ChartProps): ReactNode {
  const { data: Chart } = useQuery(CHART_CODE);
  return (
    <div>
      <Box h={170} pos="relative" miw={0}>
        {Chart ? <Chart {...props} /> : <Loading />}
      </Box>
      <Legend of={props.series.map(({ values, ...look }) => ({ ...look, value: values.at(-1) ?? 0 }))} />
    </div>
  );
}
