import type { ReactNode } from 'react';
import type { ShiftDetail } from '#contracts/shift';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { number, providerName, words } from '../../text/format.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Figures } from '../../ui/figures.tsx';
import { Commit, Counted, TextLink, WorkspaceLink } from '../../ui/links.tsx';
import { SEVERITY } from '../../ui/looks.ts';
import { Columns, Page } from '../../ui/page.tsx';
import { Bullets, Callout, Facts, Panel, PanelBody } from '../../ui/panel.tsx';
import { Badge, Mark, Tag } from '../../ui/tag.tsx';
import { TimeChart } from '../../ui/time-chart.tsx';
import { LocalTime, useNow } from '../../ui/time.tsx';
import { ExposuresPanel } from './exposures.tsx';
import { NewHoldDialog } from './holds.tsx';
import { SignaturePanel } from './impact.tsx';
import { RECOVERY, SHIFT_STATUS, STANDING } from './looks.ts';
import { NewPinDialog } from './pins.tsx';
import { RemediesPanel } from './remedies.tsx';
import { ResponsePanels } from './response.tsx';
import { MembersPanel } from './shift-members.tsx';
import { triedVersionOf, yetToBeHit } from './yet-to-be-hit.ts';
import { detailPage } from '../../ui/detail-page.tsx';

const HOUR_MS = 3_600_000;

function Rollout({ rollout, to }: ShiftDetail): ReactNode {
  const now = useNow();
  const changes = rollout.map((point) => ({ ...point, at: Math.min(now, Date.parse(point.at)) }));
  const [first, last] = [changes[0], changes.at(-1)];
  if (!first || !last) return null;
  const lead = Math.max(HOUR_MS / 4, (now - first.at) / 10);
  const points = [{ at: first.at - lead, affected: 0, unaffected: 0 }, ...changes, { ...last, at: now }];
  const series = (['affected', 'unaffected'] as const).map((standing) => ({
    ...STANDING[standing],
    to: `?standing=${standing}`,
    values: points.map((point) => point[standing]),
  }));
  return (
    <Panel title="Rollout" hint={`Workspaces on ${to}`}>
      <PanelBody>
        <TimeChart label="Rollout" times={points.map(({ at }) => at)} series={series} />
      </PanelBody>
    </Panel>
  );
}

function CanaryWarning(shift: ShiftDetail): ReactNode {
  const canary = useList('providers/canaries', { status: 'harmful' }).data?.find((one) =>
    triedVersionOf(shift, one),
  );
  const next = canary && yetToBeHit(shift, canary);
  return (
    next && (
      <Callout tone="warning" title={`Keep it out of ${next}`}>
        <p>
          A trial plan there says: <TextLink to={`/providers/canaries/${canary.id}`}>{canary.title}</TextLink>
        </p>
      </Callout>
    )
  );
}

function Actions({ id, provider, from, to, title, status, recovery }: ShiftDetail): ReactNode {
  const check = (): Promise<string> =>
    api('POST', 'shifts/{id}/recovery', { id }).then(() => 'The recovery checks are queued.');
  if (status === 'harmless') return null;
  return (
    <>
      {recovery && <ActionButton run={check}>Check recovery</ActionButton>}
      <NewPinDialog scope={{ provider, version: from.at(-1) }} />
      {status === 'open' && <NewHoldDialog scope={{ provider, version: to }} reason={title} />}
    </>
  );
}

function ShiftView(shift: ShiftDetail): ReactNode {
  const { id, title, provider, from, to, status, impact, counts, firstSeen, recovery, advice, resolvedAt } =
    shift;
  const details = {
    Provider: providerName(provider),
    Versions: `${from.join(', ')} → ${to}`,
    'First seen in': <WorkspaceLink {...firstSeen.workspace} />,
    'First seen': <LocalTime at={firstSeen.at} />,
    Commit: firstSeen.commit && <Commit id={firstSeen.commit} />,
    Resolved: resolvedAt && <LocalTime at={resolvedAt} />,
  };
  return (
    <Page
      title={title}
      trail={[{ label: 'Providers', to: '/providers' }]}
      about={
        <>
          <Badge {...(status === 'open' ? SEVERITY[impact.severity] : SHIFT_STATUS[status])} />
          {status !== 'harmless' && (
            <Tag tone={impact.confidence === 'proven' ? 'success' : 'neutral'}>
              {words(impact.confidence)}
            </Tag>
          )}
          {recovery && <Badge {...RECOVERY[recovery]} />}
        </>
      }
      actions={<Actions {...shift} />}
    >
      <Figures
        of={[
          {
            label: 'Resources',
            value: impact.roots + impact.followers,
            note: `${number(impact.roots)} directly, and ${number(impact.followers)} as a result`,
          },
          {
            label: <Mark {...STANDING.affected} />,
            value: counts.affected,
            to: '?standing=affected',
            note: `Upgraded, and ${to} changes their plan`,
          },
          {
            label: <Mark {...STANDING.unaffected} />,
            value: counts.unaffected,
            to: '?standing=unaffected',
            note: 'Upgraded, with no change of plan',
          },
          {
            label: <Mark {...STANDING['not-moved']} />,
            value: counts.notMoved,
            to: '?standing=not-moved',
            note:
              counts.reverted > 0 ? (
                <>
                  <Counted count={counts.reverted} to="?standing=reverted" /> of them went back
                </>
              ) : (
                'Still on an older version'
              ),
          },
        ]}
      />
      <Columns
        aside={
          <>
            <Panel title="Details">
              <Facts of={details} />
            </Panel>
            <ResponsePanels {...shift} />
            <Rollout {...shift} />
            <ExposuresPanel title="How it got in" exposures={shift.exposures} />
          </>
        }
      >
        {advice.length > 0 && (
          <Callout tone={status === 'open' ? 'danger' : 'info'} title="What to do">
            <Bullets of={advice} />
          </Callout>
        )}
        <CanaryWarning {...shift} />
        <SignaturePanel impact={impact} />
        <MembersPanel shift={shift} />
        {status !== 'harmless' && <RemediesPanel of="shifts" id={id} />}
      </Columns>
    </Page>
  );
}

export default detailPage('shifts/{id}', (shift) => <ShiftView {...shift} />);
