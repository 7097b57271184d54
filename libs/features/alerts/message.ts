import { capitalize } from 'es-toolkit';
import { z } from 'zod';
import { Alert, AlertKind } from '#contracts/alert';
import { Severity, severityRank } from '#contracts/finding';
import { groupBy, unique } from '#util/collections';
import { listed, counted } from '#util/wording';
import { isFlapping, newMarks, rankOf, STEADY_DAYS, type News, type Notice } from './notice.ts';
import type { PlannedMessage } from './plan.ts';
import type { Ownership } from './route.ts';
import { UNAPPLIED } from './scan-alerts.ts';

/** One cause within a message. */
export const Section = z.object({
  /** Null where the message's title says it. */
  title: z.string().nullable(),
  lines: z.array(z.string()),
  /** Of the worst in it, where a message has several sections. */
  severity: Severity.optional(),
  /** Such as "Account: main · Team: network". */
  owners: z.string().optional(),
  nextStep: z.string().nullable(),
  path: z.string(),
});
export type Section = z.infer<typeof Section>;

/** The line under a section's title. */
export function captionOf({ severity, owners }: Section): string {
  return [severity && `Severity: ${severity}`, owners].filter(Boolean).join(' · ');
}

/** What every channel renders in its own way. All of it is plain text, and none an attribute's value. */
export const Message = z.object({
  kind: z.enum([...AlertKind.options, 'test']),
  news: z.enum([...Alert.shape.transition.options, 'reminder']),
  severity: Severity,
  title: z.string(),
  sections: z.array(Section),
  /** What a digest had no room for. */
  footnote: z.string().nullable(),
  path: z.string(),
  digest: z.boolean(),
  /** It has become high or critical since the channel last heard of it. */
  escalated: z.boolean(),
  /** The first `MAX_LISTED` of each, the worst first. */
  subjects: z.array(z.string()),
  workspaces: z.array(z.string()),
});
export type Message = z.infer<typeof Message>;

const MAX_SECTIONS = 6;
const LINES_OF_REMAINDER = 3;
export const MAX_LISTED = 1000;
const NAMES_IN_FOOTNOTE = 40;

const PREFIXES: Record<News, string> = {
  opened: '',
  worsened: 'Update: ',
  resolved: 'Resolved: ',
  reminder: 'Still open: ',
};

const LISTS: Record<AlertKind, { plural: string; path: string }> = {
  drift: { plural: 'findings', path: '/findings' },
  shift: { plural: 'provider shifts', path: '/providers' },
  canary: { plural: 'canary warnings', path: '/providers' },
  hold: { plural: 'holds', path: '/providers/holds' },
  lock: { plural: 'stale locks', path: '/locks' },
  anomaly: { plural: 'anomalies', path: '/anomalies' },
  unknown: { plural: 'workspaces that cannot be scanned', path: '/workspaces?status=unknown' },
  unmanaged: { plural: 'objects in no state', path: '/inventory' },
  events: { plural: 'sources of cloud events', path: '/system?tab=events' },
  report: { plural: 'reports', path: '/reports' },
};

type Group = [worst: Notice, ...others: Notice[]];

export interface Surroundings {
  /** By id. */
  workspaces: ReadonlyMap<string, Ownership & { name: string }>;
  /** For a resolution: what was alerted with it, or is in the same place, and has not ended. */
  stillOpen: Notice[];
}

const worstFirst = (notices: Notice[]): Group => notices.toSorted((a, b) => rankOf(b) - rankOf(a)) as Group;

const workspaceIdsOf = (notices: Notice[]): string[] =>
  unique(notices.flatMap(({ alert }) => alert.workspaceIds));

function titleOf(group: Group): string {
  const [{ alert, news }] = group;
  if (alert.kind === 'drift') return `${alert.title}: ${counted(group.length, 'resource')}`;
  if (alert.kind === 'unknown') {
    return `${alert.title}: ${counted(group.length, news === 'worsened' ? 'more workspace' : 'workspace')}`;
  }
  const others = unique(group.map((notice) => notice.alert.title)).length - 1;
  return others > 0 ? `${alert.title}, and ${others} more like it` : alert.title;
}

function pathOf(notices: Group): string {
  const [{ alert }] = notices;
  if (notices.every((notice) => notice.alert.path === alert.path)) return alert.path;
  const [only, another] = workspaceIdsOf(notices);
  return only && !another ? `/workspaces/${only}` : LISTS[alert.kind].path;
}

/** What an update adds, and why the channel will hear less of something. */
function remarks(group: Group): string[] {
  const [worst] = group;
  const updated = group.filter(({ news, toldRank }) => news === 'worsened' && toldRank !== null);
  const marks = unique(updated.flatMap(newMarks));
  const wasRank = worst.news === 'worsened' ? (worst.toldRank ?? Infinity) : Infinity;
  const flaps = group.some((notice) => notice.news === 'opened' && isFlapping(notice));
  return [
    rankOf(worst) > wasRank && `Now ${worst.alert.severity}; it was ${Severity.options[wasRank]}.`,
    group.some(({ alert }) => alert.woken) && 'Its snooze has ended.',
    marks.length > 0 && `New since the last message: ${listed(marks)}.`,
    flaps &&
      `It keeps coming back, so it will be called resolved only once it has stayed away for ${STEADY_DAYS} days.`,
  ].filter((remark) => remark !== false);
}

