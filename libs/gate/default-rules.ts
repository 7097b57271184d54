import type { Cause, Finding } from '#contracts/finding';
import type { GateRule } from '#contracts/gate';
import { holdCovers } from '#features/providers/holds/holds';
import { leftOut } from '#formats/plan/plan';
import { groupBy } from '#util/collections';
import type { Context } from '#analysis/context';
import { statefulBecause } from '#analysis/risk/harm';
import { isDestructive } from '#analysis/risk/next-apply';
import { leadersOf } from '#analysis/roots';
import type { Subject } from '#analysis/subject';
import { listed } from '#util/wording';
import { providersInUse } from './provider-rules.ts';
import { endingOf, ofPlan, ofResource, type Rule } from './rule.ts';

const validPlan: Rule = ({ context, result: { reason, message } }) => {
  if (reason === 'plan-errored' || reason === 'wrong-account')
    return [ofPlan(reason, message ?? '', 'critical')];
  const missing = leftOut(context.plan);
  if (missing.length === 0 && reason !== 'plan-incomplete') return [];
  const what = missing.length > 0 ? `says nothing of ${listed(missing)}` : 'is marked incomplete';
  const why =
    'It failed part way, is refresh-only, was made with -target, or defers changes. Give a normal, whole plan.';
  return [ofPlan('plan-incomplete', `The plan ${what}. ${why}`, 'critical')];
};

const noHold: Rule = ({ context, run: { holds = [], workspace = null } }) =>
  holds
    .filter((hold) => holdCovers(hold, { workspace, providers: providersInUse(context) }))
    .map(({ owner, reason, reconveneAt }) =>
      ofPlan(
        'hold',
        `Applies are on hold (owner: ${owner}; due for review at ${reconveneAt}): ${reason}`,
        'high',
      ),
    );

const keepsData: Rule = ({ context }) =>
  context.subjects.flatMap((subject) => {
    const ending = endingOf(subject);
    const because = ending && statefulHereOrBefore(context, subject);
    if (!because) return [];
    const message = `${subject.deposed ? 'A deposed object would' : 'Would'} be ${ending}, and ${because}.`;
    return [ofResource(context, subject, { rule: 'stateful', severity: 'critical', message })];
  });

/** A `moved` block must not shed the `prevent_destroy` of the old address. */
function statefulHereOrBefore(context: Context, subject: Subject): string | null {
  const address = subject.change?.previousAddress;
  return (
    statefulBecause(context, subject) ?? (address ? statefulBecause(context, { ...subject, address }) : null)
  );
}

const ACCIDENTS: Partial<Record<Cause, { rule: GateRule; why: string }>> = {
  'address-change': { rule: 'address-change', why: 'an address changed with no moved block' },
  'index-shift': { rule: 'index-shift', why: 'indexes shifted' },
  'provider-change': { rule: 'provider-replacement', why: 'the provider changed' },
};

const noAccident: Rule = ({ context, result: { findings } }) => {
  const leaders = leadersOf(findings);
  const byAddress = groupBy(findings, ({ address }) => address);
  const forces = (finding: Finding): boolean =>
    isDestructive(finding.nextApply) &&
    (finding === leaders.get(finding.address) ||
      finding.diff.some(({ forcesReplacement }) => forcesReplacement));
  return context.subjects.flatMap((subject) => {
    const ending = subject.deposed ? null : endingOf(subject);
    const own = ending ? (byAddress.get(context.masks.prose(subject.address)) ?? []) : [];
    const found = own.filter(forces).flatMap((finding) => {
      const accident = ACCIDENTS[(leaders.get(finding.root ?? '') ?? finding).cause];
      return accident ? [{ ...accident, follows: finding.root !== null }] : [];
    });
    return found.slice(0, 1).map(({ rule, why, follows }) =>
      ofResource(context, subject, {
        rule,
        severity: follows ? 'medium' : 'high',
        message: `Would be ${ending}${follows ? ' along with another resource,' : ''} because ${why}.`,
      }),
    );
  });
};

/** The quiet form of a shift. Alone it is an in-place plan; beside the shift's destroy it is part of the harm. */
const noRelabelling: Rule = ({ context, result: { findings } }) => {
  const shifted = findings.filter(({ cause }) => cause === 'index-shift');
  if (!shifted.some(({ nextApply }) => isDestructive(nextApply))) return [];
  const relabelled = new Set(
    shifted.filter(({ pattern }) => pattern === 'relabelled').map(({ address }) => address),
  );
  const message = "Would be relabelled in place, so that its data passes for another item's.";
  return context.subjects
    .filter(({ address }) => relabelled.has(context.masks.prose(address)))
    .map((subject) => ofResource(context, subject, { rule: 'index-shift', severity: 'high', message }));
};

const familiarActions: Rule = ({ context }) =>
  context.subjects
    .filter(({ change }) => change?.action === 'unfamiliar')
    .map((subject) =>
      ofResource(context, subject, {
        rule: 'unfamiliar-action',
        severity: 'high',
        message: 'Has an action that Driftline does not know, so it cannot be called safe.',
      }),
    );

/** These hold with or without a policy. Among equals, the earlier rule is shown first. */
export const DEFAULT_RULES: Rule[] = [
  keepsData,
  validPlan,
  noHold,
  noRelabelling,
  noAccident,
  familiarActions,
];
