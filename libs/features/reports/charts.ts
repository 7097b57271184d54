import type { DriftWeek, Report } from '#contracts/report';
import { CAUSES } from '#contracts/words';
import { link, Markup, markup } from './markup.ts';
import { statusCounts } from './outline.ts';
import { number } from './phrases.ts';
import { ACCENT, FONT, MUTED, OPENED, RESOLVED, RULE, STATUS_COLOURS, STYLE } from './theme.ts';

const WEEKS_IN_MAIL = 6;

interface Series {
  label: string;
  data: number[];
}

/** The same text in every report, so that a hash can allow it. Each canvas carries its own settings. */
export const DRAW_CHARTS = `Chart.defaults.font.family = ${JSON.stringify(FONT)};
Chart.defaults.color = '${MUTED}';
for (const canvas of document.querySelectorAll('canvas')) new Chart(canvas, JSON.parse(canvas.dataset.chart));`;

/** Drawn once, large and still, so that it is sharp and whole on paper. */
function chart(
  caption: string,
  type: 'bar' | 'line',
  labels: string[],
  datasets: Series[],
  sideways = false,
): Markup {
  const options = {
    indexAxis: sideways ? 'y' : 'x',
    responsive: false,
    animation: false,
    devicePixelRatio: 3,
    interaction: { mode: 'index', intersect: false },
    plugins: {
      legend: { display: datasets.length > 1, position: 'bottom', labels: { boxWidth: 10, boxHeight: 10 } },
    },
    scales: {
      [sideways ? 'y' : 'x']: {
        grid: { display: false },
        ticks: { maxRotation: 0, autoSkip: !sideways, font: { size: 11 } },
      },
      [sideways ? 'x' : 'y']: {
        beginAtZero: true,
        border: { display: false },
        grid: { color: RULE },
        ticks: { precision: 0, maxTicksLimit: 5 },
      },
    },
  };
  const settings = JSON.stringify({ type, data: { labels, datasets }, options });
  const described = datasets.map(({ label, data }) => `${label}: ${data.join(', ')}.`).join(' ');
  return markup`<figure><figcaption>${caption}</figcaption>
    <canvas width="420" height="220" role="img" aria-label="${described}" data-chart="${settings}">${described}</canvas></figure>`;
}

function series(label: string, colour: string, data: number[]): Series {
  return {
    ...{ backgroundColor: colour, borderColor: colour, borderRadius: 2, maxBarThickness: 48 },
    label,
    data,
  };
}

export function trendCharts({ trend, causes }: Report): Markup {
  const weeks = trend.map(({ week }) => week.slice(-3));
  const flow = [
    series(
      'Opened',
      OPENED,
      trend.map(({ opened }) => opened),
    ),
    series(
      'Resolved',
      RESOLVED,
      trend.map(({ resolved }) => resolved),
    ),
  ];
  const stillOpen = (rows: { open: number }[]): Series[] => [
    series(
      'To act on',
      ACCENT,
      rows.map(({ open }) => open),
    ),
  ];
  // One point makes no line.
  const second =
    trend.length > 1
      ? chart("To act on at each week's end", 'line', weeks, stillOpen(trend))
      : chart(
          'To act on, by cause',
          'bar',
          causes.map(({ cause }) => CAUSES[cause].label),
          stillOpen(causes),
          true,
        );
  return markup`<div class="charts">${chart('Opened and resolved, by week', 'bar', weeks, flow)}${second}</div>`;
}

/** A table's cell, which is the one shape that every mail program draws. */
function block(share: number, colour: string, height: number): Markup | false {
  const style = `width:${(100 * share).toFixed(2)}%;min-width:2px;height:${height}px;padding:0;background:${colour}`;
  return share > 0 && markup`<td style="${style}"></td>`;
}

function bar(cells: (Markup | false)[]): Markup {
  return markup`<table role="presentation" style="width:100%;border-collapse:collapse"><tr>${cells}</tr></table>`;
}

export function trendBars({ trend }: Report): Markup {
  const weeks = trend.slice(-WEEKS_IN_MAIL);
  const most = Math.max(1, ...weeks.flatMap(({ opened, resolved }) => [opened, resolved]));
  const measure = (count: number, colour: string): Markup =>
    markup`<td align="right" style="width:8%;padding:2px 8px">${number(count)}</td>
      <td style="width:32%">${bar([block(count / most, colour, 10), new Markup('<td style="padding:0"></td>')])}</td>`;
  const row = ({ week, opened, resolved }: DriftWeek): Markup =>
    markup`<tr><td style="white-space:nowrap">${week}</td>${measure(opened, OPENED)}${measure(resolved, RESOLVED)}</tr>`;
  const head = (name: string, span: number): Markup =>
    markup`<th align="left" colspan="${span}" style="${STYLE.head}">${name}</th>`;
  return markup`<table style="${STYLE.table};margin-bottom:16px">
    <tr>${head('Week', 1)}${head('Opened', 2)}${head('Resolved', 2)}</tr>${weeks.map(row)}</table>`;
}

export function coverageBar(report: Report, base: string | null): Markup {
  const parts = statusCounts(report);
  const key = parts.map(
    ({ status, label, count, path }) =>
      markup`<span style="display:inline-block;margin-right:16px;white-space:nowrap"><span style="color:${STATUS_COLOURS[status]}">&#9632;</span> ${link(markup`<b>${number(count)}</b> ${label}`, path, base)}</span> `,
  );
  return markup`${bar(parts.map(({ count, status }) => block(count / report.coverage.workspaces, STATUS_COLOURS[status], 14)))}
    <p style="margin:6px 0 14px;font-size:13px">${key}</p>`;
}
