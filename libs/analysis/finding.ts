import {
  severityRank,
  type AttributeDiff,
  type Finding,
  type NextApply,
  type Severity,
} from '#contracts/finding';
import { camelCase } from 'es-toolkit';
import type { JsonObject } from '#formats/json';
import { unique } from '#util/collections';
import type { Context } from './context.ts';
import { undone } from './diff/undo.ts';
import { isUnknown } from './diff/diff.ts';
import { fixesOf, markUnproven } from './advice/fixes.ts';
import { steadied } from './causes/flapping.ts';
import { STATE_AHEAD } from './causes/state-ahead.ts';
import { riskOf, type Risk } from './risk/harm.ts';
import { objectIdOf } from './objects.ts';
import { forcesReplacement } from './causes/judge.ts';
import { hooksOf } from './providers/hooks.ts';
import { isDestructive, nextApplyOf } from './risk/next-apply.ts';
import { ignoreOf } from './source.ts';
import { summaryOf } from './advice/summary.ts';
import { type Draft, callsForAction, type Judged, type Verdict } from './causes/cause.ts';
import { warningsOf } from './advice/warnings.ts';
import { lastValuesOf } from './last-values.ts';

const HARMLESS: Risk = { harm: null, severity: 'info', reason: null };

export function findingOf(draft: Draft, context: Context): Finding {
  const { subject, cause, verdicts, judged } = draft;
  // Where only some of the changes are actionable, those speak for the finding.
  const leading = verdicts.some(callsForAction) ? verdicts.filter(callsForAction) : verdicts;
  const nextApply = nextApplyFor(draft, context);
  const actionable = isActionable(draft, nextApply);
  const asSeen = beforeAbsorbing(draft);
  const risk = actionable ? (earlierRisk(draft, context) ?? riskOf(asSeen, nextApply, context)) : HARMLESS;
  const byHand = cause === 'out-of-band-change' || cause === 'deleted-outside';
  const locator = byHand && hooksOf(subject.type).locatorOf?.(subject, context);
  const lastValues = cause === 'deleted-outside' && lastValuesOf(subject, context);
  const finding: Finding = {
    address: subject.address,
    type: subject.type,
    provider: subject.provider,
    cause,
    confidence: verdicts.every(({ confidence }) => confidence === 'proven') ? 'proven' : 'likely',
    attributes: unique(judged.map(({ difference }) => difference.attribute)).toSorted(),
    actionable,
    // The harm of a state that is ahead comes only with an apply that nobody means to make.
    severity: severityOf(leading[0]?.pattern === STATE_AHEAD ? HARMLESS : risk, chosenSeverity(leading)),
    nextApply,
    root: verdicts.find(({ root }) => root)?.root ?? null,
    harm: risk.harm,
    pattern: leading.find(({ pattern }) => pattern)?.pattern ?? null,
    summary: '',
    evidence: unique(verdicts.flatMap(({ evidence }) => evidence)),
    warnings: [],
    diff: diffOf(draft, context),
    fixes: [],
    objectId: objectIdOf(subject, context.masks),
    ...(locator && { locator }),
    ...(lastValues && { lastValues }),
    ...(verdicts.some(({ absorbed }) => absorbed) && { absorbed: true }),
  };
  finding.summary = leading[0]?.summary ?? summaryOf(finding, asSeen, risk, context);
  finding.warnings = unique([
    ...(risk.reason ? [risk.reason] : []),
    ...verdicts.flatMap(({ warnings = [] }) => warnings),
    ...warningsOf(finding, draft, context),
  ]);
  const fixes = [...verdicts.flatMap((verdict) => verdict.fixes ?? []), ...fixesOf(finding, draft, context)];
  finding.fixes = [...new Map(fixes.map((fix) => [fix.title, markUnproven(fix)])).values()];
  return finding;
}

/** Drift that the state has taken in is rated against the object as it was. */
function beforeAbsorbing(draft: Draft): Draft {
  const { subject, judged, cause } = draft;
  const absorbed = judged.filter(({ origin, verdict }) => origin === 'drift' && verdict.absorbed);
  if (cause !== 'out-of-band-change' || absorbed.length === 0) return draft;
  const stored = undone(
    subject.stored,
    absorbed.map(({ difference }) => difference),
  ) as JsonObject;
  return { ...draft, subject: { ...subject, stored } };
}

