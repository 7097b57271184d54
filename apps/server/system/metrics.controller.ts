import { Controller, Header } from '@nestjs/common';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { AnomalyKind } from '#contracts/anomaly';
import { Cause } from '#contracts/finding';
import { LockState } from '#contracts/lock';
import { Status, Via } from '#contracts/result';
import { readEventsStatus } from '#features/events/queries';
import { readSamples, type Sample } from '#features/system/metrics.queries';
import { readSystem } from '#features/system/queries';
import { addEventMetrics } from '../events/metrics.ts';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

/** No label names a workspace or an account, so the number of series never grows with the fleet. */
const FIGURES: Record<string, { help: string; label?: [name: string, values: string[]] }> = {
  workspaces: { help: 'Workspaces in the fleet', label: ['status', Status.options] },
  open_findings: { help: 'Findings to act on', label: ['cause', Cause.options] },
  open_shifts: { help: 'Provider shifts with findings to act on' },
  open_anomalies: { help: 'Open anomalies', label: ['kind', AnomalyKind.options] },
  oldest_valid_scan_age_seconds: {
    help: 'Age of the stalest valid scan among workspaces that are not paused',
  },
  locks: { help: 'Workspaces by the state of their lock', label: ['state', LockState.options] },
  scans_last_hour: { help: 'Scans begun in the last hour', label: ['via', Via.options] },
  scan_seconds_last_hour: { help: 'Time that those scans took', label: ['via', Via.options] },
  failed_scans_last_hour: { help: 'Those that ended unknown' },
  undelivered_messages: { help: 'Alerts and reports not yet sent', label: ['status', ['pending', 'failed']] },
  oldest_pending_message_age_seconds: { help: 'How long the oldest pending one has waited' },
  workers: { help: 'Workers that take scans' },
  scans_running: { help: 'Scans running now' },
  scans_due: { help: 'Scans waiting for a slot' },
  oldest_due_scan_age_seconds: { help: 'How long the oldest of them has waited' },
  throttled_accounts: { help: 'Accounts paused because their cloud throttled a scan' },
  problems: { help: 'Configuration errors and unreadable sources' },
};

@Controller()
export class MetricsController {
  private processFigures: Registry | undefined;

  constructor(private readonly runtime: Runtime) {}

  @Route('GET', 'metrics', 'viewer', { summary: 'Give Prometheus its figures', text: 'text/plain' })
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  async metrics(): Promise<string> {
    // Begun at the first scrape, because watching the event loop costs CPU while idle.
    if (!this.processFigures) collectDefaultMetrics({ register: (this.processFigures = new Registry()) });
    const samples = [...(await readSamples(this.runtime.db)), ...(await this.systemSamples())];
    const registry = Registry.merge([this.processFigures]);
    for (const [name, { help, label }] of Object.entries(FIGURES)) {
      const labelNames = label ? [label[0]] : [];
      const gauge = new Gauge({ name: `driftline_${name}`, help, labelNames, registers: [registry] });
      for (const value of label?.[1] ?? ['']) {
        const sample = samples.find((found) => found.name === name && found.label === value);
        gauge.set(label ? { [label[0]]: value } : {}, sample?.value ?? 0);
      }
    }
    addEventMetrics(registry, await readEventsStatus(this.runtime.db));
    return registry.metrics();
  }

  private async systemSamples(): Promise<Sample[]> {
    const { workers, queue, throttled, problems } = await readSystem(this.runtime.db);
    const values = {
      workers: workers.filter(({ slots }) => slots > 0).length,
      scans_running: queue.running,
      scans_due: queue.due,
      oldest_due_scan_age_seconds: queue.oldestDueAt
        ? (Date.now() - Date.parse(queue.oldestDueAt)) / 1000
        : 0,
      throttled_accounts: throttled.length,
      problems: new Set([...problems, this.runtime.configError ?? []].flat()).size,
    };
    return Object.entries(values).map(([name, value]) => ({ name, label: '', value }));
  }
}
