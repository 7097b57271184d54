import { IconHistory } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { AuditEntry } from '#contracts/access';
import { useList } from '../../api/queries.ts';
import { FilterBar, EmptyOrNoMatch, SearchFilter } from '../../ui/filters.tsx';
import { TextLink } from '../../ui/links.tsx';
import { Page } from '../../ui/page.tsx';
import { Fold, Panel } from '../../ui/panel.tsx';
import { byId, Clipped, PagedTable, type Column } from '../../ui/table.tsx';
import { LocalTime } from '../../ui/time.tsx';
import { useUrlState } from '../../ui/url-state.ts';

function Subject({ name, path, note, detail }: AuditEntry): ReactNode {
  return (
    <>
      {path ? <TextLink to={path}>{name}</TextLink> : name}
      {note && <p className="muted lines">{note}</p>}
      {Object.keys(detail).length > 0 && (
        <Fold label="Details">
          <pre className="lines">{JSON.stringify(detail, null, 2)}</pre>
        </Fold>
      )}
    </>
  );
}

const COLUMNS: Column<AuditEntry>[] = [
  {
    title: 'When',
    width: 184,
    needs: 'wide',
    cell: ({ at }) => (
      <span className="muted">
        <LocalTime at={at} />
      </span>
    ),
  },
  { title: 'Who', width: 180, needs: 'wide', cell: ({ actor }) => <Clipped>{actor}</Clipped> },
  { title: 'Action', width: 180, needs: 'wide', cell: ({ action }) => <code>{action}</code> },
  {
    title: 'Event',
    width: 180,
    needs: 'narrow',
    cell: ({ action, actor, at }) => (
      <>
        <code>{action}</code>
        <p className="muted">
          {actor} <LocalTime at={at} />
        </p>
      </>
    ),
  },
  { title: 'Subject', cell: (entry) => <Subject {...entry} /> },
];

export default function AuditPage(): ReactNode {
  const filters = useUrlState('actor', 'action', 'subject');
  const entries = useList('audit', filters.values);
  return (
    <Page title="Audit" about="Who did what, the newest first">
      <FilterBar filters={filters}>
        <SearchFilter name="subject" label="Resource, workspace or other subject" />
        <SearchFilter name="action" label="Action, such as lock." />
        <SearchFilter name="actor" label="Who, by their whole name" />
      </FilterBar>
      <Panel>
        <PagedTable
          list={entries}
          noun={['entry', 'entries']}
          columns={COLUMNS}
          rowKey={byId}
          empty={
            <EmptyOrNoMatch filters={filters} title="Nothing has been done yet" icon={IconHistory}>
              Triage, holds, rules, tokens and lock releases are recorded here.
            </EmptyOrNoMatch>
          }
        />
      </Panel>
    </Page>
  );
}
