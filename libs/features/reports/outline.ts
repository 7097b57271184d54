import { capitalize, sumBy } from 'es-toolkit';
import type { CountedFindings, CountedWorkspaces } from '#contracts/counted';
import type { Severity } from '#contracts/finding';
import type { Coverage, Episode, OpenFinding, OwnerRow, Report, Top } from '#contracts/report';
import {
  findingsPath,
  groupName,
  objectsPath,
  reportPath,
  weekBefore,
  workspacesPath,
} from '#contracts/report-links';
import { managedShare } from '#contracts/shares';
import { CAUSES, reasonInWords } from '#contracts/words';
import { providerLabel } from '#util/names';
import { counted } from '#util/wording';
import { REPEAT_WEEKS } from './facts.ts';
import { covered, duration, elapsed, hasLastWeek, localDate, number } from './phrases.ts';

export interface LinkCell {
  text: string;
  path: string;
  code?: boolean;
  /** A second, quieter line. */
  note?: string | null;
}

/** A number, and the list of what it counts. */
export interface CountCell {
  count: number;
  path: string | null;
}

export type Cell = string | number | CountCell | LinkCell | LinkCell[] | { severity: Severity };

export function isFigure(cell: Cell | undefined): cell is number | CountCell {
  return typeof cell === 'number' || (typeof cell === 'object' && 'count' in cell);
}

export interface Table {
  columns: string[];
  rows: Cell[][];
  /** Rows left out. */
  more: number;
}

/** One section of the report, worded once for the page, the mail and Markdown. */
export interface Part {
  heading: string;
  summary: string;
  figure?: 'coverage' | 'trend';
  tables: Table[];
}

const ROWS = 10;
/** Most locks are only applies at work. */
const LONGEST_LOCKS = 3;

function tableOf<Item>({ count, items }: Top<Item>, columns: Record<string, (item: Item) => Cell>): Table[] {
  const rows = items.slice(0, ROWS).map((item) => Object.values(columns).map((cell) => cell(item)));
  return rows.length === 0 ? [] : [{ columns: Object.keys(columns), rows, more: count - rows.length }];
}

/** Its workspace goes under it, since a fifth column would not fit a phone. */
function finding(
  id: string,
  { address, workspace, changedBy }: Pick<OpenFinding, 'address' | 'workspace' | 'changedBy'>,
): Cell {
  const note = `${workspace}${changedBy ? `, changed by ${changedBy}` : ''}`;
  return { text: address, path: `/findings/${id}`, code: true, note };
}

type Filters = Record<string, string>;

function findingCount(report: Report, count: number, which: CountedFindings, filters: Filters): CountCell {
  return { count, path: count > 0 ? findingsPath(report, which, filters) : null };
}

function workspaceCount(
  report: Report,
  of: Coverage,
  which: CountedWorkspaces[],
  filters: Filters,
): CountCell {
  const count = which.length > 0 ? sumBy(which, (status) => of[status]) : of.workspaces;
  return { count, path: count > 0 ? workspacesPath(report, which, filters) : null };
}

function coverageColumns<Row extends Coverage>(
  report: Report,
  filtersOf: (row: Row) => Filters,
): Record<string, (row: Row) => Cell> {
  return {
    Workspaces: (row) => workspaceCount(report, row, [], filtersOf(row)),
    Drifted: (row) => workspaceCount(report, row, ['drifted'], filtersOf(row)),
    'Not seen': (row) => workspaceCount(report, row, ['unknown', 'unscanned'], filtersOf(row)),
  };
}

/** The parts of the coverage figure. */
export function statusCounts(report: Report): (CountCell & { status: CountedWorkspaces; label: string })[] {
  return (['clean', 'drifted', 'pending', 'unknown', 'unscanned'] as const).map((status) => ({
    status,
    label: status === 'unscanned' ? 'not scanned' : status,
    ...workspaceCount(report, report.coverage, [status], {}),
  }));
}

function coverage(report: Report): Part {
  const { workspaces } = report.coverage;
  const gaps =
    report.blindSpots.count > 0
      ? ' One that failed its last scan, or had none in seven days, never counts as clean.'
      : '';
  return {
    heading: 'Coverage of workspaces',
    summary: `${number(covered(report.coverage))} of ${number(workspaces)} workspaces were scanned successfully.${gaps}`,
    figure: workspaces > 0 ? 'coverage' : undefined,
    tables: tableOf(report.blindSpots, {
      Workspace: ({ workspace, workspaceId }) => ({ text: workspace, path: `/workspaces/${workspaceId}` }),
      Team: ({ team }) => team ?? '',
      'Why it is not seen': ({ status, reason }) =>
        status === 'unscanned' ? 'not scanned' : reasonInWords(reason ?? 'scan failed'),
    }),
  };
}

