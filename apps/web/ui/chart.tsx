import { useComputedColorScheme } from '@mantine/core';
import {
  Chart as ChartJs,
  Filler,
  LinearScale,
  LineElement,
  PointElement,
  Tooltip,
  type ChartOptions,
} from 'chart.js';
import type { ReactNode } from 'react';
import { Line } from 'react-chartjs-2';
import type { Tone } from '../text/vocabulary.ts';
import { localAndUtc } from './time.tsx';
import { timeTicks } from './time-ticks.ts';

ChartJs.register(LineElement, PointElement, LinearScale, Filler, Tooltip);

export interface Series {
  label: string;
  tone: Tone;
  values: number[];
  /** The list of what its latest value counts. */
  to?: string;
}

export interface ChartProps {
  label: string;
  /** One for each of a series' values. */
  times: number[];
  series: Series[];
}

const NEWEST_SHARE = 0.03;

const COLOURS: Record<'light' | 'dark', { text: string; grid: string }> = {
  light: { text: '#5d6373', grid: '#eceef2' },
  dark: { text: '#9aa0b0', grid: '#22252d' },
};

function fillOf(tone: Tone): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${tone}-fill`);
}

function optionsFor(times: number[], { text, grid }: (typeof COLOURS)['light']): ChartOptions<'line'> {
  const axis = timeTicks(times[0] ?? 0, times.at(-1) ?? 0);
  const font = { family: getComputedStyle(document.body).fontFamily, size: 11 };
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: 'index', intersect: false },
    scales: {
      x: {
        type: 'linear',
        bounds: 'data',
        grid: { display: false },
        border: { color: grid },
        afterBuildTicks: (scale) => (scale.ticks = axis.ticks.map((value) => ({ value }))),
        ticks: {
          color: text,
          font,
          maxRotation: 0,
          autoSkipPadding: 20,
          callback: (at) => axis.format(Number(at)),
        },
      },
      y: {
        stacked: true,
        beginAtZero: true,
        grace: '5%',
        grid: { color: grid },
        border: { display: false },
        ticks: { color: text, font, precision: 0, maxTicksLimit: 5 },
      },
    },
    plugins: {
      tooltip: {
        boxPadding: 4,
        itemSort: (a, b) => b.datasetIndex - a.datasetIndex,
        callbacks: { title: ([item]) => localAndUtc(item?.parsed.x ?? 0) },
      },
    },
  };
}

/** Counts over time, stacked. Each holds until the next, as a count does. */
export default function Chart({ label, times: given, series }: ChartProps): ReactNode {
  // A step has no width until the next one, so the newest value is held a little longer.
  const [first = 0, last = 0] = [given[0], given.at(-1)];
  const times = [...given, last + (last - first) * NEWEST_SHARE];
  const scheme = useComputedColorScheme(undefined, { getInitialValueInEffect: false });
  const datasets = series.map(({ label: name, tone, values }, index) => ({
    label: name,
    data: [...values, values.at(-1) ?? 0].map((y, at) => ({ x: times[at] ?? 0, y })),
    borderColor: fillOf(tone),
    backgroundColor: `${fillOf(tone)}55`,
    borderWidth: 1.5,
    pointRadius: 0,
    stepped: true,
    fill: index === 0 ? 'origin' : '-1',
  }));
  return <Line aria-label={label} data={{ datasets }} options={optionsFor(times, COLOURS[scheme])} />;
}