function ownersOf(notices: Notice[], { workspaces }: Surroundings): string | undefined {
  const own = workspaceIdsOf(notices).map((id) => workspaces.get(id));
  const parts = (['account', 'environment', 'team'] as const).flatMap((owner) => {
    const names = unique(own.flatMap((workspace) => workspace?.[owner] ?? []));
    return names.length > 0 ? `${capitalize(owner)}${names.length > 1 ? 's' : ''}: ${listed(names)}` : [];
  });
  return parts.join(' · ') || undefined;
}

function namesOf(notices: Notice[], { workspaces }: Surroundings): string[] {
  return workspaceIdsOf(notices).map((id) => workspaces.get(id)?.name ?? id);
}

function fitted(lines: string[], room: number): string[] {
  return lines.length > room + 1 ? [...lines.slice(0, room), `and ${lines.length - room} more`] : lines;
}

/** The worst comes first, and its step may be wrong for the others. */
function nextStepOf([
  {
    alert: { nextStep },
  },
  ...others
]: Group): string | null {
  const fitsAll = others.every(({ alert }) => alert.nextStep === nextStep);
  return nextStep && !fitsAll ? `For the first of these: ${nextStep}` : nextStep;
}

/** So that nobody takes the end of a part for the end of all. */
function remainder(surroundings: Surroundings): Section[] {
  const open = worstFirst(surroundings.stillOpen);
  if (surroundings.stillOpen.length === 0) return [];
  const lineOf = (notice: Notice): string => {
    const { kind, title, details } = notice.alert;
    if (kind === 'drift') return `In ${namesOf([notice], surroundings).join()}, ${details[0]}`;
    return ['unknown', 'unmanaged', 'events'].includes(kind) ? `${title}: ${details[0]}` : title;
  };
  const lines = fitted(open.map(lineOf), LINES_OF_REMAINDER);
  return [
    {
      title: `Still open: ${open.length}`,
      lines,
      severity: open[0].alert.severity,
      owners: ownersOf(open, surroundings),
      nextStep: nextStepOf(open),
      path: pathOf(open),
    },
  ];
}

function toSection(group: Group, room: number, surroundings: Surroundings): Section {
  const [{ alert: worst, news }] = group;
  const lines = unique(
    group.flatMap(({ alert }) => (alert.title === worst.title ? alert.details : [alert.title])),
  );
  const remark = remarks(group).join(' ');
  return {
    title: titleOf(group),
    lines: [...fitted(lines, room), ...(remark ? [remark] : [])],
    severity: news === 'resolved' ? undefined : worst.severity,
    owners: ownersOf(group, surroundings),
    nextStep: news === 'resolved' ? null : nextStepOf(group),
    path: pathOf(group),
  };
}

function overallTitle(notices: Group, workspaces: string[]): string {
  const { kind } = notices[0].alert;
  const count = `${notices.length} ${LISTS[kind].plural}`;
  if (kind === 'unknown' && notices[0].news === 'resolved' && !notices[0].alert.dismissed)
    return `Scans of ${notices.length} workspaces work again`;
  // One of these can be a whole first inventory, so their number says nothing.
  if (kind === 'unmanaged') return capitalize(LISTS[kind].plural);
  if (kind !== 'drift') return count;
  const unapplied = notices.filter(({ alert }) => alert.title.startsWith(UNAPPLIED)).length;
  const mixed = unapplied > 0 ? `Drift and ${UNAPPLIED.toLowerCase()}` : 'Drift';
  return `${unapplied === notices.length ? UNAPPLIED : mixed} in ${workspaces.length > 2 ? counted(workspaces.length, 'workspace') : listed(workspaces)}: ${count}`;
}

function linesPerSection(kind: AlertKind, sections: number): number {
  if (sections > 3) return 2;
  return sections === 1 && kind !== 'drift' ? 10 : 5;
}

export function writeMessage(planned: PlannedMessage, surroundings: Surroundings): Message {
  const notices = worstFirst(planned.notices);
  const { kind, severity } = notices[0].alert;
  const workspaces = namesOf(notices, surroundings);
  const groups = [...groupBy(notices, ({ groupKey }) => groupKey).values()] as Group[];
  const room = linesPerSection(kind, groups.length);
  const sections = groups.slice(0, MAX_SECTIONS).map((group) => toSection(group, room, surroundings));
  const prefix = notices.every(({ alert }) => alert.dismissed) ? 'Closed: ' : PREFIXES[planned.news];
  const left = surroundings.stillOpen.length;
  const alone = groups.length === 1;
  const unshown = groups.slice(MAX_SECTIONS).flat();
  const elsewhere = listed(namesOf(unshown, surroundings), NAMES_IN_FOOTNOTE);
  return {
    kind,
    news: planned.news,
    severity,
    title:
      prefix +
      (alone ? titleOf(notices) : overallTitle(notices, workspaces)) +
      (left > 0 ? `; ${counted(left, 'other')} still open` : ''),
    sections: [
      ...(alone ? sections.map((section) => ({ ...section, title: null, severity: undefined })) : sections),
      ...remainder(surroundings),
    ],
    footnote: unshown.length > 0 ? `And ${unshown.length} more${elsewhere && `, in ${elsewhere}`}.` : null,
    path: pathOf(notices),
    digest: planned.digest,
    escalated: notices.some(
      (notice) => rankOf(notice) >= severityRank('high') && rankOf(notice) > (notice.toldRank ?? Infinity),
    ),
    subjects: notices.slice(0, MAX_LISTED).map(({ subject }) => subject),
    workspaces: workspaces.slice(0, MAX_LISTED),
  };
}
