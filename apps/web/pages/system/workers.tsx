import { sumBy } from 'es-toolkit';
import { IconServerOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { SystemStatus, WorkerStatus } from '#contracts/system';
import { count } from '../../text/format.ts';
import { Figures } from '../../ui/figures.tsx';
import { WorkspaceLink } from '../../ui/links.tsx';
import { Callout, Entry, Panel, Rows } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Tag } from '../../ui/tag.tsx';
import { Ago, Elapsed } from '../../ui/time.tsx';

function Worker({ host, accounts, slots, sandbox, running, startedAt, seenAt }: WorkerStatus): ReactNode {
  return (
    <Entry
      title={
        <>
          {host}
          <Tag tone={running.length > 0 ? 'info' : 'neutral'}>
            {slots > 0 ? `${running.length} of ${slots} slots busy` : 'Takes no new scans'}
          </Tag>
        </>
      }
      actions={
        <span className="muted">
          Seen <Ago at={seenAt} />
        </span>
      }
    >
      <p className="muted">
        Serves {accounts?.join(', ') ?? 'every account'} · up for <Elapsed since={startedAt} />
      </p>
      {sandbox && <p className="muted">{sandbox}</p>}
      {running.map(({ workspaceId, workspace, since }) => (
        <p key={workspaceId}>
          Scanning <WorkspaceLink id={workspaceId} name={workspace} />{' '}
          <span className="muted">
            started <Ago at={since} />
          </span>
        </p>
      ))}
    </Entry>
  );
}

export function Workers({ workers, queue, throttled }: SystemStatus): ReactNode {
  const slots = sumBy(workers, (worker) => worker.slots);
  return (
    <>
      <Figures
        of={[
          {
            label: 'Workers',
            value: workers.length,
            note: `Queue on ${queue.backend === 'redis' ? 'Redis' : 'Postgres'}`,
          },
          {
            label: 'Scanning',
            value: queue.running,
            to: '/workspaces?scan=running',
            note: `Of ${count(slots, 'slot')}`,
          },
          {
            label: 'Waiting for a slot',
            value: queue.due,
            to: '/workspaces?scan=due',
            note: queue.oldestDueAt ? (
              <>
                The oldest for <Elapsed since={queue.oldestDueAt} />
              </>
            ) : (
              'The queue keeps up'
            ),
          },
          {
            label: 'Queued for later',
            value: queue.later,
            to: '/workspaces?scan=later',
            note: 'Waiting for their time',
          },
        ]}
      />
      {throttled.map(({ account, until }) => (
        <Callout key={account} tone="caution" title={`The cloud is throttling ${account}`}>
          <p>
            Its scans start again <Ago at={until} />. If this recurs, lower the account's concurrency.
          </p>
        </Callout>
      ))}
      <Panel title="Workers">
        {workers.length > 0 ? (
          <Rows>
            {workers.map((worker) => (
              <Worker key={worker.id} {...worker} />
            ))}
          </Rows>
        ) : (
          <Empty title="No worker is running" icon={IconServerOff}>
            Nothing is scanned until one starts. Run driftline serve --role worker.
          </Empty>
        )}
      </Panel>
    </>
  );
}
