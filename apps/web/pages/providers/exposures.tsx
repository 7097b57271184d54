import { IconShieldCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Exposure, ExposureKind } from '#contracts/provider';
import { useList } from '../../api/queries.ts';
import { ChoiceFilter, FilterBar, EmptyOrNoMatch, optionsOf } from '../../ui/filters.tsx';
import { WorkspaceLink } from '../../ui/links.tsx';
import { Entry, Panel, Rows } from '../../ui/panel.tsx';
import { Paged } from '../../ui/table.tsx';
import { useUrlState } from '../../ui/url-state.ts';

const KINDS: Record<ExposureKind, { label: string }> = {
  'init-upgrade': { label: 'The pipeline upgrades' },
  'refresh-off': { label: 'Refresh is off' },
  'lock-file-missing': { label: 'No lock file' },
  'lock-file-ignored': { label: 'Lock file ignored by git' },
  'lock-file-lacks-platform': { label: 'Lock file lacks a platform' },
  'unbounded-constraint': { label: 'No upper bound' },
  'production-first': { label: 'Production upgraded first' },
};

/** The rest are not counted, because the list may go on past the rows at hand. */
const NAMED = 3;

interface Props {
  exposures: Exposure[];
  inWorkspace?: boolean;
}

function ExposureRows({ exposures, inWorkspace }: Props): ReactNode {
  // One pipeline line lets a version into many workspaces, and is shown once.
  const places = new Map<string, { exposure: Exposure; names: string[] }>();
  for (const exposure of exposures) {
    const key = [exposure.file, exposure.line, exposure.summary].join('\n');
    places.set(key, { exposure, names: [...(places.get(key)?.names ?? []), exposure.workspace.name] });
  }
  return (
    <Rows>
      {[...places].map(
        ([
          key,
          {
            exposure: { kind, file, line, summary, fix, workspace },
            names,
          },
        ]) => (
          <Entry
            key={key}
            title={KINDS[kind].label}
            actions={
              !inWorkspace &&
              (names.length === 1 ? (
                <WorkspaceLink {...workspace} />
              ) : (
                <span className="muted">
                  {names.slice(0, NAMED).join(', ')}
                  {names.length > NAMED && ' and others'}
                </span>
              ))
            }
          >
            <code className="muted">{line === null ? file : `${file}:${line}`}</code>
            <p>
              {summary} {fix}
            </p>
          </Entry>
        ),
      )}
    </Rows>
  );
}

export function ExposuresPanel({ title, ...rows }: Props & { title: string }): ReactNode {
  return (
    rows.exposures.length > 0 && (
      <Panel title={title}>
        <ExposureRows {...rows} />
      </Panel>
    )
  );
}

export function ExposuresTab(): ReactNode {
  const filters = useUrlState('kind');
  const exposures = useList('providers/exposures', { ...filters.values, limit: 1000 });
  return (
    <>
      <FilterBar filters={filters}>
        <ChoiceFilter name="kind" label="Kind" options={optionsOf(KINDS)} />
      </FilterBar>
      <Panel>
        <Paged
          list={exposures}
          noun="weak point"
          empty={
            <EmptyOrNoMatch filters={filters} title="Nothing to fix" icon={IconShieldCheck}>
              Each scan checks pipelines, lock files and constraints. None lets a new version in unreviewed.
            </EmptyOrNoMatch>
          }
        >
          {(rows) => <ExposureRows exposures={rows} />}
        </Paged>
      </Panel>
    </>
  );
}
