import type { Severity } from '#contracts/finding';

export const INK = '#1b2330';
export const MUTED = '#5a6577';
export const RULE = '#e1e5ec';
export const ACCENT = '#2456c7';
export const OPENED = '#e08a1e';
export const RESOLVED = '#2b9467';

export const STATUS_COLOURS = {
  clean: RESOLVED,
  drifted: OPENED,
  pending: '#5b8def',
  unknown: '#c23b3b',
  unscanned: '#98a2b3',
};

export const SEVERITY_COLOURS: Record<Severity, string> = {
  critical: 'color:#fff;background:#a82222',
  high: 'color:#9c1f1f;background:#fde4e4',
  medium: 'color:#80500a;background:#fdf0d8',
  low: 'color:#3f4a5c;background:#ebeef3',
  info: 'color:#3f4a5c;background:#ebeef3',
};

export const FONT = "-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";

/** Inline, because mail programs drop style sheets. */
export const STYLE = {
  sheet: `max-width:860px;margin:0 auto;color:${INK};background:#fff;font:14px/1.5 ${FONT}`,
  brand: `margin:0;color:${ACCENT};font-size:12px;font-weight:700;letter-spacing:.08em;text-transform:uppercase`,
  title: 'margin:2px 0 0;font-size:28px;line-height:1.2;letter-spacing:-.01em',
  heading: 'margin:32px 0 4px;font-size:18px',
  note: `margin:4px 0 12px;color:${MUTED}`,
  table: 'width:100%;border-collapse:collapse;font-size:13px',
  head: `padding:6px 10px 6px 0;border-bottom:1px solid #98a2b3;color:${MUTED};font-size:12px;font-weight:600;white-space:nowrap`,
  cell: `padding:6px 10px 6px 0;border-bottom:1px solid ${RULE};vertical-align:top`,
  link: `color:${ACCENT};text-decoration:none`,
  underlined: `color:${ACCENT}`,
  code: 'font:12px ui-monospace,Menlo,Consolas,monospace',
  badge: 'padding:2px 8px;border-radius:9px;font-size:11px;font-weight:600;white-space:nowrap',
  tile: `display:inline-block;box-sizing:border-box;min-width:150px;margin-top:12px;padding:0 12px;border-left:2px solid ${RULE};vertical-align:top`,
};

/** What only a browser needs. */
export const PAGE_CSS = `
html { background: #f2f4f8; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { margin: 32px 0 }
main { max-width: 860px; margin: auto; background: #fff; padding: 44px 52px; border: 1px solid ${RULE}; border-radius: 10px; font-variant-numeric: tabular-nums }
a:hover { text-decoration: underline !important }
.charts { display: grid; grid-template-columns: 1fr 1fr; gap: 24px; margin: 16px 0 }
.charts figure { margin: 0; min-width: 0 }
.charts figcaption { font-size: 13px; font-weight: 600; margin-bottom: 6px }
.charts canvas { width: 100% !important; height: auto !important }
@media screen and (max-width: 700px) {
  body { margin: 0 }
  main { padding: 20px 16px; border: 0 }
  .charts { grid-template-columns: 1fr }
  .wide { overflow-x: auto }
  .tile { width: 50% !important }
}
@page { margin: 16mm 15mm; @bottom-right { content: counter(page) " / " counter(pages); color: ${MUTED}; font: 10px ${FONT} } }
@media print {
  html { background: none }
  body { margin: 0 }
  main { padding: 0; border: 0; zoom: .85 }
  .tile { min-width: 0 !important }
  table, .charts { break-inside: avoid }
  h2, h2 + p { break-after: avoid }
  .wide + p { break-before: avoid }
}`;
