import type { ReactNode } from 'react';
import type { WorkspaceDetail } from '#contracts/workspace';
import { reasonInWords } from '#contracts/words';
import { useList } from '../../api/queries.ts';
import { words } from '../../text/format.ts';
import { TextLink } from '../../ui/links.tsx';
import { Bullets, Callout } from '../../ui/panel.tsx';
import { Ago } from '../../ui/time.tsx';

/** What to know about a workspace before reading its findings. */
export function Warnings({ workspace }: { workspace: WorkspaceDetail }): ReactNode {
  const { id: workspaceId, reason, message, lastValidScanAt, removedAt, failedChecks } = workspace;
  const shifts = useList('shifts', { workspaceId, harmed: true }).data ?? [];
  const anomalies = useList('anomalies', { workspaceId }).data ?? [];
  const lock = useList('locks', { workspaceId }).data?.find(({ state }) => state === 'stale');
  return (
    <>
      {removedAt && (
        <Callout
          tone="neutral"
          title={
            <>
              Left the fleet <Ago at={removedAt} />
            </>
          }
        >
          Its folder is gone, or the configuration no longer includes it. Its history stays, and continues if
          it returns.
        </Callout>
      )}
      {reason && (
        <Callout tone="doubt" title={words(reasonInWords(reason))}>
          <p>{message ?? 'Its first scan has not finished.'}</p>
          {lastValidScanAt && (
            <p className="muted">
              The findings below are from the last successful scan, <Ago at={lastValidScanAt} />.
            </p>
          )}
        </Callout>
      )}
      {(lock || shifts.length + anomalies.length > 0) && (
        <Callout tone="warning">
          {shifts.map(({ id, title }) => (
            <p key={id}>
              <strong>Provider shift:</strong> <TextLink to={`/shifts/${id}`}>{title}</TextLink>
            </p>
          ))}
          {lock && (
            <p>
              <strong>Stale lock:</strong>{' '}
              <TextLink to={`/locks/${lock.episodeId}`}>Held by {lock.who ?? 'an unknown holder'}</TextLink>
            </p>
          )}
          {anomalies.map(({ id, title }) => (
            <p key={id}>
              <strong>Anomaly:</strong> <TextLink to={`/anomalies/${id}`}>{title}</TextLink>
            </p>
          ))}
        </Callout>
      )}
      {failedChecks.map(({ address, messages }) => (
        <Callout key={address} tone="caution" title={`${address} fails`}>
          <Bullets of={messages} />
        </Callout>
      ))}
    </>
  );
}
