import { groupBy } from '#analysis/collections';
import type { Impact } from '#contracts/impact';
import type { WorkspaceRef } from '#contracts/provider';
import type { RecoveryStatus, Shift, ShiftDetail } from '#contracts/shift';
import { providerLabel } from '../names.ts';
import { compareVersions } from '../versions/order.ts';
import { counted } from '../wording.ts';
import { changesThePlan, describeEffect, totalImpact } from './impact.ts';
import type { Move } from './moves.ts';

export interface Member extends Pick<
  Move,
  'fromVersion' | 'movedAt' | 'commit' | 'leftAt' | 'reverted' | 'affected' | 'recovery'
> {
  workspace: WorkspaceRef;
  /** Null where it is not affected. */
  impact: Impact | null;
  openFindings: number;
}

/** What the moves say of a shift. Who has yet to move is read when it is asked for. */
export type ShiftSummary = Omit<Shift, 'id' | 'notMoved' | 'counts' | 'resolvedAt'> & {
  counts: Omit<Shift['counts'], 'notMoved'>;
};

function adviceOn(impact: Impact, from: string[]): string[] {
  const old = from[0] ?? 'the old version';
  if (!changesThePlan(impact)) return ['Nothing is planned. The next apply records the new values in state.'];
  if (impact.replaces + impact.destroys + impact.creates === 0) {
    return [
      `Read the updates against the provider's changelog. Apply them if they are meant, or pin ${old}.`,
    ];
  }
  return [
    'Hold applies in these workspaces, with an owner and a time to reconvene.',
    'Do not apply with -refresh-only: it stores the new values and erases the evidence.',
    `Pin ${old} with the patch, and send the reproduction to the provider's maintainers.`,
  ];
}

function recoveryOf(members: Member[]): RecoveryStatus | null {
  const states = new Set(members.map(({ recovery }) => recovery));
  if (states.has('failed')) return 'failed';
  if (!states.has('verified') && !states.has('pending')) return null;
  return states.has('pending') || members.some(({ openFindings }) => openFindings > 0)
    ? 'pending'
    : 'verified';
}

/** `members` come in order of name. Null where there are none. */
export function summarise(provider: string, to: string, members: Member[]): ShiftSummary | null {
  const first = members.toSorted((a, b) => +a.movedAt - +b.movedAt)[0];
  if (!first) return null;
  const names = (test: (member: Member) => boolean): string[] =>
    members.filter(test).map(({ workspace }) => workspace.name);
  const affected = names((member) => member.affected && !member.reverted);
  const unaffected = names((member) => !member.affected && !member.reverted);
  const reverted = names((member) => member.reverted);
  const from = [...new Set(members.map(({ fromVersion }) => fromVersion))].toSorted(compareVersions);
  const impacts = members.flatMap(({ impact }) => impact ?? []);
  const impact = totalImpact(impacts);
  const open = members.some(({ openFindings }) => openFindings > 0);
  const quiet = changesThePlan(impact) ? 'resolved' : 'harmless';
  const effect =
    impacts.length > 0
      ? `would ${describeEffect(impact)} in ${counted(impacts.length, 'workspace')}`
      : `changed nothing in ${counted(members.length, 'workspace')}`;
  return {
    provider,
    from,
    to,
    status: open ? 'open' : quiet,
    title: `${providerLabel(provider)} ${from.join(', ')} to ${to} ${effect}`,
    affected,
    unaffected,
    reverted,
    counts: { affected: affected.length, unaffected: unaffected.length, reverted: reverted.length },
    impact,
    firstSeen: { workspace: first.workspace, at: first.movedAt.toISOString(), commit: first.commit },
    recovery: recoveryOf(members),
    advice: open ? adviceOn(impact, from) : [],
  };
}

/** Whether a workspace on `version` has yet to make the move. */
export function hasYetToMove(version: string, { from, to }: Pick<Shift, 'from' | 'to'>): boolean {
  const upgrade = from.some((old) => compareVersions(old, to) < 0);
  return upgrade ? compareVersions(version, to) < 0 : from.includes(version);
}

export function rolloutOf(members: Member[]): ShiftDetail['rollout'] {
  const steps = members
    .flatMap(({ movedAt, leftAt, affected }) => [
      { at: movedAt, affected, step: 1 },
      ...(leftAt ? [{ at: leftAt, affected, step: -1 }] : []),
    ])
    .toSorted((a, b) => +a.at - +b.at);
  let point = { at: '', affected: 0, unaffected: 0 };
  return [...groupBy(steps, ({ at }) => at.toISOString().slice(0, 13)).values()].map((hour) => {
    for (const { at, affected, step } of hour) {
      const side = affected ? 'affected' : 'unaffected';
      point = { ...point, at: at.toISOString(), [side]: point[side] + step };
    }
    return point;
  });
}
