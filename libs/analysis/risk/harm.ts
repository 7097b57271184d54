import type { Harm, NextApply, Severity } from '#contracts/finding';
import { childOf, isObject } from '#formats/json';
import type { Context } from '../context.ts';
import { copiesOf, isLabel } from '../diff/copies.ts';
import { isUnknown } from '../diff/diff.ts';
import { effectiveType } from '../diff/documents.ts';
import { isAboutAccess } from './about-access.ts';
import { grantOf, type Grant } from './grants.ts';
import { exposureOf, opensToEveryone } from './exposure.ts';
import { isDestructive } from './next-apply.ts';
import { sourceOf } from '../source.ts';
import type { Subject } from '../subject.ts';
import { callsForAction, type Draft } from '../causes/cause.ts';

export interface Risk {
  harm: Harm | null;
  severity: Severity;
  reason: string | null;
  /** What the worst change grants, where its provider's rules can say. */
  grant?: Grant;
}

function isOfKind(
  list: 'stateful' | 'traffic' | 'guards' | 'replaceable',
  subject: Subject,
  { knowledge }: Context,
): boolean {
  return knowledge.is(list, subject.type) || knowledge.is(list, effectiveType(subject));
}

/** Why a resource counts as holding data: by its type, a tag, or `prevent_destroy` now or before the change. */
export function statefulBecause(context: Context, subject: Subject): string | null {
  const { address, stored, actual } = subject;
  if (isOfKind('stateful', subject, context)) return 'its type holds data';
  const labels = [stored, actual].flatMap((side) =>
    ['tags', ...copiesOf('tags'), 'labels'].map((name) => childOf(side, name)),
  );
  const tagged = labels
    .filter(isObject)
    .flatMap((map) => Object.entries(map))
    .some(
      ([key, value]) => typeof value === 'string' && context.knowledge.is('statefulTags', `${key}=${value}`),
    );
  if (tagged) return 'it is tagged as stateful';
  if (sourceOf(context, address)?.lifecycle.preventDestroy) return 'it has prevent_destroy';
  return sourceOf(context, address, 'base')?.lifecycle.preventDestroy
    ? 'it had prevent_destroy before this change'
    : null;
}

export function riskOf(draft: Draft, nextApply: NextApply, context: Context): Risk {
  const { subject, cause, judged, ownsAction } = draft;
  const ends = cause === 'deleted-outside' || (ownsAction && isDestructive(nextApply));
  const loss = ends && subject.change?.action !== 'forget-create' ? riskOfLosing(subject, context) : null;
  if (loss?.harm) return loss;

  const drifted = judged.some(({ origin }) => origin === 'drift');
  const exposures = judged.map(({ origin, difference }) => {
    if (origin === 'drift') return exposureOf(context, subject, difference, subject.stored, subject.actual);
    // An apply that undoes drift goes back to what the code always said.
    if (drifted) return null;
    if (cause !== 'out-of-band-change')
      return exposureOf(context, subject, difference, subject.actual, subject.planned);
    // The state has taken the drift in, so it shows only as the reverse of what is planned.
    const reverse = { ...difference, before: difference.after, after: difference.before };
    return isUnknown(reverse.before)
      ? null
      : exposureOf(context, subject, reverse, subject.planned, subject.actual);
  });
  const opened =
    cause === 'config-change' && nextApply === 'creates' ? opensToEveryone(context, subject) : null;
  const reason = exposures.find(Boolean) ?? opened;
  const byHand = judged
    .filter(
      ({ origin, verdict }) =>
        origin === 'drift' && cause === 'out-of-band-change' && callsForAction(verdict),
    )
    .map(({ difference }) => difference);
  if (reason) {
    const grants = byHand.map((difference) => grantOf(subject, difference, subject.stored, subject.actual));
    return { harm: 'exposure', severity: 'high', reason, grant: grants.find(Boolean) ?? undefined };
  }
  if (loss?.severity === 'high') return loss;
  const doubtful = byHand.find((difference) => isAboutAccess(difference, subject, context));
  if (doubtful) {
    const why = `This change of ${doubtful.attribute} seems to be about access, and Driftline cannot tell what it grants.`;
    return { harm: null, severity: 'high', reason: why };
  }
  if (loss) return loss;

  const onlyLabels = judged.length > 0 && judged.every(({ difference }) => isLabel(difference.path));
  const intended = ['config-change', 'address-change', 'cascade'].includes(cause);
  const mild = !ends && (intended || (onlyLabels && nextApply === 'updates'));
  return { harm: null, severity: mild ? 'low' : 'medium', reason: null };
}

function riskOfLosing(subject: Subject, context: Context): Risk {
  const stateful = statefulBecause(context, subject);
  const is = (list: 'traffic' | 'guards' | 'replaceable'): boolean => isOfKind(list, subject, context);
  if (stateful)
    return { harm: 'data-loss', severity: 'critical', reason: `Its data is lost with it (${stateful}).` };
  if (is('traffic'))
    return {
      harm: 'traffic',
      severity: 'high',
      reason: 'Traffic that depends on it stops while it is gone.',
    };
  if (is('guards'))
    return {
      harm: 'exposure',
      severity: 'high',
      reason: 'What it protects or logs is uncovered while it is gone.',
    };
  if (is('replaceable')) return { harm: null, severity: 'medium', reason: null };
  return {
    harm: null,
    severity: 'high',
    reason: 'Driftline does not know what depends on this type, or what it holds.',
  };
}
