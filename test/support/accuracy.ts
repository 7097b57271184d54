import type { Result } from '#contracts/result';
import type { Case, Label } from './corpus.ts';

/** One plan cannot tell these from unapplied code: they test history. */
export const NEEDS_HISTORY = /^(02b|10b|10c|16)-/;

export function isValid({ name, labels }: Case): boolean {
  // An errored plan leaves out some of what is labelled.
  return !labels.condition && !/^13d?-/.test(name) && !NEEDS_HISTORY.test(name);
}

function mustAct({ cause, real }: Label): boolean | undefined {
  if (cause === 'representation-only') return false;
  return real ?? (['provider-change', 'address-change', 'index-shift'].includes(cause) ? undefined : true);
}

/** Each list names the labels, or the findings without one, that went wrong in that way. */
export function score({ labels: { truth, emulator_faults = {} } }: Case, result: Result) {
  const findings = result.findings.filter(({ address }) => !(address in emulator_faults));
  const nameOf = ({ address, cause }: Label) => `${address} ${cause}`;
  const actsOn = new Set(findings.filter(({ actionable }) => actionable).map(({ address }) => address));
  const mayAct = new Set(truth.filter((label) => mustAct(label) !== false).map(({ address }) => address));
  const isFound = (label: Label) =>
    findings.some(
      (finding) =>
        nameOf(finding) === nameOf(label) &&
        (!label.attributes || finding.attributes.join() === label.attributes.toSorted().join()),
    );
  const labelled = new Set(truth.map(nameOf));
  const hasOtherCause = ({ address }: Label) =>
    findings.some(
      (finding) => finding.address === address && finding.actionable && !labelled.has(nameOf(finding)),
    );
  return {
    wrong: truth.filter((label) => !isFound(label) || hasOtherCause(label)).map(nameOf),
    hidden: truth.filter((label) => mustAct(label) && !actsOn.has(label.address)).map(nameOf),
    noisy: findings.filter(({ actionable, address }) => actionable && !mayAct.has(address)).map(nameOf),
  };
}
