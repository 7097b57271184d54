import { Kbd } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Spotlight, type SpotlightActionData } from '@mantine/spotlight';
import { IconSearch } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { FindingSummary } from '#contracts/stored-finding';
import type { WorkspaceSummary } from '#contracts/workspace';
import { useList } from '../api/queries.ts';
import { CAUSES } from '../text/vocabulary.ts';
import { SEVERITY, STATUS } from '../ui/looks.ts';
import { Mark } from '../ui/tag.tsx';
import css from './jump.module.css';
import { SECTIONS } from './sections.ts';

const SHOWN = 6;

function has(text: string, search: string): boolean {
  return text.toLowerCase().includes(search.toLowerCase());
}

export function Jump({ close }: { close: () => void }): ReactNode {
  const navigate = useNavigate();
  const [typed, setTyped] = useState('');
  const text = typed.trim();
  const [search] = useDebouncedValue(text, 120);
  const workspaces = useList<WorkspaceSummary>('workspaces', { search, limit: SHOWN });
  const findings = useList<FindingSummary>('findings', { search, limit: SHOWN, actionable: true });
  const opening = (to: string): SpotlightActionData => ({ id: to, onClick: () => void navigate(to) });

  // Answers to earlier typing are filtered too, so that Enter never opens something that does not match.
  const groups = {
    Pages: SECTIONS.filter(({ label }) => has(label, text)).map(({ label, to, key, icon: Shape }) => ({
      ...opening(to),
      label,
      leftSection: <Shape size={16} aria-hidden />,
      rightSection: <Kbd size="xs">G {key.toUpperCase()}</Kbd>,
    })),
    Workspaces: (workspaces.data ?? [])
      .filter(({ name }) => text && has(name, text))
      .map(({ id, name, status }) => ({
        ...opening(`/workspaces/${id}`),
        label: name,
        rightSection: <Mark {...STATUS[status]} />,
      })),
    Findings: (findings.data ?? [])
      .filter(({ address, workspace }) => text && (has(address, text) || has(workspace, text)))
      .map(({ id, address, workspace, cause, severity }) => ({
        ...opening(`/findings/${id}`),
        label: address,
        description: `${workspace} · ${CAUSES[cause].label}`,
        rightSection: <Mark {...SEVERITY[severity]} />,
      })),
  };
  const searching = text !== search || workspaces.isFetching || findings.isFetching;
  const error = workspaces.error ?? findings.error;

  return (
    <Spotlight
      forceOpened
      shortcut={null}
      onSpotlightClose={close}
      query={typed}
      onQueryChange={setTyped}
      actions={Object.entries(groups)
        .map(([group, actions]) => ({ group, actions }))
        .filter(({ actions }) => actions.length > 0)}
      filter={(_, actions) => actions}
      nothingFound={
        searching ? 'Searching…' : (error?.message ?? 'No page, workspace or open finding has that name.')
      }
      radius="md"
      classNames={{ action: css.action }}
      attributes={{ content: { 'aria-label': 'Jump to' } }}
      overlayProps={{ blur: 0, backgroundOpacity: 0.4 }}
      searchProps={{
        size: 'md',
        maxLength: 200,
        'aria-label': 'Jump to',
        placeholder: 'Jump to a page, workspace or resource…',
        leftSection: <IconSearch size={18} aria-hidden />,
      }}
    />
  );
}
