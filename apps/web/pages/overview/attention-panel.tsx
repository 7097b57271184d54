import { Button } from '@mantine/core';
import { IconCircleCheck } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { Overview } from '#contracts/overview';
import type { FindingSummary } from '#contracts/stored-finding';
import { useList, useResource } from '../../api/queries.ts';
import { HARMS, NEXT_APPLY } from '../../text/vocabulary.ts';
import { SEVERITY } from '../../ui/looks.ts';
import { Panel, Rows } from '../../ui/panel.tsx';
import { Empty, Failure, Loading } from '../../ui/states.tsx';
import { Badge, Tag } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import css from './attention-panel.module.css';
import { rankConcerns, type Concern } from './attention.ts';

const SHOWN_AT_FIRST = 8;

function FindingLine({
  id,
  address,
  workspace,
  nextApply,
  attributes,
  harm,
  summary,
}: FindingSummary): ReactNode {
  return (
    <li title={`${workspace}: ${summary}`}>
      <Link to={`/findings/${id}`} className="row-link truncate">
        <code>{address}</code> <span className="muted">{attributes.join(', ')}</span>
      </Link>
      <span className="muted truncate">{workspace}</span>
      {harm ? (
        <Tag tone="danger">{HARMS[harm]}</Tag>
      ) : (
        <Tag tone={NEXT_APPLY[nextApply].tone}>{NEXT_APPLY[nextApply].outcome}</Tag>
      )}
    </li>
  );
}

function ConcernRow({ kind, severity, title, why, to, since, findings }: Concern): ReactNode {
  return (
    <li>
      <div className={css.concern}>
        <div>
          <Badge {...SEVERITY[severity]} />
        </div>
        <h3 className={css.title}>
          <Link to={to} className="row-link">
            {title}
          </Link>
        </h3>
        <span className={css.kind}>
          {kind}
          {since && (
            <>
              {' '}
              · <Ago at={since} />
            </>
          )}
        </span>
        <p className={css.why}>{why}</p>
        {findings && (
          <ul className={css.findings}>
            {findings.map((finding) => (
              <FindingLine key={finding.id} {...finding} />
            ))}
          </ul>
        )}
      </div>
    </li>
  );
}

export function AttentionPanel({ overview }: { overview: Overview | undefined }): ReactNode {
  const [all, setAll] = useState(false);
  const shifts = useList('shifts', { status: 'open' });
  const unrecovered = useList('shifts', { recovery: 'failed' });
  const canaries = useList('providers/canaries', { status: 'harmful' });
  const holds = useList('providers/holds', { status: 'active' });
  const locks = useList('locks', { state: 'stale' });
  const channels = useList('deliveries/channels');
  const system = useResource('system');
  const events = useResource('system/event-sources');
  const sources = [shifts, unrecovered, canaries, holds, locks, channels, system, events];
  if (!overview || sources.some(({ isPending }) => isPending))
    return (
      <Panel title="Needs attention">
        <Loading />
      </Panel>
    );

  const failed = sources.find(({ data }) => data === undefined);
  const concerns = rankConcerns({
    overview,
    shifts: shifts.data ?? [],
    unrecovered: unrecovered.data ?? [],
    canaries: canaries.data ?? [],
    holds: holds.data ?? [],
    staleLocks: locks.data ?? [],
    channels: channels.data ?? [],
    system: system.data,
    eventSources: events.data?.sources ?? [],
  });
  return (
    <Panel title="Needs attention" hint="By cause, the worst first">
      <Rows>
        {concerns.slice(0, all ? undefined : SHOWN_AT_FIRST).map((concern) => (
          <ConcernRow key={concern.title + concern.since} {...concern} />
        ))}
        {!all && concerns.length > SHOWN_AT_FIRST && (
          <li>
            <Button variant="subtle" color="gray" my={-6} onClick={() => setAll(true)}>
              Show {concerns.length - SHOWN_AT_FIRST} more
            </Button>
          </li>
        )}
      </Rows>
      {failed?.error && (
        <Failure
          error={new Error(`This list is incomplete. ${failed.error.message}`)}
          retry={failed.refetch}
        />
      )}
      {!failed && concerns.length === 0 && (
        <Empty title="Nothing needs you" icon={IconCircleCheck}>
          {overview.workspaces === 0
            ? 'No workspace has been found yet. Run driftline discover on your code to see what it finds.'
            : 'New drift, provider shifts, stale locks and failed scans appear here as they are found.'}
        </Empty>
      )}
    </Panel>
  );
}
