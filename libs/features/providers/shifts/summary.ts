import type { z } from 'zod';
import { groupBy, unique } from '#util/collections';
import type { Impact } from '#contracts/impact';
import type { WorkspaceRef } from '#contracts/provider';
import { type RecoveryCheck, Shift, type ShiftDetail } from '#contracts/shift';
import { providerLabel } from '#util/names';
import { compareVersions } from '../versions/order.ts';
import { counted } from '#util/wording';
import { changesThePlan, describeEffect, HOLD_ADVICE, isDisruptive, totalImpact } from './impact.ts';
import type { Move } from './moves.ts';
import { recoveryOf } from './recovery.ts';

export interface Member extends Pick<
  Move,
  'fromVersion' | 'movedAt' | 'commit' | 'leftAt' | 'reverted' | 'affected' | 'recovery'
> {
  workspace: WorkspaceRef;
  /** The version that it was compared with. */
  oldVersion: string;
  /** Null where it is not affected. */
  impact: Impact | null;
  openFindings: number;
  recoveryChecks: RecoveryCheck[];
}

/** What the moves say of a shift. Who has yet to move is read when it is asked for. */
export const ShiftSummary = Shift.omit({ id: true, notMoved: true, resolvedAt: true }).extend({
  counts: Shift.shape.counts.omit({ notMoved: true }),
});
export type ShiftSummary = z.infer<typeof ShiftSummary>;

/** `good` are the versions that planned clean, which is not where a workspace came from if that had the fault too. */
function adviceOn(impact: Impact, good: string[]): string[] {
  const old = good.length === 1 ? good.join() : `each workspace's last good version (${good.join(', ')})`;
  if (!changesThePlan(impact)) return ['Nothing is planned. The next apply records the new values in state.'];
  if (!isDisruptive(impact)) {
    return [
      `Read the updates against the provider's changelog. Apply them if they are meant, or pin ${old}.`,
    ];
  }
  return [
    ...HOLD_ADVICE,
    `Pin ${old}, and report the fault to the provider's maintainers. Driftline has prepared the patch and a reproduction.`,
  ];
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
  const from = unique(members.map(({ fromVersion }) => fromVersion)).toSorted(compareVersions);
  const good = unique(members.filter(({ openFindings }) => openFindings > 0).map((one) => one.oldVersion));
  const impacts = members.flatMap(({ impact }) => impact ?? []);
  const impact = totalImpact(impacts);
  const open = good.length > 0;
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
    recovery: recoveryOf(
      members.map(({ recovery }) => recovery),
      open,
    ),
    advice: open ? adviceOn(impact, good.toSorted(compareVersions)) : [],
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
