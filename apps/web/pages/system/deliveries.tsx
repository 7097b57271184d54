import { Group } from '@mantine/core';
import {
  IconBellOff,
  IconCircleCheckFilled,
  IconCircleXFilled,
  IconClockFilled,
  IconSend,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { ChannelHealth, Delivery, DeliveryStatus } from '#contracts/delivery';
import { api, withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { count } from '../../text/format.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ChoiceFilter, FilterBar, EmptyOrNoMatch, optionsOf } from '../../ui/filters.tsx';
import { Entry, Panel, Rows } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { agoColumn, byId, Clipped, Paged, PagedTable, type Column } from '../../ui/table.tsx';
import { Mark, Tag, type Look } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { Counted } from '../../ui/links.tsx';

const STATUS: Record<DeliveryStatus, Look> = {
  failed: { label: 'Failed', tone: 'danger', icon: IconCircleXFilled },
  pending: { label: 'Pending', tone: 'info', icon: IconClockFilled },
  dropped: { label: 'Dropped', tone: 'neutral', icon: IconBellOff },
  sent: { label: 'Sent', tone: 'success', icon: IconCircleCheckFilled },
};

function Message({ id, title, status, error, attempts, nextAttemptAt }: Delivery): ReactNode {
  const retry = (): Promise<string> =>
    api('POST', 'deliveries/{id}/retry', { id }).then(
      () => 'It will be sent now, unless later messages have replaced it.',
    );
  const dismiss = (): Promise<void> => api('POST', 'deliveries/{id}/dismiss', { id }).then(() => undefined);
  if (status === 'sent' || !error) return title;
  return (
    <>
      {title}
      <p className="muted">
        {error} · {count(attempts, 'attempt')}
        {nextAttemptAt && (
          <>
            , the next <Ago at={nextAttemptAt} />
          </>
        )}
      </p>
      {status !== 'dropped' && (
        <Group gap={6} mt={4}>
          <ActionButton size="compact-xs" run={retry}>
            Retry now
          </ActionButton>
          <ActionButton size="compact-xs" run={dismiss}>
            Dismiss
          </ActionButton>
        </Group>
      )}
    </>
  );
}

const COLUMNS: Column<Delivery>[] = [
  { title: 'Status', width: 108, cell: ({ status }) => <Mark {...STATUS[status]} /> },
  { title: 'Message', cell: (delivery) => <Message {...delivery} /> },
  { title: 'Channel', width: 160, needs: 'medium', cell: ({ channel }) => <Clipped>{channel}</Clipped> },
  agoColumn('Queued', 'medium', ({ createdAt }) => createdAt),
];

function Channel({ name, type, failing, pending, failed, error, lastSentAt }: ChannelHealth): ReactNode {
  const listOf = (status: DeliveryStatus): string =>
    withQuery('/system', { tab: 'deliveries', channel: name, status });
  return (
    <Entry
      title={
        <>
          {name}
          <Tag>{type}</Tag>
          {failing && <Tag tone="danger">Failing</Tag>}
        </>
      }
      actions={
        <span className="muted">
          <Counted count={pending} to={listOf('pending')} /> pending ·{' '}
          <Counted count={failed} to={listOf('failed')} /> failed · last sent <Ago at={lastSentAt} />
        </span>
      }
    >
      {error && <p>{error}</p>}
    </Entry>
  );
}

export function Deliveries(): ReactNode {
  const filters = useUrlState('status', 'channel');
  const channels = useList('deliveries/channels');
  const deliveries = useList('deliveries', filters.values);
  return (
    <>
      <Panel title="Channels">
        <Paged
          list={channels}
          empty={
            <Empty title="Alerts go nowhere" icon={IconBellOff}>
              Add Slack, a webhook or email under notifications in driftline.yaml.
            </Empty>
          }
        >
          {(rows) => (
            <Rows>
              {rows.map((channel) => (
                <Channel key={channel.name} {...channel} />
              ))}
            </Rows>
          )}
        </Paged>
      </Panel>
      <FilterBar filters={filters}>
        <ChoiceFilter name="status" label="Status" options={optionsOf(STATUS)} />
        <ChoiceFilter
          single
          name="channel"
          label="Channel"
          options={channels.data?.map(({ name }) => name)}
        />
      </FilterBar>
      <Panel>
        <PagedTable
          list={deliveries}
          noun="message"
          columns={COLUMNS}
          rowKey={byId}
          empty={
            <EmptyOrNoMatch filters={filters} title="Nothing has been sent" icon={IconSend}>
              Run driftline doctor --send-test to try each channel.
            </EmptyOrNoMatch>
          }
        />
      </Panel>
    </>
  );
}
