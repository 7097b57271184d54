import { Button } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { providerName } from '../text/format.ts';
import { useUrlState } from './url-state.ts';

export const REPORT_FILTERS = ['report', 'counted', 'group'] as const;

const WORDS: Record<string, string> = { open: 'to act on', unscanned: 'not scanned' };

function groupInWords(group: string): string {
  const [by, ...rest] = group.split(':');
  const name = rest.join(':');
  if (by === 'provider') return providerName(name).replace('@', ' ');
  return name ? `${by} ${name}` : `no ${by}`;
}

/** Shows while a list holds the rows behind one of a report's numbers. A click leaves them for today's. */
export function ReportFilter(): ReactNode {
  const { values, active, clear } = useUrlState(...REPORT_FILTERS);
  const [week, ...team] = values.report?.split('/') ?? [];
  const counted = values.counted?.split(',').map((one) => WORDS[one] ?? one);
  return (
    active && (
      <Button variant="light" rightSection={<IconX size={13} aria-label="Remove" />} onClick={clear}>
        Report {week}
        {team.length > 0 && ` for ${team.join('/')}`}
        {counted && `: ${counted.join(' or ')}`}
        {values.group && `, ${groupInWords(values.group)}`}
      </Button>
    )
  );
}
