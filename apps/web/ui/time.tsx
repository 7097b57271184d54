import { useSyncExternalStore, type ReactNode } from 'react';
import { duration, relativeTime } from '../text/format.ts';

const TICK_MS = 15_000;
const LOCAL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function onTick(listener: () => void): () => void {
  const timer = setInterval(listener, TICK_MS);
  return () => clearInterval(timer);
}

/** Rounded up, so that what has just happened is never in the future. */
export function useNow(): number {
  return useSyncExternalStore(onTick, () => Math.ceil(Date.now() / TICK_MS) * TICK_MS);
}

export function localAndUtc(at: string | number): [local: string, utc: string] {
  const date = new Date(at);
  return [LOCAL.format(date), `${date.toISOString().slice(0, 19).replace('T', ' ')} UTC`];
}

function Stamp({ at, children }: { at: string; children: ReactNode }): ReactNode {
  return (
    <time dateTime={at} title={localAndUtc(at).join('\n')}>
      {children}
    </time>
  );
}

/** Such as "5m ago" or "in 2d". */
export function Ago({ at }: { at: string | null }): ReactNode {
  const now = useNow();
  return at ? (
    <Stamp at={at}>{relativeTime(Date.parse(at), now)}</Stamp>
  ) : (
    <span className="muted">never</span>
  );
}

export function LocalTime({ at }: { at: string }): ReactNode {
  return <Stamp at={at}>{LOCAL.format(new Date(at))}</Stamp>;
}

/** How long something lasted, or has lasted so far. */
export function Elapsed({ since, until }: { since: string; until?: string | null }): ReactNode {
  const now = useNow();
  return (
    <Stamp at={since}>
      {duration(Math.max(1000, (until ? Date.parse(until) : now) - Date.parse(since)))}
    </Stamp>
  );
}
