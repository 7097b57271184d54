import { minBy } from 'es-toolkit';
import type { Lease, TaskKind } from '#features/scheduling/kind.task';
import { requestScans, priorityOf, ScanRequest } from '#features/scheduling/requests.store';
import { GIVEN_UP } from '#features/scheduling/retry';
import { recordScan } from './record.job.ts';
import { notScanned, runScan, type ScanEnd, type ScanLease } from './scan.job.ts';

function merged(lease: Lease<ScanRequest>): ScanLease {
  const { trigger = 'schedule' } = minBy(lease.requests, (request) => priorityOf(request.trigger)) ?? {};
  return { ...lease, workspaceId: lease.key, trigger, full: lease.requests.some(({ full }) => full) };
}

export const scanTask: TaskKind<ScanRequest, ScanEnd> = {
  name: 'scan',
  data: ScanRequest,
  // Whoever asks may have just pushed or fixed something.
  freshSource: (lease, source) => (merged(lease).trigger === 'schedule' ? null : source),
  async run(context, lease) {
    // A scheduled scan that merged into a much earlier one keeps its time, or the next gap would be nearly double.
    for (const request of lease.requests.filter(({ slot }) => slot && slot.from > Date.now()))
      await requestScans(context.db, [lease.key], request);
    const end = await runScan(context, merged(lease));
    const { name, status, reason, via } = end.result ?? {};
    if (end.result) context.log.info({ workspace: name, status, reason, via }, 'Scanned');
    return end;
  },
  giveUp: (db, context, lease) =>
    recordScan(db, context, {
      lease: merged(lease),
      previous: null,
      outcome: notScanned('scan-lost', GIVEN_UP),
      willRetry: false,
    }),
};
