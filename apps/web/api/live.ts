import { useDocumentVisibility } from '@mantine/hooks';
import { useEffect, useState } from 'react';
import type { Topic } from '#contracts/live';
import { apiUrl } from './client.ts';
import { queryClient } from './query-client.ts';

/** A sweep changes something many times a second; pages follow at this pace. */
const REFRESH_MS = 1500;
const RECONNECT_MS = 3000;

/** Data that is drawn from a topic but lives under another path. */
const DERIVED: Partial<Record<Topic, string[]>> = {
  workspaces: ['overview', 'system'],
  findings: ['overview'],
  scans: ['workspaces', 'system'],
  locks: ['workspaces'],
};

function follow(onConnection: (connected: boolean) => void): () => void {
  const changed = new Set<string>();
  let source: EventSource;
  let reconnection: number | undefined;

  function connect(): void {
    source = new EventSource(apiUrl('events'));
    source.addEventListener('open', () => {
      onConnection(true);
      if (reconnection) void queryClient.invalidateQueries();
    });
    source.addEventListener('message', ({ data }: MessageEvent<Topic>) => {
      for (const name of [data, ...(DERIVED[data] ?? [])]) changed.add(name);
    });
    // The browser's own reconnection gives up for good at the first error status, such as a proxy's 502.
    source.addEventListener('error', () => {
      source.close();
      onConnection(false);
      reconnection = window.setTimeout(connect, RECONNECT_MS);
    });
  }

  const refresh = setInterval(() => {
    // An answer that is on its way may predate the change, so its topic waits for the next round.
    for (const name of changed) {
      if (queryClient.isFetching({ queryKey: [name] }) > 0) continue;
      changed.delete(name);
      void queryClient.invalidateQueries({ queryKey: [name] });
    }
  }, REFRESH_MS);
  connect();

  return () => {
    source.close();
    clearInterval(refresh);
    clearTimeout(reconnection);
    void queryClient.invalidateQueries({ refetchType: 'none' });
  };
}

/** Refreshes what the server says has changed. Answers whether the stream is connected. */
export function useLiveUpdates(): boolean {
  const [connected, setConnected] = useState(true);
  // A browser allows six connections to a host, so hidden tabs give theirs up and catch up when shown.
  const visible = useDocumentVisibility() === 'visible';
  useEffect(() => (visible ? follow(setConnected) : undefined), [visible]);
  return connected;
}
