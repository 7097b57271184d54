import { sumBy } from 'es-toolkit';
import type { Coverage, DriftWeek, OwnerRow, Report, Top } from '#contracts/report';
import { groupBy } from '#util/collections';
import { compareVersions } from '#features/providers/versions/order';
import { nameMatcher } from '#util/globs';
import { chooseActions, type Figures } from './actions.ts';
import {
  LISTED,
  type FindingTally,
  type Flow,
  type Period,
  type ReportFacts,
  type WorkspaceStanding,
} from './facts.ts';

function top<Item>(items: Item[]): Top<Item> {
  return { count: items.length, items: items.slice(0, LISTED) };
}

function coverageOf(workspaces: WorkspaceStanding[]): Coverage {
  const coverage = {
    workspaces: workspaces.length,
    clean: 0,
    drifted: 0,
    pending: 0,
    unknown: 0,
    unscanned: 0,
  };
  for (const { status } of workspaces) coverage[status]++;
  return coverage;
}

function byTeam(workspaces: WorkspaceStanding[]): Report['teams']['items'] {
  const trouble = ({ drifted, unknown, unscanned }: Coverage): number => drifted + unknown + unscanned;
  return [...groupBy(workspaces, ({ team }) => team)]
    .flatMap(([team, own]) => (team ? { team, ...coverageOf(own) } : []))
    .toSorted((a, b) => trouble(b) - trouble(a) || a.team.localeCompare(b.team));
}

function byOwner({ workspaces, dueByOwner }: ReportFacts, owner: 'account' | 'environment'): OwnerRow[] {
  const due = groupBy(dueByOwner, (group) => group[owner]);
  return [...groupBy(workspaces, (workspace) => workspace[owner])]
    .map(([name, own]) => ({
      name,
      ...coverageOf(own),
      open: sumBy(due.get(name) ?? [], ({ count }) => count),
    }))
    .toSorted((a, b) => b.open - a.open || (a.name ?? '').localeCompare(b.name ?? ''));
}

/** A week in which nothing was watched is not a week without drift. */
function whileWatched(trend: DriftWeek[], { weeks }: Period, since: Date | null): DriftWeek[] {
  // With no such week, -1 leaves the report's own.
  const first = weeks.findIndex(({ to }) => since !== null && to > since);
  return trend.slice(first);
}

function flowOf(tallies: FindingTally[], week: number): Flow {
  const sum = (counts: (tally: FindingTally) => boolean): number =>
    sumBy(tallies.filter(counts), ({ count }) => count);
  return {
    opened: sum(({ openedIn }) => openedIn === week),
    resolved: sum(({ closedIn, resolved }) => resolved && closedIn === week),
    open: sum(
      ({ openedIn, closedIn, snoozed }) =>
        !snoozed && openedIn <= week && (closedIn === null || closedIn > week),
    ),
  };
}

function trendOf({ weeks }: Period, { tallies, resolutions, previous }: ReportFacts): DriftWeek[] {
  return weeks.map(({ name }, index) => {
    const { medianHours = null, p90Hours = null } = resolutions.find(({ week }) => week === index + 1) ?? {};
    const drift = { week: name, ...flowOf(tallies, index + 1), medianHours, p90Hours };
    // Last week reads as its own report does, which is where its figures link to.
    if (index !== weeks.length - 2) return drift;
    return 'drift' in previous ? previous.drift : { ...drift, ...previous.flow };
  });
}

/** The most scattered provider first. */
function versionSpread({ versions }: ReportFacts): Report['versions']['items'] {
  return [...groupBy(versions, ({ provider }) => provider)]
    .map(([provider, inUse]) => ({
      provider,
      versions: inUse
        .map(({ version, workspaceIds }) => ({ version, workspaces: workspaceIds.length }))
        .toSorted((a, b) => compareVersions(b.version, a.version)),
    }))
    .toSorted((a, b) => b.versions.length - a.versions.length || a.provider.localeCompare(b.provider));
}

function inventoryOf({ inventory, previous }: ReportFacts): Report['inventory'] {
  const sent = new Map('inventory' in previous ? previous.inventory.map((one) => [one.account, one]) : []);
  return inventory.map((one) => {
    const before = sent.get(one.account);
    return before ? { ...one, unmanagedBefore: before.unmanaged, hadRows: before.hasRows } : one;
  });
}

export function assembleReport(period: Period, facts: ReportFacts): Report {
  const { week, team, to } = period;
  const { oldest, repeatOffenders, shifts, locks, anomalies, previous } = facts;
  const names = facts.workspaces.map(({ name }) => name);
  const concernsUs = ({ workspaces }: { workspaces: string[] }): boolean =>
    team === null || names.some(nameMatcher(workspaces));
  const isUsed = ({ provider }: { provider: string }): boolean =>
    team === null || facts.versions.some((used) => used.provider === provider);
  const trend = trendOf(period, facts);
  const [previousDrift, drift] = trend.slice(-2) as [DriftWeek, DriftWeek];

  const figures: Figures = {
    week: week.name,
    team,
    watched: facts.workspaces.some(({ status }) => status !== 'unscanned'),
    coverage: coverageOf(facts.workspaces),
    previousCoverage: 'coverage' in previous ? previous.coverage : coverageOf(previous.workspaces),
    blindSpots: top(
      facts.workspaces.flatMap(({ id, name, status, team: owner, reason }) =>
        status === 'unknown' || status === 'unscanned'
          ? { workspaceId: id, workspace: name, status, team: owner, reason }
          : [],
      ),
    ),
    teams: top(team === null ? byTeam(facts.workspaces) : []),
    accounts: top(byOwner(facts, 'account')),
    environments: top(byOwner(facts, 'environment')),
    ...{ drift, previousDrift },
    snoozed: sumBy(facts.tallies, ({ snoozed, closedIn, count }) =>
      snoozed && closedIn === null ? count : 0,
    ),
    trend: whileWatched(trend, period, facts.watchedSince),
    causes: [...groupBy(facts.tallies, ({ cause }) => cause)]
      .map(([cause, tallies]) => ({ cause, ...flowOf(tallies, trend.length) }))
      .filter(({ opened, resolved, open }) => opened + resolved + open > 0)
      .toSorted((a, b) => b.open - a.open || a.cause.localeCompare(b.cause)),
    oldest: { count: drift.open, items: oldest },
    ...{ repeatOffenders, shifts },
    versions: top(versionSpread(facts)),
    pinsDue: top(
      facts.pins
        .filter(concernsUs)
        .filter(isUsed)
        .map(({ workspaces: _, ...pin }) => pin),
    ),
    ...{ locks, anomalies },
    inventory: inventoryOf(facts),
  };
  return {
    timezone: week.timezone,
    from: week.from.toISOString(),
    to: to.toISOString(),
    complete: to >= week.to,
    actions: chooseActions(figures, { ...facts, overdueHolds: facts.overdueHolds.filter(concernsUs) }),
    ...figures,
  };
}
