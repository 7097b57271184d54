import { worstFirst } from '#analysis/risk/ranking';
import { isDestructive } from '#analysis/risk/next-apply';
import { originalOf } from '#analysis/diff/copies';
import type { Finding, Fix } from '#contracts/finding';
import { groupBy, unique } from '#util/collections';
import { listed } from '#util/wording';

function namesOf(findings: Finding[]): string {
  const attributes = findings.flatMap((finding) => finding.attributes);
  return listed(unique(attributes.map((attribute) => String(originalOf([attribute])[0]))).toSorted());
}

/** What an entry's finding says when no scan saw it arrive. */
export function undeclaredSummary(findings: Finding[]): string {
  const needsAction = findings.some(({ actionable }) => actionable);
  return `No code declares what it has in ${namesOf(findings)}${needsAction ? ', and no apply will remove that' : ''}.`;
}

/** The one next step, where an apply repairs only a part. */
function splitRevert(applied: Finding[], left: Finding[]): Pick<Finding, 'summary'> & { revert: Fix } {
  const commands = left.flatMap(({ fixes }) =>
    fixes.flatMap(({ kind, code }) => (kind === 'revert' && code) || []),
  );
  const title = `Revert ${namesOf(left)} by hand in the cloud: an apply reverts only ${namesOf(applied)}`;
  return {
    summary: `${namesOf([...applied, ...left])} changed outside Terraform; the next apply reverts only ${namesOf(applied)}.`,
    revert: { kind: 'revert', title, code: commands.join('\n') || null, location: null },
  };
}

function summaryOf(worst: Finding, parts: Finding[]): string {
  if (worst.cause === 'undeclared') return undeclaredSummary(parts);
  const next = worst.actionable ? ', and no apply will repair it' : '';
  return (
    parts.find(({ nextApply }) => isDestructive(nextApply))?.summary ??
    `${namesOf(parts)} changed outside Terraform${next}.`
  );
}

/** Each part has the command for its own entry, and the reader needs them all in one place. */
function distinctFixes(fixes: Fix[]): Fix[] {
  const alike = groupBy(fixes, ({ kind, title, code }) => (kind === 'revert' ? title : `${title}${code}`));
  return [...alike.values()].map((all) => ({
    ...(all.at(-1) as Fix),
    code: unique(all.flatMap(({ code }) => code ?? [])).join('\n') || null,
  }));
}

/** Findings of one address and cause, as one. What needs no action is left out beside what does. */
export function mergeFindings(all: [Finding, ...Finding[]]): Finding {
  const pressing = all.filter(({ actionable }) => actionable);
  const parts = (pressing.length > 0 ? pressing : all).toSorted(worstFirst);
  const [worst = all[0]] = parts;
  if (parts.length === 1) return worst;
  const applied = parts.filter(({ nextApply }) => nextApply !== 'leaves');
  const left = parts.filter(({ nextApply }) => nextApply === 'leaves');
  const split = applied[0]?.nextApply === 'updates' && left.length > 0 ? splitRevert(applied, left) : null;
  const fixes = parts.flatMap((part) => part.fixes).filter(({ kind }) => !split || kind !== 'revert');
  return {
    ...worst,
    confidence: parts.every(({ confidence }) => confidence === 'proven') ? 'proven' : 'likely',
    attributes: unique(parts.flatMap(({ attributes }) => attributes)).toSorted(),
    nextApply: applied[0]?.nextApply ?? 'leaves',
    summary: split?.summary ?? summaryOf(worst, parts),
    evidence: unique(parts.flatMap(({ evidence }) => evidence)),
    warnings: unique(parts.flatMap(({ warnings }) => warnings)),
    diff: parts.flatMap(({ diff }) => diff),
    fixes: distinctFixes([...(split ? [split.revert] : []), ...fixes]),
    ...(parts.some(({ absorbed }) => absorbed) && { absorbed: true }),
  };
}
