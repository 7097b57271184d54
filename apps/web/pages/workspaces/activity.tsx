import { Button, Loader } from '@mantine/core';
import { IconPlayerPause, IconPlayerPlay, IconRefresh } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { ScanNow, WorkspaceSummary } from '#contracts/workspace';
import { useAction } from '../../api/action.ts';
import { api } from '../../api/client.ts';
import { useRole } from '../../api/session.ts';
import { Tag } from '../../ui/tag.tsx';

export function Activity({ of: { activity, paused } }: { of: WorkspaceSummary }): ReactNode {
  return (
    <>
      {activity === 'scanning' && (
        <Tag tone="info">
          <Loader size={10} color="currentColor" />
          Scanning
        </Tag>
      )}
      {activity === 'queued' && <Tag>Queued</Tag>}
      {paused && <Tag tone="caution">Paused</Tag>}
    </>
  );
}

export function ScanButtons({ workspace: { id, paused, name } }: { workspace: WorkspaceSummary }): ReactNode {
  const scan = useAction(async (options: ScanNow) => {
    await api('POST', `workspaces/${id}/scan`, options);
    return `A scan of ${name} is queued.`;
  });
  const schedule = useAction(async () => {
    await api('POST', `workspaces/${id}/${paused ? 'resume' : 'pause'}`);
    return paused ? 'Scheduled scans are on again.' : 'Scheduled scans are paused.';
  });
  const Shape = paused ? IconPlayerPlay : IconPlayerPause;
  if (!useRole('operator')) return null;
  return (
    <>
      <Button
        leftSection={<Shape size={14} aria-hidden />}
        loading={schedule.isPending}
        onClick={() => schedule.mutate()}
      >
        {paused ? 'Resume' : 'Pause'}
      </Button>
      <Button title="Runs the engine even where a probe would do" onClick={() => scan.mutate({ full: true })}>
        Full plan
      </Button>
      <Button
        variant="filled"
        leftSection={<IconRefresh size={14} aria-hidden />}
        loading={scan.isPending}
        onClick={() => scan.mutate({ full: false })}
      >
        Scan now
      </Button>
    </>
  );
}
