import { DateTime } from 'luxon';
import type { CountedFindings } from '#contracts/counted';
import type { Coverage, DriftWeek, Report } from '#contracts/report';
import { findingsPath, weekBefore, workspacesPath } from '#contracts/report-links';
import { shareOfFirst } from '#contracts/shares';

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

export function coveredShare(coverage: Coverage): string {
  return shareOfFirst([covered(coverage), coverage.workspaces - covered(coverage)]);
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

export interface Figure {
  value: string;
  /** The list behind it. Null for a time, and in a week that was not watched. */
  path: string | null;
}

export interface Headline extends Figure {
  label: string;
  /** Null in a fleet's first week. */
  lastWeek: Figure | null;
}

export function hasLastWeek({ previousCoverage }: Report): boolean {
  return previousCoverage.workspaces > previousCoverage.unscanned;
}

export function headlines(report: Report): Headline[] {
  type Week = Pick<Report, 'week' | 'team' | 'drift' | 'coverage'>;
  const before = { ...weekBefore(report), drift: report.previousDrift, coverage: report.previousCoverage };
  const headline = (label: string, figureOf: (week: Week) => Figure): Headline => ({
    label,
    ...(report.watched ? figureOf(report) : { value: NO_FIGURE, path: null }),
    lastWeek: hasLastWeek(report) ? figureOf(before) : null,
  });
  const findings = (label: string, counted: keyof DriftWeek & CountedFindings): Headline =>
    headline(label, (week) => ({ value: number(week.drift[counted]), path: findingsPath(week, counted) }));
  const snoozed = {
    label: 'Snoozed',
    value: number(report.snoozed),
    path: findingsPath(report, 'snoozed'),
    lastWeek: null,
  };
  return [
    headline('Workspaces covered', (week) => ({
      value: coveredShare(week.coverage),
      path: workspacesPath(week, ['clean', 'drifted', 'pending']),
    })),
    findings('Findings opened', 'opened'),
    findings('Resolved', 'resolved'),
    findings('To act on', 'open'),
    ...(report.snoozed > 0 ? [snoozed] : []),
    headline('Median time to resolve', ({ drift }) => ({ value: duration(drift.medianHours), path: null })),
  ];
}

export function whenNoActions({ watched }: Report): string {
  return watched ? NOTHING_TO_DO : NOT_WATCHED;
}
