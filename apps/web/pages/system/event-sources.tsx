import { IconBolt } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { EventFate, EventSourceStatus, EventsStatus } from '#contracts/events';
import { useResource } from '../../api/queries.ts';
import { count, duration, number } from '../../text/format.ts';
import { Figures } from '../../ui/figures.tsx';
import { Entry, Panel, Rows } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Tag } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';

const FATES: Record<EventFate, string> = {
  used: 'led to a scan',
  apply: 'from applies',
  ignored: 'about nothing watched',
  repeated: 'repeated',
  late: 'late',
  malformed: 'malformed',
  unknownAccount: 'from unknown accounts',
};

function Source({ name, checkedAt, lastEventAt, lagMs, problem, counts }: EventSourceStatus): ReactNode {
  const fates = (Object.keys(FATES) as EventFate[]).flatMap((fate) =>
    counts[fate] ? `${number(counts[fate])} ${FATES[fate]}` : [],
  );
  return (
    <Entry
      title={
        <>
          {name}
          {problem && <Tag tone="danger">Failing</Tag>}
        </>
      }
      actions={
        <span className="muted">
          {checkedAt ? (
            <>
              Last answered <Ago at={checkedAt} />
            </>
          ) : (
            'No answer yet'
          )}
        </span>
      }
    >
      {problem && <p>{problem}</p>}
      {lastEventAt && (
        <p>
          The last change was <Ago at={lastEventAt} />, and took {duration(lagMs ?? 0)} to arrive.
        </p>
      )}
      <p className="muted">{fates.length > 0 ? `Messages: ${fates.join(' · ')}` : 'No message yet'}</p>
    </Entry>
  );
}

function Status({ sources, waiting, changeToFinding: lag }: EventsStatus): ReactNode {
  return (
    <>
      <Figures
        of={[
          {
            label: 'Median change to finding',
            value: lag ? duration(lag.medianMs) : '–',
            note: lag ? `Over ${count(lag.scans, 'scan')} in the last day` : 'None in the last day',
          },
          {
            label: 'Slowest change to finding',
            value: lag ? duration(lag.slowestMs) : '–',
            note: lag ? 'In the last day' : 'None in the last day',
          },
          { label: 'Waiting for a scan', value: waiting, note: 'Workspaces with a reported change' },
        ]}
      />
      <Panel title="Sources">
        {sources.length > 0 ? (
          <Rows>
            {sources.map((source) => (
              <Source key={source.name} {...source} />
            ))}
          </Rows>
        ) : (
          <Empty title="No source of AWS events" icon={IconBolt}>
            With one under events in driftline.yaml, a change is found seconds after it is made.
          </Empty>
        )}
      </Panel>
    </>
  );
}

export function EventSources(): ReactNode {
  return <Loaded query={useResource('system/event-sources')}>{(status) => <Status {...status} />}</Loaded>;
}
