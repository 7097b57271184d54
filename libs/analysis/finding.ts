import { severityRank, type AttributeDiff, type Finding, type NextApply } from '#contracts/finding';
import { unique } from './collections.ts';
import type { Context } from './context.ts';
import { isUnknown } from './diff.ts';
import type { Draft } from './draft.ts';
import { fixesOf } from './fixes.ts';
import { steadied } from './flapping.ts';
import { riskOf } from './harm.ts';
import { objectIdOf } from './inventory.ts';
import { forcesReplacement } from './judge.ts';
import { locatorOf } from './locator.ts';
import { isDestructive, nextApplyOf } from './next-apply.ts';
import { ignoreOf } from './source.ts';
import { summaryOf } from './summary.ts';
import { warningsOf } from './warnings.ts';

export function findingOf(draft: Draft, context: Context): Finding {
  const { subject, cause, verdicts, judged, ownsAction } = draft;
  const [lead] = verdicts;
  const nextApply = nextApplyFor(draft, context);
  const actionable =
    verdicts.some((verdict) => verdict.actionable !== false) ||
    (ownsAction && isDestructive(nextApply)) ||
    (cause === 'provider-change' &&
      judged.some(({ origin, difference }) => origin === 'plan' && !isUnknown(difference.after)));
  const risk = actionable
    ? riskOf(draft, nextApply, context)
    : { harm: null, severity: 'info' as const, reason: null };
  const deciding = verdicts.filter(
    (verdict) => (verdict.actionable !== false) === (lead?.actionable !== false),
  );
  const asked = lead?.severity ?? risk.severity;
  const attributes = unique(judged.map(({ difference }) => difference.attribute)).toSorted();
  const byHand = cause === 'out-of-band-change' || cause === 'deleted-outside';
  const locator = byHand && locatorOf(subject, context);
  const finding: Finding = {
    address: subject.address,
    type: subject.type,
    provider: subject.provider,
    cause,
    confidence: verdicts.every(({ confidence }) => confidence === 'proven') ? 'proven' : 'likely',
    attributes,
    actionable,
    severity: risk.harm && severityRank(risk.severity) > severityRank(asked) ? risk.severity : asked,
    nextApply,
    root: verdicts.find(({ root }) => root)?.root ?? null,
    harm: risk.harm,
    pattern: deciding.find(({ pattern }) => pattern)?.pattern ?? null,
    summary: '',
    evidence: unique(verdicts.flatMap(({ evidence }) => evidence)),
    warnings: [],
    diff: diffOf(draft, context),
    fixes: [],
    objectId: objectIdOf(subject, context.masks),
    ...(locator && { locator }),
    ...(verdicts.some(({ absorbed }) => absorbed) && { absorbed: true }),
  };
  finding.summary = lead?.summary ?? summaryOf(finding, draft);
  finding.warnings = unique([
    ...(risk.reason ? [risk.reason] : []),
    ...verdicts.flatMap(({ warnings = [] }) => warnings),
    ...warningsOf(finding, draft, context),
  ]);
  const fixes = [...verdicts.flatMap((verdict) => verdict.fixes ?? []), ...fixesOf(finding, draft, context)];
  finding.fixes = [...new Map(fixes.map((fix) => [fix.title, fix])).values()];
  return finding;
}

function nextApplyFor({ subject, verdicts, judged, ownsAction }: Draft, context: Context): NextApply {
  const action = nextApplyOf(subject);
  const harmless = verdicts.every(({ actionable }) => actionable === false);
  if (!subject.change && ownsAction && !context.refreshOnly && harmless) return 'leaves';
  if (ownsAction || judged.some(({ origin }) => origin === 'plan')) return action;
  if (harmless || judged.length === 0) return subject.change?.deferred ? 'unknown' : 'leaves';
  if (action !== 'unknown') return isDestructive(action) ? action : 'leaves';
  return judged.every(({ difference }) => ignoreOf(context, subject, difference.path)) ? 'leaves' : 'unknown';
}

function diffOf({ subject, judged, cause }: Draft, context: Context): AttributeDiff[] {
  const earlier = context.openFindings(subject.address).find((open) => open.cause === cause);
  const diffs = judged.map((one): AttributeDiff => {
    const { origin, difference } = one;
    const diff = {
      attribute: difference.attribute,
      origin,
      ...context.masks.difference(subject, difference),
      knownAfterApply: isUnknown(difference.after),
      forcesReplacement: forcesReplacement(subject, difference),
    };
    return steadied(diff, one, earlier);
  });
  // Changes inside one sensitive value are all masked to the same line.
  return diffs.length < 2 ? diffs : [...new Map(diffs.map((diff) => [JSON.stringify(diff), diff])).values()];
}
