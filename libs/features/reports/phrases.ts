import { DateTime } from 'luxon';
import type { Coverage, DriftWeek, Report } from '#contracts/report';
import { findingsPath, workspacesPath } from '#contracts/report-links';

export const NO_FIGURE = '–';
const NOTHING_TO_DO = 'Nothing needs doing.';
const NOT_WATCHED = 'Not watched: no scan ran in this week, so nothing is known about it.';

export function number(value: number): string {
  return value.toLocaleString('en-US');
}

export function duration(hours: number | null): string {
  if (hours === null) return NO_FIGURE;
  if (hours < 1) return `${Math.max(1, Math.round(hours * 60))} min`;
  return hours < 36
    ? `${Number(hours.toFixed(1))} h`
    : `${Number((hours / 24).toFixed(hours < 240 ? 1 : 0))} days`;
}

export function elapsed(from: string, to: string): string {
  return duration((Date.parse(to) - Date.parse(from)) / 3_600_000);
}

export function localDate(time: string | number, zone: string, format = 'd LLL yyyy'): string {
  return DateTime.fromJSDate(new Date(time), { zone }).toFormat(format, { locale: 'en-US' });
}

export function covered({ clean, drifted, pending }: Coverage): number {
  return clean + drifted + pending;
}

/** Rounded down, so that 100% means all. */
export function coveredShare(coverage: Coverage): string {
  return coverage.workspaces === 0
    ? NO_FIGURE
    : `${Math.floor((1000 * covered(coverage)) / coverage.workspaces) / 10}%`;
}

export function reportTitle({ week, team }: Report): string {
  return `Drift report ${week}${team === null ? '' : ` for ${team}`}`;
}

export function reportDates({ from, to, timezone, complete, watched }: Report): string {
  const end = complete
    ? localDate(Date.parse(to) - 1, timezone)
    : `${localDate(to, timezone, 'd LLL yyyy, HH:mm')}, the week so far`;
  return `${localDate(from, timezone)} to ${end} (${timezone})${watched ? '' : '. Not watched'}`;
}

export interface Headline {
  label: string;
  value: string;
  /** The list behind it. Null for a time, and in a week that was not watched. */
  path: string | null;
  /** Null in a fleet's first week. */
  lastWeek: string | null;
}

export function hasLastWeek({ previousCoverage }: Report): boolean {
  return previousCoverage.workspaces > previousCoverage.unscanned;
}

export function headlines(report: Report): Headline[] {
  const figure = (
    label: string,
    valueOf: (drift: DriftWeek, coverage: Coverage) => string,
    path: string | null,
  ): Headline => ({
    label,
    value: report.watched ? valueOf(report.drift, report.coverage) : NO_FIGURE,
    path: report.watched ? path : null,
    lastWeek: hasLastWeek(report) ? valueOf(report.previousDrift, report.previousCoverage) : null,
  });
  const scanned = workspacesPath(report, ['clean', 'drifted', 'pending']);
  return [
    figure('Workspaces covered', (_, coverage) => coveredShare(coverage), scanned),
    figure('Findings opened', ({ opened }) => number(opened), findingsPath(report, 'opened')),
    figure('Resolved', ({ resolved }) => number(resolved), findingsPath(report, 'resolved')),
    figure('To act on', ({ open }) => number(open), findingsPath(report, 'open')),
    figure('Median time to resolve', ({ medianHours }) => duration(medianHours), null),
  ];
}

export function whenNoActions({ watched }: Report): string {
  return watched ? NOTHING_TO_DO : NOT_WATCHED;
}
