import { useList, useResource } from '../api/queries.ts';

/** How many things in a section are waiting for a person, by the section's path. */
export function useCounts(): Record<string, number | undefined> {
  const problems = useResource('system').data?.problems ?? [];
  const channels = useList('deliveries/channels').data ?? [];
  const eventSources = useResource('system/event-sources').data?.sources ?? [];
  return {
    '/providers': useList('shifts', { status: 'open', limit: 1 }).data?.total,
    '/locks': useList('locks', { state: 'stale', limit: 1 }).data?.total,
    '/anomalies': useList('anomalies', { snoozed: false, limit: 1 }).data?.total,
    '/system':
      problems.length +
      channels.filter(({ failing, failed }) => failing || failed > 0).length +
      eventSources.filter(({ problem }) => problem).length,
  };
}