function teams(report: Report): Part {
  const { teams: all, week } = report;
  return {
    heading: 'Teams',
    summary: 'Workspaces by team. Each has a report of its own.',
    tables: tableOf(all, {
      Team: ({ team }) => ({ text: team, path: reportPath({ week, team }) }),
      ...coverageColumns<Coverage & { team: string }>(report, ({ team }) => ({
        group: groupName('team', team),
      })),
    }),
  };
}

function owners(report: Report, owner: 'account' | 'environment'): Part[] {
  const rows = report[`${owner}s`];
  if (!rows.items.some(({ name }) => name)) return [];
  const filtersOf = ({ name }: OwnerRow): Filters => ({ group: groupName(owner, name) });
  const tables = tableOf(rows, {
    [capitalize(owner)]: ({ name }) => name ?? 'none',
    ...coverageColumns(report, filtersOf),
    'To act on': (row) => findingCount(report, row.open, 'open', filtersOf(row)),
  });
  return [{ heading: `By ${owner}`, summary: 'Those with the most findings to act on come first.', tables }];
}

function drift(report: Report): Part {
  const { drift: now, previousDrift: before, causes, trend } = report;
  const against = hasLastWeek(report)
    ? `, against ${number(before.opened)} and ${number(before.resolved)} last week`
    : '';
  const speed = `Half were resolved within ${duration(now.medianHours)}, and nine in ten within ${duration(now.p90Hours)}.`;
  return {
    heading: 'Drift',
    summary: `${counted(now.opened, 'finding')} opened and ${number(now.resolved)} resolved${against}.${now.resolved > 0 ? ` ${speed}` : ''}`,
    figure: trend.some(({ opened, open, resolved }) => opened + open + resolved > 0) ? 'trend' : undefined,
    tables: tableOf(
      { count: causes.length, items: causes },
      {
        Cause: ({ cause }) => CAUSES[cause].label,
        Opened: ({ cause, opened }) => findingCount(report, opened, 'opened', { cause }),
        Resolved: ({ cause, resolved }) => findingCount(report, resolved, 'resolved', { cause }),
        'To act on': ({ cause, open }) => findingCount(report, open, 'open', { cause }),
      },
    ),
  };
}

function oldest({ oldest: findings, to }: Report): Part {
  return {
    heading: 'Oldest findings to act on',
    summary:
      findings.count > 0
        ? `${number(findings.count)} in all. The owner is the assignee, or else the team.`
        : 'None.',
    tables: tableOf(findings, {
      Resource: (one) => finding(one.id, one),
      Owner: ({ owner }) => owner ?? 'nobody',
      Severity: ({ severity }) => ({ severity }),
      Age: ({ firstSeenAt }) => elapsed(firstSeenAt, to),
    }),
  };
}

function repeatOffenders({ repeatOffenders: offenders }: Report): Part {
  return {
    heading: 'Drift that keeps coming back',
    summary: `${offenders.count > 0 ? counted(offenders.count, 'resource') : 'Nothing'} drifted more than once in ${REPEAT_WEEKS} weeks.`,
    tables: tableOf(offenders, {
      Resource: (one) => finding(one.findingId, one),
      Times: ({ times }) => times,
    }),
  };
}

