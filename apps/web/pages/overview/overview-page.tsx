import { sumBy } from 'es-toolkit';
import type { ReactNode } from 'react';
import type { Freshness } from '#contracts/workspace';
import type { Overview } from '#contracts/overview';
import type { Status } from '#contracts/result';
import { useResource } from '../../api/queries.ts';
import { count, number } from '../../text/format.ts';
import { FRESHNESS } from '../../text/vocabulary.ts';
import { Figures } from '../../ui/figures.tsx';
import { STATUS, STATUSES } from '../../ui/looks.ts';
import { Columns, Page } from '../../ui/page.tsx';
import { Panel, PanelBody } from '../../ui/panel.tsx';
import { Shares } from '../../ui/shares.tsx';
import { Failure } from '../../ui/states.tsx';
import { Mark } from '../../ui/tag.tsx';
import { AttentionPanel } from './attention-panel.tsx';
import { FleetMapPanel, MOST_NAMED } from './fleet-map.tsx';
import { TrendsPanel } from './trends.tsx';
import { Counted, TextLink } from '../../ui/links.tsx';

const MEANINGS: Record<Status, string> = {
  drifted: 'Differ from their state or code',
  unknown: 'Could not be scanned',
  pending: 'Have code not yet applied',
  clean: 'Nothing to act on',
};

function Coverage({ workspaces, statuses, freshness, probed, paused }: Overview): ReactNode {
  return (
    <Panel
      title="Coverage of workspaces"
      hint={
        <>
          <Counted count={workspaces - statuses.unknown} to="/workspaces?status=clean,drifted,pending" /> of{' '}
          {number(workspaces)} have a result
        </>
      }
    >
      <PanelBody>
        <Shares
          of={Object.entries(FRESHNESS).map(([age, { label, tone }]) => ({
            label,
            to: `/workspaces?freshness=${age}`,
            value: freshness[age as Freshness],
            tone,
          }))}
        />
        {probed > 0 && (
          <p className="muted">
            <TextLink to="/workspaces?probed=true">{count(probed, 'result')}</TextLink> came from a probe: a
            quick read that found nothing new.
          </p>
        )}
        {paused > 0 && (
          <p className="muted">
            <TextLink to="/workspaces?paused=true">{count(paused, 'workspace')}</TextLink> paused.
          </p>
        )}
      </PanelBody>
    </Panel>
  );
}

export default function OverviewPage(): ReactNode {
  const { data: overview, error, refetch } = useResource('overview');
  if (error && !overview)
    return (
      <Page title="Overview">
        <Failure error={error} retry={refetch} />
      </Page>
    );
  const findings = sumBy(overview?.causes ?? [], (cause) => cause.findings);
  // The map of a large fleet needs the wide column.
  const large = (overview?.workspaces ?? 0) > MOST_NAMED;
  return (
    <Page
      title="Overview"
      about={
        overview ? (
          <p>
            <TextLink to="/workspaces">{count(overview.workspaces, 'workspace')}</TextLink>,{' '}
            <TextLink to="/findings">{count(findings, 'finding')} to act on</TextLink>
          </p>
        ) : (
          'Loading…'
        )
      }
    >
      <Figures
        of={STATUSES.map((status) => ({
          label: <Mark {...STATUS[status]} />,
          value: overview?.statuses[status] ?? '–',
          note: MEANINGS[status],
          to: `/workspaces?status=${status}`,
        }))}
      />
      <Columns
        aside={
          overview && (
            <>
              {!large && <FleetMapPanel {...overview} />}
              <Coverage {...overview} />
              {large && <TrendsPanel {...overview} />}
            </>
          )
        }
      >
        <AttentionPanel overview={overview} />
        {overview && (large ? <FleetMapPanel {...overview} /> : <TrendsPanel {...overview} />)}
      </Columns>
    </Page>
  );
}
