import { stringify } from 'csv-stringify/sync';
import { omit } from 'es-toolkit';
import type { Episode, OwnerRow, Report } from '#contracts/report';

const COLUMNS = [
  'week',
  'team',
  'section',
  'item',
  'workspace',
  'owner',
  'severity',
  'detail',
  'since',
  'until',
  'value',
  'previous',
] as const;

type Row = Partial<Record<(typeof COLUMNS)[number], string | number | null>>;

function figures(now: object, before: object): Row[] {
  return Object.entries(now)
    .filter(([item]) => item !== 'week')
    .map(([item, value]) => ({
      item,
      value: value as number,
      previous: Reflect.get(before, item) as number,
    }));
}

function ownerRows(owners: OwnerRow[]): Row[] {
  return owners.flatMap(({ name, ...counts }) =>
    figures(counts, {}).map((row) => ({ ...row, detail: name })),
  );
}

function episode({ title, severity, firstSeenAt, resolvedAt }: Episode): Row {
  return { item: title, severity, since: firstSeenAt, until: resolvedAt };
}

function sections(report: Report): Record<string, Row[]> {
  return {
    action: report.actions.map(({ title, why, severity }) => ({ item: title, detail: why, severity })),
    coverage: figures(report.coverage, report.previousCoverage),
    team: report.teams.items.flatMap(({ team, ...coverage }) =>
      figures(coverage, {}).map((row) => ({ ...row, owner: team })),
    ),
    account: ownerRows(report.accounts.items),
    environment: ownerRows(report.environments.items),
    inventory: report.inventory.flatMap(({ account, unmanagedBefore, ...counts }) =>
      figures(omit(counts, ['name', 'hasRows', 'hadRows']), { unmanaged: unmanagedBefore }).map((row) => ({
        ...row,
        detail: account,
      })),
    ),
    drift: figures(report.drift, report.previousDrift),
    trend: report.trend.flatMap((week) => figures(week, {}).map((row) => ({ ...row, detail: week.week }))),
    cause: report.causes.flatMap(({ cause, ...flow }) =>
      figures(flow, {}).map((row) => ({ ...row, detail: cause })),
    ),
    'blind-spot': report.blindSpots.items.map(({ status, workspace, team, reason }) => ({
      item: status,
      workspace,
      owner: team,
      detail: reason,
    })),
    oldest: report.oldest.items.map(({ address, workspace, owner, severity, changedBy, firstSeenAt }) => ({
      ...{ item: address, workspace, owner, severity },
      ...{ detail: changedBy, since: firstSeenAt },
    })),
    'repeat-offender': report.repeatOffenders.items.map(({ address, workspace, times, changedBy }) => ({
      item: address,
      workspace,
      detail: changedBy,
      value: times,
    })),
    shift: report.shifts.items.map(episode),
    version: report.versions.items.flatMap(({ provider, versions }) =>
      versions.map(({ version, workspaces }) => ({ item: provider, detail: version, value: workspaces })),
    ),
    pin: report.pinsDue.items.map(({ provider, version, owner, reviewAt }) => ({
      item: provider,
      detail: version,
      owner,
      until: reviewAt,
    })),
    lock: report.locks.items.map(({ stale, workspace, who, since, endedAt }) => ({
      item: stale ? 'stale' : 'held',
      workspace,
      owner: who,
      since,
      until: endedAt,
    })),
    anomaly: report.anomalies.items.map(episode),
  };
}

/** One rectangle, so that weeks can be stacked and pivoted. All text is quoted, for locales that split on ";". */
export function reportCsv(report: Report): string {
  const { week, team } = report;
  const rows = Object.entries(sections(report)).flatMap(([section, some]) =>
    some.map((row) => ({ week, team, section, ...row })),
  );
  return stringify(rows, { header: true, columns: COLUMNS, escape_formulas: true, quoted_string: true });
}
