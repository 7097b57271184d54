import colors from 'picocolors';
import { spanInWords } from '#util/time';
import { printable } from './render-result.ts';

/** Columns as wide as their widest cell, under a dim header. */
export function table(header: string[], cells: string[][]): string {
  const rows = cells.map((row) => row.map(printable));
  const widths = header.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), title.length),
  );
  const line = (row: string[]): string =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
  return `${[colors.dim(line(header)), ...rows.map(line)].join('\n')}\n`;
}

/** Such as `3 hours ago`. */
export function ago(time: string | null): string {
  return time === null ? 'never' : `${spanInWords(Date.now() - Date.parse(time))} ago`;
}
