import { sumBy } from 'es-toolkit';
import type { InventoryWeek } from '#contracts/inventory';
import { counted } from '#util/wording';
import { number } from '#features/reports/phrases';

const ROWS = 10;
const HEADING = 'Objects in no state';

function share(managed: number, whole: number): string {
  return whole === 0 ? '' : `${Math.floor((1000 * managed) / whole) / 10}%`;
}

/** A `Part` of the report's outline, which imports this file. */
interface Section {
  heading: string;
  summary: string;
  tables: { columns: string[]; rows: (string | number | { text: string; path: string })[][]; more: number }[];
}

export function inventoryPart(accounts: InventoryWeek[]): Section {
  if (accounts.length === 0)
    return {
      heading: HEADING,
      summary: 'The cloud was not listed, so this report covers only what is in a state.',
      tables: [],
    };
  const sum = (key: 'managed' | 'unmanaged' | 'unknown' | 'failedLists'): number =>
    sumBy(accounts, (one) => one[key]);
  const whole = sum('managed') + sum('unmanaged') + sum('unknown');
  const summary = [
    `States hold ${number(sum('managed'))} of the ${number(whole)} objects that were listed and have no other owner. ${number(sum('unmanaged'))} unmanaged.`,
    sum('unknown') > 0 && `${number(sum('unknown'))} may be in a state that was not read.`,
    sum('failedLists') > 0 && `${counted(sum('failedLists'), 'list')} failed, so there may be more.`,
  ];
  const rows = accounts
    .toSorted((a, b) => b.unmanaged - a.unmanaged)
    .slice(0, ROWS)
    .map(({ account, managed, unmanaged, unknown, unmanagedBefore }) => [
      { text: account, path: `/inventory?${new URLSearchParams({ account }).toString()}` },
      share(managed, managed + unmanaged + unknown),
      unmanaged,
      unmanagedBefore ?? '',
    ]);
  return {
    heading: HEADING,
    summary: summary.filter(Boolean).join(' '),
    tables: [
      {
        columns: ['Account', 'Managed', 'Unmanaged', 'A week before'],
        rows,
        more: accounts.length - rows.length,
      },
    ],
  };
}
