import {
  IconDatabaseEdit,
  IconGitCommit,
  IconHistory,
  IconLock,
  IconPuzzle,
  IconRefresh,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { TimelineEntry } from '#contracts/workspace';
import { useList } from '../../api/queries.ts';
import { STATUS } from '../../ui/looks.ts';
import { Panel } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Paged } from '../../ui/table.tsx';
import type { Look } from '../../ui/tag.tsx';
import { LocalTime } from '../../ui/time.tsx';
import css from './timeline.module.css';

const KINDS: Record<TimelineEntry['kind'], Look> = {
  scan: { label: 'Scan', tone: 'neutral', icon: IconRefresh },
  commit: { label: 'Commit', tone: 'neutral', icon: IconGitCommit },
  version: { label: 'Version', tone: 'neutral', icon: IconPuzzle },
  'state-write': { label: 'State write', tone: 'neutral', icon: IconDatabaseEdit },
  lock: { label: 'Lock', tone: 'neutral', icon: IconLock },
};

function TimelineRow({ at, kind, summary, scanId, status, via }: TimelineEntry): ReactNode {
  const { label, tone, icon: Shape } = status ? STATUS[status] : KINDS[kind];
  return (
    <li data-tone={tone}>
      <Shape size={16} aria-hidden />
      <strong>{label}</strong>
      <span className={css.summary}>
        {scanId ? (
          <Link to={`/scans/${scanId}`} className="row-link">
            {summary} <span className="muted">· by {via}</span>
          </Link>
        ) : (
          summary
        )}
      </span>
      <LocalTime at={at} />
    </li>
  );
}

export function Timeline({ workspaceId }: { workspaceId: string }): ReactNode {
  const entries = useList<TimelineEntry>(`workspaces/${workspaceId}/timeline`, { limit: 25 });
  return (
    <Panel title="Timeline" hint="Open a scan for its log">
      <Paged
        list={entries}
        empty={
          <Empty title="Nothing has happened yet" icon={IconHistory}>
            Choose Scan now, or wait for the schedule.
          </Empty>
        }
      >
        {(rows) => (
          <ol className={css.timeline}>
            {rows.map((entry, index) => (
              <TimelineRow key={index} {...entry} />
            ))}
          </ol>
        )}
      </Paged>
    </Panel>
  );
}