/** The last scan's rating, where the same changes are absorbed and what they replaced is masked, or kept in part. */
function earlierRisk({ subject, judged, cause }: Draft, context: Context): Risk | null {
  const earlier = context.openFindings(subject.address).find((open) => open.cause === cause);
  const [old, now] = [earlier?.diff ?? [], judged].map(
    (all) => all.filter(({ origin }) => origin === 'drift').length,
  );
  const isHidden = earlier?.diff.some(({ sensitive, changedLinesOnly }) => sensitive || changedLinesOnly);
  const isSame = ({ origin, verdict, difference }: Judged): boolean =>
    origin === 'plan' ||
    (verdict.absorbed === true && earlier?.diff.some(({ after }) => after === difference.after) === true);
  if (!earlier?.actionable || !isHidden || now === 0 || old !== now || !judged.every(isSame)) return null;
  return {
    harm: earlier.harm,
    severity: earlier.severity,
    reason: earlier.harm && (earlier.warnings[0] ?? null),
  };
}

/** A provider's new way of reading is harmless only until an apply writes something because of it. */
function isActionable({ cause, verdicts, judged, ownsAction }: Draft, nextApply: NextApply): boolean {
  if (verdicts.some(callsForAction) || (ownsAction && isDestructive(nextApply))) return true;
  return (
    cause === 'provider-change' &&
    judged.some(({ origin, difference }) => origin === 'plan' && !isUnknown(difference.after))
  );
}

/** One value that is of little weight does not make the others so. */
function chosenSeverity(verdicts: Verdict[]): Severity | undefined {
  const chosen = verdicts[0]?.severity;
  return chosen === 'low' && verdicts.some(({ pattern }) => pattern !== verdicts[0]?.pattern)
    ? undefined
    : chosen;
}

/** A cause may choose the severity, but not play down a harm. */
function severityOf({ harm, severity }: Risk, chosen = severity): Severity {
  return harm && severityRank(severity) > severityRank(chosen) ? severity : chosen;
}

function nextApplyFor({ subject, verdicts, judged, ownsAction }: Draft, context: Context): NextApply {
  const action = nextApplyOf(subject);
  const harmless = !verdicts.some(callsForAction);
  if (!subject.change && ownsAction && !context.refreshOnly && harmless) return 'leaves';
  if (ownsAction || judged.some(({ origin }) => origin === 'plan')) return action;
  if (harmless || judged.length === 0) return subject.change?.deferred ? 'unknown' : 'leaves';
  if (action !== 'unknown') return isDestructive(action) ? action : 'leaves';
  return judged.every(({ difference }) => ignoreOf(context, subject, difference.path)) ? 'leaves' : 'unknown';
}

function diffOf({ subject, judged, cause }: Draft, context: Context): AttributeDiff[] {
  const earlier = context.openFindings(subject.address).find((open) => open.cause === cause);
  const diffs = judged.map((one): AttributeDiff => {
    const { origin, difference, verdict } = one;
    const diff = {
      attribute: difference.attribute,
      origin,
      ...context.masks.difference(subject, difference),
      knownAfterApply: isUnknown(difference.after),
      forcesReplacement: forcesReplacement(subject, difference),
    };
    // Later scans often repeat a verdict from memory. The rule that first gave it says more.
    const first = earlier?.diff.find((old) => old.origin === origin && old.path === diff.path)?.rule;
    const repeated = verdict.absorbed || /^(?:remembered|unchangedCode)/.test(verdict.rule ?? '');
    const rule = (repeated && first) || (verdict.rule ?? camelCase(verdict.cause));
    return steadied({ ...diff, rule }, one, earlier);
  });
  // Changes inside one sensitive value are all masked to the same line.
  return diffs.length < 2 ? diffs : [...new Map(diffs.map((diff) => [JSON.stringify(diff), diff])).values()];
}
