import {
  IconDatabaseEdit,
  IconGitCommit,
  IconHistory,
  IconLock,
  IconPuzzle,
  IconRefresh,
} from '@tabler/icons-react';
import { UnstyledButton } from '@mantine/core';
import { useState, type ReactNode } from 'react';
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

type Run = [TimelineEntry, ...TimelineEntry[]];

const KINDS: Record<TimelineEntry['kind'], Look> = {
  scan: { label: 'Scan', tone: 'neutral', icon: IconRefresh },
  commit: { label: 'Commit', tone: 'neutral', icon: IconGitCommit },
  version: { label: 'Version', tone: 'neutral', icon: IconPuzzle },
  'state-write': { label: 'State write', tone: 'neutral', icon: IconDatabaseEdit },
  lock: { label: 'Lock', tone: 'neutral', icon: IconLock },
};

/** Scans in a row that found the same thing by the same method are one run. */
function runsOf(entries: TimelineEntry[]): Run[] {
  const runs: Run[] = [];
  for (const entry of entries) {
    const run = runs.at(-1);
    const alike =
      entry.scanId &&
      (['status', 'summary', 'via'] as const).every((field) => run?.[0][field] === entry[field]);
    if (alike) run?.push(entry);
    else runs.push([entry]);
  }
  return runs;
}

function TimelineRow({ entry, children }: { entry: TimelineEntry; children?: ReactNode }): ReactNode {
  const { at, kind, summary, scanId, status, via } = entry;
  const { label, tone, icon: Shape } = status ? STATUS[status] : KINDS[kind];
  return (
    <li data-tone={tone}>
      <Shape size={16} aria-hidden />
      <strong>{label}</strong>
      <div className={css.summary}>
        {scanId ? (
          <Link to={`/scans/${scanId}`} className="row-link">
            {summary} <span className="muted">· by {via}</span>
          </Link>
        ) : (
          summary
        )}
        {children}
      </div>
      <LocalTime at={at} />
    </li>
  );
}

function RunRows({ run }: { run: Run }): ReactNode {
  const [open, setOpen] = useState(false);
  if (open || run.length <= 2) return run.map((entry, index) => <TimelineRow key={index} entry={entry} />);
  return (
    <TimelineRow entry={run[0]}>
      <UnstyledButton className="link" display="block" fz="sm" onClick={() => setOpen(true)}>
        {run.length - 1} more like it
      </UnstyledButton>
    </TimelineRow>
  );
}

export function Timeline({ workspaceId }: { workspaceId: string }): ReactNode {
  const entries = useList('workspaces/{id}/timeline', { id: workspaceId });
  return (
    <Panel title="Timeline" hint="Open a scan for its log">
      <Paged
        list={entries}
        noun={['entry', 'entries']}
        empty={
          <Empty title="Nothing has happened yet" icon={IconHistory}>
            Choose Scan now, or wait for the schedule.
          </Empty>
        }
      >
        {(rows) => (
          <ol className={css.timeline}>
            {runsOf(rows).map((run, index) => (
              <RunRows key={index} run={run} />
            ))}
          </ol>
        )}
      </Paged>
    </Panel>
  );
}
