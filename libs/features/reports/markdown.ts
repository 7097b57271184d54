import { capitalize } from 'es-toolkit';
import type { Report } from '#contracts/report';
import { isFigure, outline, statusCounts, type Cell, type Table } from './outline.ts';
import {
  headlines,
  NO_FIGURE,
  number,
  reportDates,
  reportTitle,
  whenNoActions,
  type Figure,
} from './phrases.ts';

/** An underscore inside a word means nothing in Markdown, and addresses are full of them. */
function text(value: string): string {
  return value
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .replaceAll(/[\\`*[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])/g, '\\$&');
}

function link(label: string, path: string | null, base: string | null): string {
  return base === null || path === null ? text(label) : `[${text(label)}](${base}${path})`;
}

function cell(value: Cell, base: string | null): string {
  if (typeof value === 'number') return number(value);
  if (typeof value === 'string') return text(value);
  if (Array.isArray(value)) return value.map((one) => cell(one, base)).join(', ');
  if ('count' in value) return link(number(value.count), value.path, base);
  if ('severity' in value) return value.severity;
  return link(value.text, value.path, base) + (value.note ? ` (${text(value.note)})` : '');
}

function table({ columns, rows, more }: Table, base: string | null): string {
  const rules = columns.map((_, index) => (rows.some((row) => isFigure(row[index])) ? '--:' : '---'));
  const lines = [columns, rules, ...rows.map((row) => row.map((value) => cell(value, base)))];
  return (
    lines.map((line) => `| ${line.join(' | ')} |`).join('\n') +
    (more > 0 ? `\n\nAnd ${number(more)} more.` : '')
  );
}

function figureCell({ value, path }: Figure): Cell {
  return path ? { text: value, path } : value;
}

/** With no dashboard's address, it has no links. */
export function reportMarkdown(report: Report, base: string | null): string {
  const actions = report.actions.map(
    ({ severity, title, why, path }, index) =>
      `${index + 1}. **${link(title, path, base)}** (${severity}). ${text(why)}`,
  );
  const figures = headlines(report).map((one) => [
    one.label,
    figureCell(one),
    one.lastWeek ? figureCell(one.lastWeek) : NO_FIGURE,
  ]);
  const blocks = [
    `# ${text(reportTitle(report))}`,
    text(reportDates(report)),
    '## To do this week',
    actions.join('\n') || whenNoActions(report),
    '## In figures',
    table({ columns: ['Figure', 'This week', 'Last week'], rows: figures, more: 0 }, base),
    ...outline(report).flatMap(({ heading, summary, figure, tables }) => [
      `## ${heading}`,
      summary,
      ...(figure === 'coverage' ? [table(coverageTable(report), base)] : []),
      ...tables.map((one) => table(one, base)),
    ]),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function coverageTable(report: Report): Table {
  const counts = statusCounts(report);
  return { columns: counts.map(({ label }) => capitalize(label)), rows: [counts], more: 0 };
}
