import type { Severity } from '#contracts/finding';
import type { Action, Report } from '#contracts/report';
import { sha256 } from '#util/digest';
import { coverageBar, DRAW_CHARTS, trendBars, trendCharts } from './charts.ts';
import { link, Markup, markup } from './markup.ts';
import { isFigure, outline, type Cell, type LinkCell, type Table } from './outline.ts';
import { headlines, number, reportDates, reportTitle, whenNoActions, type Headline } from './phrases.ts';
import { MUTED, PAGE_CSS, SEVERITY_COLOURS, STYLE } from './theme.ts';

/** Text up to this long stays on one line, so that the longer columns do the wrapping. */
const SHORT = 18;

/** So that a long name wraps at its slashes and dots instead of inside a word. */
function breakable(text: string): Markup {
  if (text.length <= SHORT) return markup`${text}`;
  return markup`${text.split(/(?<=[/.])(?=[a-z])/).map((part, index) => markup`${index > 0 && markup`<wbr>`}${part}`)}`;
}

function badge(severity: Severity): Markup {
  return markup`<span style="${STYLE.badge};${SEVERITY_COLOURS[severity]}">${severity}</span>`;
}

function cell(value: Cell, base: string | null): Markup {
  if (isFigure(value)) {
    const { count, path } = typeof value === 'number' ? { count: value, path: null } : value;
    return markup`<td align="right" style="${STYLE.cell}">${link(number(count), path, base)}</td>`;
  }
  if (Array.isArray(value)) {
    const links = value.map(({ text, path }, index) => markup`${index > 0 && ', '}${link(text, path, base)}`);
    return markup`<td style="${STYLE.cell}">${links}</td>`;
  }
  if (typeof value === 'object' && 'severity' in value) {
    return markup`<td style="${STYLE.cell}">${badge(value.severity)}</td>`;
  }
  const { text, path, code, note }: LinkCell = typeof value === 'string' ? { text: value, path: '' } : value;
  const content = code ? markup`<code style="${STYLE.code}">${breakable(text)}</code>` : breakable(text);
  const wrap = text.length <= SHORT ? 'white-space:nowrap' : 'min-width:100px;overflow-wrap:anywhere';
  return markup`<td style="${STYLE.cell};${wrap}">${link(content, path, base)}${
    note &&
    markup`<div style="color:${MUTED};font-size:12px;white-space:normal;overflow-wrap:anywhere">${breakable(note)}</div>`
  }</td>`;
}

function table({ columns, rows, more }: Table, base: string | null): Markup {
  const heads = columns.map((name, index) => {
    const side = rows.some((row) => isFigure(row[index])) ? 'right' : 'left';
    return markup`<th scope="col" align="${side}" style="${STYLE.head}">${name}</th>`;
  });
  return markup`<div class="wide"><table style="${STYLE.table}"><thead><tr>${heads}</tr></thead><tbody>
    ${rows.map((row) => markup`<tr>${row.map((value) => cell(value, base))}</tr>\n`)}</tbody></table></div>
    ${more > 0 && markup`<p style="${STYLE.note};font-size:12px">And ${number(more)} more.</p>`}`;
}

function action({ severity, title, why, path }: Action, base: string | null): Markup {
  return markup`<li style="margin:10px 0;overflow-wrap:anywhere"><b>${link(title, path, base)}</b> &nbsp;${badge(severity)}
    <br><span style="color:${MUTED}">${why}</span></li>`;
}

function tile({ label, value, path, lastWeek }: Headline, base: string | null, inRow: number): Markup {
  return markup`<div class="tile" style="${STYLE.tile};width:${Math.floor(100 / inRow)}%"><div style="font-size:12px;font-weight:600">${label}</div>
    <div style="font-size:26px;font-weight:700;line-height:1.25">${link(value, path, base)}</div>
    ${lastWeek && markup`<div style="color:${MUTED};font-size:12px">last week: ${link(lastWeek.value, lastWeek.path, base, 'underlined')}</div>`}</div>`;
}

function sheet(report: Report, base: string | null, trend: Markup): Markup {
  const figures = { coverage: coverageBar(report, base), trend };
  const actions = report.actions.map((one) => action(one, base));
  const parts = outline(report).map(
    ({ heading, summary, figure, tables }) => markup`<section><h2 style="${STYLE.heading}">${heading}</h2>
      <p style="${STYLE.note}">${summary}</p>
      ${figure && figures[figure]}${tables.map((one) => table(one, base))}</section>`,
  );
  return markup`<div style="${STYLE.sheet}"><p style="${STYLE.brand}">Driftline</p>
    <h1 style="${STYLE.title}">${reportTitle(report)}</h1>
    <p style="${STYLE.note}">${reportDates(report)}</p>
    <div style="margin:20px 0 12px;padding:16px 20px 8px;border-radius:8px;background:#f5f7fb">
      <h2 style="${STYLE.heading};margin:0">To do this week</h2>
      ${actions.length > 0 ? markup`<ol style="margin:0;padding-left:20px">${actions}</ol>` : markup`<p>${whenNoActions(report)}</p>`}
    </div>
    <div>${headlines(report).map((one, _, all) => tile(one, base, all.length > 5 ? 3 : 5))}</div>${parts}</div>`;
}

function document(report: Report, head: Markup | null, body: Markup): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>${reportTitle(report)}</title>${head}</head><body>${body}</body></html>
`.text;
}

/** Needs no script, image or style sheet. */
export function reportMail(report: Report, base: string | null): string {
  return document(report, null, sheet(report, base, trendBars(report)));
}

/** One file that loads nothing. `chartLibrary` is the source of Chart.js. */
export function reportPage(report: Report, base: string | null, chartLibrary: string): string {
  const script = `${chartLibrary}\n${DRAW_CHARTS}`;
  const hash = Buffer.from(sha256(script), 'hex').toString('base64');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  return document(
    report,
    markup`<meta http-equiv="Content-Security-Policy" content="${policy}"><style>${new Markup(PAGE_CSS)}</style>`,
    markup`<main>${sheet(report, base, trendCharts(report))}</main><script>${new Markup(script)}</script>`,
  );
}