function inventory(report: Report): Part {
  const heading = 'Objects in no state';
  const accounts = report.inventory.toSorted((a, b) => b.unmanaged - a.unmanaged);
  if (accounts.length === 0)
    return {
      heading,
      summary: 'The cloud was not listed, so this report covers only what is in a state.',
      tables: [],
    };
  const sum = (key: 'managed' | 'unmanaged' | 'unknown' | 'failedLists'): number =>
    sumBy(accounts, (one) => one[key]);
  const whole = sum('managed') + sum('unmanaged') + sum('unknown');
  const summary = [
    `States hold ${number(sum('managed'))} of the ${number(whole)} objects that were listed and have no other owner. ${number(sum('unmanaged'))} unmanaged.`,
    sum('unknown') > 0 && `${number(sum('unknown'))} may be in a state that was not read.`,
    sum('failedLists') > 0 && `${counted(sum('failedLists'), 'list')} failed, so there may be more.`,
  ];
  return {
    heading,
    summary: summary.filter(Boolean).join(' '),
    tables: tableOf(
      { count: accounts.length, items: accounts },
      {
        Account: ({ account, name }) => (name ? `${name} (${account})` : account),
        Managed: managedShare,
        Unmanaged: ({ account, unmanaged: count, hasRows }) => ({
          count,
          path: hasRows && count > 0 ? objectsPath(report, account) : null,
        }),
        'A week before': ({ account, unmanagedBefore: count, hadRows }) =>
          count === null
            ? ''
            : { count, path: hadRows && count > 0 ? objectsPath(weekBefore(report), account) : null },
      },
    ),
  };
}

function episodes(heading: string, path: string, list: Top<Episode>, { timezone }: Report): Part {
  return {
    heading,
    summary:
      list.count > 0
        ? `${number(list.count)} ${list.count === 1 ? 'was' : 'were'} open at some time in the week.`
        : 'None.',
    tables: tableOf(list, {
      What: ({ id, title }) => ({ text: title, path: `${path}/${id}` }),
      Severity: ({ severity }) => ({ severity }),
      Since: ({ firstSeenAt }) => localDate(firstSeenAt, timezone),
      State: ({ resolvedAt }) => (resolvedAt ? 'resolved' : 'open'),
    }),
  };
}

function versions(report: Report): Part {
  const providers = report.versions;
  return {
    heading: 'Provider versions in use',
    summary:
      providers.count > 0 ? 'The newest first, each with its number of workspaces.' : 'No version is known.',
    tables: tableOf(providers, {
      Provider: ({ provider }) => provider.replace('registry.terraform.io/', ''),
      'In use': ({ provider, versions: inUse }) =>
        inUse.map(({ version, workspaces }) => ({
          text: `${version}\u00a0(${number(workspaces)})`,
          path: workspacesPath(report, [], { group: groupName('provider', `${provider}@${version}`) }),
        })),
      Versions: (provider) => provider.versions.length,
    }),
  };
}

function pins({ pinsDue, timezone }: Report): Part {
  return {
    heading: 'Pins due',
    summary: pinsDue.count > 0 ? 'Due for review within a week, or no longer needed.' : 'None.',
    tables: tableOf(pinsDue, {
      Pin: ({ provider, version }) => ({
        text: `${providerLabel(provider)} ${version}`,
        path: '/providers/pins',
      }),
      Owner: ({ owner }) => owner,
      Review: ({ reviewAt }) => localDate(reviewAt, timezone),
      State: ({ canGo }) => (canGo ? 'can go' : 'still needed'),
    }),
  };
}

function locks({ locks: { count, items }, to }: Report): Part {
  const notable = items.filter(({ stale }, index) => stale || index < LONGEST_LOCKS);
  const which = items[0]?.stale ? 'The stale ones come first.' : 'None went stale.';
  return {
    heading: 'State locks',
    summary: count > 0 ? `${counted(count, 'lock')} seen. ${which}` : 'None.',
    tables: tableOf(
      { count, items: notable },
      {
        Workspace: ({ id, workspace, who }) => ({
          text: workspace,
          path: `/locks/${id}`,
          note: who && `held by ${who}`,
        }),
        'Held for': ({ since, endedAt }) => elapsed(since, endedAt ?? to),
        State: ({ stale, endedAt }) => `${stale ? 'stale, ' : ''}${endedAt ? 'ended' : 'still held'}`,
      },
    ),
  };
}

export function outline(report: Report): Part[] {
  // Empty sections would read as an all-clear.
  if (!report.watched) return [coverage(report), ...(report.oldest.count > 0 ? [oldest(report)] : [])];
  return [
    coverage(report),
    drift(report),
    ...owners(report, 'account'),
    ...owners(report, 'environment'),
    oldest(report),
    repeatOffenders(report),
    inventory(report),
    episodes('Provider shifts', '/shifts', report.shifts, report),
    versions(report),
    pins(report),
    locks(report),
    episodes('Anomalies', '/anomalies', report.anomalies, report),
    ...(report.teams.count > 1 ? [teams(report)] : []),
  ];
}
