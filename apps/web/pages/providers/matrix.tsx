import { IconLock, IconLockOpen, IconPuzzle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { MatrixRow, Provider } from '#contracts/provider';
import { useList } from '../../api/queries.ts';
import { providerName } from '../../text/format.ts';
import { FilterBar, LinkedFilter, NoMatch, SearchFilter } from '../../ui/filters.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Clipped, PagedTable, RowLink, type Column } from '../../ui/table.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Mark, Tag, type Look } from '../../ui/tag.tsx';
import { useUrlChoice, useUrlState } from '../../ui/url-state.ts';
import { useHarmfulVersions } from './harmful-versions.ts';
import { CANARY_STATUS } from './looks.ts';

/** More columns than this do not fit, and the older versions share the last. */
const MOST_VERSIONS = 6;

const LOCKED: Look = { label: 'Locked', tone: 'info', icon: IconLock };
const NOT_LOCKED: Look = { label: 'Not locked', tone: 'caution', icon: IconLockOpen };

function columnsFor({ provider, versions }: Provider, harmful: string[]): Column<MatrixRow>[] {
  const versionIn = (row: MatrixRow): MatrixRow['versions'][number] | undefined =>
    row.versions.find(({ name }) => name === provider);
  const own = versions.slice(0, MOST_VERSIONS).map(({ version }) => version);
  const columnOf = (version: string): string => (own.includes(version) ? version : 'Older');

  function cell(row: MatrixRow, column?: string): ReactNode {
    const use = versionIn(row);
    if (!use) return null;
    if (column && columnOf(use.version) !== column)
      return use.newest === column ? (
        <span className="muted">allowed</span>
      ) : (
        <span className="muted" aria-hidden>
          ·
        </span>
      );
    const { icon: Shape, label, tone } = use.locked ? LOCKED : NOT_LOCKED;
    return (
      <Tag tone={harmful.includes(use.version) ? 'danger' : tone}>
        <Shape size={12} aria-label={label} />
        {use.version}
      </Tag>
    );
  }

  return [
    {
      title: 'Workspace',
      cell: ({ workspace }) => <RowLink to={`/workspaces/${workspace.id}`}>{workspace.name}</RowLink>,
    },
    {
      title: 'Constraint',
      width: 130,
      needs: 'medium',
      cell: (row) => (
        <code>
          <Clipped>{versionIn(row)?.constraint ?? null}</Clipped>
        </code>
      ),
    },
    { title: 'Version', width: 110, needs: 'narrow', cell: (row) => cell(row) },
    ...[...new Set(versions.map(({ version }) => columnOf(version)))]
      .toReversed()
      .map((title): Column<MatrixRow> => ({
        title,
        header: harmful.includes(title) ? (
          <Mark {...CANARY_STATUS.harmful} label={`${title}, harmful`} />
        ) : (
          title
        ),
        width: Math.min(150, Math.floor(540 / own.length)),
        needs: 'wide',
        cell: (row) => cell(row, title),
      })),
    {
      title: 'Engine',
      width: 150,
      needs: 'medium',
      end: true,
      cell: (row) => (
        <Clipped>
          {row.versions
            .filter(({ kind }) => kind === 'engine')
            .map(({ name, version }) => `${name} ${version}`)
            .join()}
        </Clipped>
      ),
    },
  ];
}

function Matrix({ providers }: { providers: Provider[] }): ReactNode {
  const filters = useUrlState('search', 'version');
  const choices = Object.fromEntries(
    providers
      .toSorted((a, b) => b.workspaces - a.workspaces)
      .map(({ provider }) => [provider, { label: providerName(provider) }]),
  );
  const source = useUrlChoice('provider', choices);
  const provider = providers.find((one) => one.provider === source);
  const harmful = useHarmfulVersions(source);
  const rows = useList('providers/matrix', { ...filters.values, provider: source });
  return (
    <>
      <FilterBar filters={filters}>
        <SearchFilter label="Search by workspace" />
        <Tabs compact name="provider" label="Providers" choices={choices} />
        <LinkedFilter name="version">Version: {filters.values.version}</LinkedFilter>
      </FilterBar>
      <Panel
        title="Versions by workspace"
        hint="An open padlock means no lock file. Allowed means that init -upgrade would take it."
      >
        {provider && (
          <PagedTable
            list={rows}
            noun="workspace"
            columns={columnsFor(provider, harmful)}
            rowKey={({ workspace }) => workspace.id}
            empty={<NoMatch filters={filters} />}
          />
        )}
      </Panel>
    </>
  );
}

export function MatrixTab(): ReactNode {
  return (
    <Loaded query={useList('providers', { limit: 1000 })}>
      {(providers) =>
        providers.length > 0 ? (
          <Matrix providers={providers} />
        ) : (
          <Panel>
            <Empty title="No versions yet" icon={IconPuzzle}>
              They appear after a workspace's first scan.
            </Empty>
          </Panel>
        )
      }
    </Loaded>
  );
}
