import type { ReactNode } from 'react';
import type { CanaryDetail, CanaryRunStatus } from '#contracts/canary';
import { useList } from '../../api/queries.ts';
import { providerName } from '../../text/format.ts';
import { Figures } from '../../ui/figures.tsx';
import { WorkspaceLink } from '../../ui/links.tsx';
import { Columns, Page } from '../../ui/page.tsx';
import { Bullets, Callout, Entry, Facts, Fold, Panel, Rows } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Paged } from '../../ui/table.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Badge, Mark, Tag } from '../../ui/tag.tsx';
import { Ago, LocalTime } from '../../ui/time.tsx';
import { useUrlChoice } from '../../ui/url-state.ts';
import { ExposuresPanel } from './exposures.tsx';
import { opensOnAffected, SHOWN_AT_FIRST } from './first-page.ts';
import { NewHoldDialog } from './holds.tsx';
import { ProofTable, SignaturePanel } from './impact.tsx';
import { CANARY_STATUS, RECOVERY, RUN_STATUS } from './looks.ts';
import { NewPinDialog } from './pins.tsx';
import { RecoveryChecks } from './recovery.tsx';
import { RemediesPanel } from './remedies.tsx';
import { ResponsePanels } from './response.tsx';
import { detailPage } from '../../ui/detail-page.tsx';

const NOTES: [CanaryRunStatus, string][] = [
  ['affected', 'Would change on this version'],
  ['unaffected', 'Plan the same on both'],
  ['failed', 'Could not be planned'],
  ['waiting', 'Not tried yet'],
];

function Runs({ id, version, counts }: CanaryDetail): ReactNode {
  const initial = opensOnAffected(counts);
  const choices = { all: { label: 'All' }, ...RUN_STATUS, affected: { ...RUN_STATUS.affected, initial } };
  const chosen = useUrlChoice('status', choices);
  const runs = useList('providers/canaries/{id}/runs', {
    id,
    status: chosen === 'all' ? undefined : chosen,
    limit: SHOWN_AT_FIRST,
  });
  return (
    <Panel title="Workspaces" actions={<Tabs compact name="status" label="Result" choices={choices} />}>
      <Paged list={runs} noun="workspace" empty={<Empty title="None">Choose another group above.</Empty>}>
        {(rows) => (
          <Rows>
            {rows.map(({ workspace, status, why, from, proof, exposed, recovery }, index) => (
              <Entry
                key={workspace.id}
                title={
                  <>
                    <WorkspaceLink {...workspace} />
                    <Badge {...RUN_STATUS[status]} />
                    {exposed && <Tag tone="danger">Its pipeline can take it</Tag>}
                    {recovery && <Badge {...RECOVERY[recovery.status]} />}
                  </>
                }
                actions={<span className="muted">On {from}</span>}
              >
                <p>{why}</p>
                {recovery && <RecoveryChecks {...recovery} />}
                {proof && (
                  <Fold label="Proof" startOpen={index === 0}>
                    <ProofTable proof={proof} versions={{ old: from, new: version }} />
                  </Fold>
                )}
              </Entry>
            ))}
          </Rows>
        )}
      </Paged>
    </Panel>
  );
}

function CanaryView(canary: CanaryDetail): ReactNode {
  const { id, title, provider, version, status, counts, impact, advice, recovery } = canary;
  const harmful = counts.affected > 0;
  const details = {
    Provider: providerName(provider),
    Version: version,
    'Asked by': canary.requestedBy ?? 'The schedule',
    Started: <LocalTime at={canary.createdAt} />,
    Updated: <Ago at={canary.updatedAt} />,
  };
  return (
    <Page
      title={title}
      trail={[{ label: 'Providers', to: '/providers' }]}
      about={
        <>
          <Badge {...CANARY_STATUS[status]} />
          {recovery && <Badge {...RECOVERY[recovery]} />}
          Planned in scratch copies. No workspace has changed.
        </>
      }
      actions={
        harmful && (
          <>
            <NewPinDialog scope={{ provider }} />
            <NewHoldDialog scope={{ provider, version }} reason={title} />
          </>
        )
      }
    >
      <Figures
        of={NOTES.map(([result, note]) => ({
          label: <Mark {...RUN_STATUS[result]} />,
          value: counts[result],
          note,
          to: `?status=${result}`,
        }))}
      />
      <Columns
        aside={
          <>
            <Panel title="Details">
              <Facts of={details} />
            </Panel>
            <ResponsePanels {...canary} />
            <ExposuresPanel title="How it would get in" exposures={canary.exposures} />
          </>
        }
      >
        {advice.length > 0 && (
          <Callout tone={recovery === 'verified' ? 'info' : 'warning'} title="What to do">
            <Bullets of={advice} />
          </Callout>
        )}
        <SignaturePanel impact={impact} />
        <Runs {...canary} />
        {harmful && <RemediesPanel of="providers/canaries" id={id} />}
      </Columns>
    </Page>
  );
}

export default detailPage('providers/canaries/{id}', (canary) => <CanaryView {...canary} />);
