import { sumBy } from 'es-toolkit';
import { groupBy, unique } from '#util/collections';
import { severityRank, type Finding, type Harm, type NextApply, type Severity } from '#contracts/finding';
import type { Impact, Signature } from '#contracts/impact';
import { patternInWords } from '#contracts/words';
import { listed, counted } from '#util/wording';

/** The worst first. */
const ACTIONS: NextApply[] = ['destroys', 'replaces', 'unknown', 'creates', 'updates', 'leaves'];

/** A provider's `provider-change` findings and the findings that follow them. */
export function providerFindings(findings: Finding[], provider: string): Finding[] {
  const isRoot = (finding: Finding): boolean =>
    finding.cause === 'provider-change' && finding.provider === provider;
  const roots = new Set(findings.filter(isRoot).map(({ address }) => address));
  return findings.filter((finding) => isRoot(finding) || (finding.root !== null && roots.has(finding.root)));
}

/** The resources that an apply would touch. */
export function plannedAddresses(findings: Finding[]): string[] {
  return unique(findings.filter(({ nextApply }) => nextApply !== 'leaves').map(({ address }) => address));
}

function worstSeverity(items: { severity: Severity }[]): Severity {
  return items.reduce<Severity>(
    (worst, { severity }) => (severityRank(severity) > severityRank(worst) ? severity : worst),
    'info',
  );
}

function joinSignatures(signatures: Signature[]): Signature[] {
  const groups = groupBy(signatures, (one) =>
    [one.type, one.attribute, one.pattern, one.nextApply, one.harm].join(' '),
  );
  return [...groups.values()]
    .map((group) => group.reduce((sum, one) => ({ ...sum, resources: sum.resources + one.resources })))
    .toSorted(
      (a, b) =>
        ACTIONS.indexOf(a.nextApply) - ACTIONS.indexOf(b.nextApply) ||
        Number(b.harm === 'data-loss') - Number(a.harm === 'data-loss') ||
        b.resources - a.resources ||
        `${a.type} ${a.attribute}`.localeCompare(`${b.type} ${b.attribute}`),
    );
}

/** Of what `providerFindings` gives. */
export function impactOf(findings: Finding[]): Impact {
  const roots = findings.filter(({ cause }) => cause === 'provider-change');
  const count = (action: NextApply): number =>
    new Set(findings.filter(({ nextApply }) => nextApply === action).map(({ address }) => address)).size;
  return {
    roots: roots.length,
    followers: findings.length - roots.length,
    replaces: count('replaces'),
    destroys: count('destroys'),
    creates: count('creates'),
    updates: count('updates'),
    severity: worstSeverity(findings),
    confidence: roots.every(({ confidence }) => confidence === 'proven') ? 'proven' : 'likely',
    signatures: joinSignatures(
      roots.flatMap(({ type, attributes, pattern, nextApply, harm }) =>
        (attributes.length > 0 ? attributes : ['(whole object)']).map((attribute) => ({
          type,
          attribute,
          pattern,
          nextApply,
          harm,
          resources: 1,
        })),
      ),
    ),
  };
}

export function totalImpact(impacts: Impact[]): Impact {
  const sum = (field: 'roots' | 'followers' | 'replaces' | 'destroys' | 'creates' | 'updates'): number =>
    sumBy(impacts, (impact) => impact[field]);
  return {
    roots: sum('roots'),
    followers: sum('followers'),
    replaces: sum('replaces'),
    destroys: sum('destroys'),
    creates: sum('creates'),
    updates: sum('updates'),
    severity: worstSeverity(impacts),
    confidence: impacts.every(({ confidence }) => confidence === 'proven') ? 'proven' : 'likely',
    signatures: joinSignatures(impacts.flatMap(({ signatures }) => signatures)),
  };
}

/** Whether an apply would do anything. */
export function changesThePlan({ replaces, destroys, creates, updates }: Impact): boolean {
  return replaces + destroys + creates + updates > 0;
}

/** Whether an apply would do more than update in place. */
export function isDisruptive({ replaces, destroys, creates }: Impact): boolean {
  return replaces + destroys + creates > 0;
}

/** For an alert, so that ten times the damage does not wait for the next update. */
export function sizesReached({ replaces, destroys }: Impact): string[] {
  return [10, 100, 1000]
    .filter((size) => replaces + destroys >= size)
    .map((size) => `${size} or more resources replaced or destroyed`);
}

export const HOLD_ADVICE = [
  'Do not apply in these workspaces. Place a hold in Driftline, with an owner and a time to review it.',
  'Do not apply with -refresh-only either: it stores the new values and erases the evidence.',
];

/** To follow "would": "replace 214 resources and update 3". */
export function describeEffect(impact: Impact): string {
  const { destroys: destroy, replaces: replace, creates: create, updates: update } = impact;
  const parts = Object.entries({ destroy, replace, create, update })
    .filter(([, count]) => count > 0)
    .map(([verb, count], index) => `${verb} ${index === 0 ? counted(count, 'resource') : count}`);
  return parts.length > 0 ? listed(parts) : `read ${counted(impact.roots, 'resource')} differently`;
}

const RISKS: Record<Harm, string> = {
  'data-loss': 'a risk of data loss',
  traffic: 'a risk to traffic',
  exposure: 'a risk of exposure',
};

function describeSignature({ type, attribute, pattern, nextApply, harm, resources }: Signature): string {
  const effect =
    nextApply === 'leaves'
      ? 'no change is planned'
      : `the next apply ${nextApply} ${resources === 1 ? 'it' : 'them'}`;
  return `${type}.${attribute}${pattern ? ` (${patternInWords(pattern)})` : ''} on ${counted(resources, 'resource')}: ${effect}${harm ? `, ${RISKS[harm]}` : ''}`;
}

/** The lines of an alert or of the terminal. Many types with one attribute changed in place are one line. */
export function describeImpact(impact: Impact): string[] {
  const groups = groupBy(impact.signatures, (one) =>
    one.harm || one.nextApply === 'replaces' || one.nextApply === 'destroys'
      ? one
      : `${one.attribute} ${one.nextApply}`,
  );
  const lines = [...groups.values()].map((group) =>
    describeSignature(
      group.reduce((sum, one) => ({
        ...sum,
        type: '*',
        pattern: sum.pattern === one.pattern ? sum.pattern : null,
        resources: sum.resources + one.resources,
      })),
    ),
  );
  return impact.followers > 0
    ? [...lines, `${counted(impact.followers, 'more resource')} would change as a knock-on effect`]
    : lines;
}

/** Why a version that harms other workspaces does or does not harm this one. */
export function explainImpact(own: Impact, types: string[], fleet: Impact, obstacle: string | null): string {
  if (own.roots > 0) return `The version would ${describeEffect(own)} here.`;
  const hit = [...new Set(fleet.signatures.map(({ type }) => type))];
  if (hit.length > 0 && !hit.some((type) => types.includes(type))) {
    return `It has no ${listed(hit).replace(' and ', ' or ')}.`;
  }
  return obstacle
    ? `Nothing in its plan looks like the provider's doing, but that is not proven. ${obstacle}`
    : 'The version adds nothing to its plan.';
}
