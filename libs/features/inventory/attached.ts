import { detachCommand } from '#analysis/providers/aws/revert-commands';
import { Severity, type Finding, type Fix } from '#contracts/finding';
import { parseAddress, quoteHcl } from '#formats/address';
import { groupBy, unique } from '#util/collections';
import { counted } from '#util/wording';
import { cloudOf } from './clouds/registry.ts';
import { importBlock } from './import-block.ts';
import type { Entry } from './reconcile.ts';

const MOST_SHOWN = 50;

/** `aws_iam_user_policy_attachment` on an `aws_iam_user` is a `policy_attachment`. */
function nounOf(type: string, parentType: string): string {
  const [own, parents] = [type.split('_'), parentType.split('_')];
  const shared = own.findIndex((word, index) => word !== parents[index]);
  return own.slice(shared).join('_');
}

function origin({ backlog, madeBy }: Entry): string {
  if (backlog) return ', which was there at the first inventory';
  return madeBy ? `, added by ${madeBy}` : '';
}

function findingOf(address: string, objects: [Entry, ...Entry[]], provider: string): Finding {
  const { type } = parseAddress(address);
  const pressing = objects.filter(({ actionable }) => actionable);
  const [worst = objects[0]] = pressing;
  const shown = unique([...pressing, ...objects]).slice(0, MOST_SHOWN);
  const maker = worst.madeBy;
  const kinds = [...groupBy(objects, (one) => nounOf(one.type, type))];
  const what = kinds
    .map(([noun, some]) => counted(some.length, noun.replaceAll('_', ' ')).replace(/icys$/, 'icies'))
    .join(', ');
  const commands = shown.flatMap((one) => detachCommand(one.type, one.objectId) ?? []);
  const fixes: Fix[] = [
    {
      kind: 'other',
      title: 'Remove it by hand, since no apply will',
      code: commands.join('\n') || null,
      location: null,
    },
    {
      kind: 'import',
      title: 'Or import it, to keep it',
      code: shown.map(importBlock).join('\n'),
      location: null,
      unproven: true,
    },
  ];
  return {
    ...{ address, type, provider, cause: 'undeclared', confidence: 'proven', pattern: 'attached' },
    attributes: kinds.map(([noun]) => noun).toSorted(),
    actionable: pressing.length > 0,
    severity: pressing.length > 0 ? (Severity.options[worst.severityRank] ?? 'medium') : 'info',
    ...{ nextApply: 'leaves', root: null, warnings: [], objectId: null, fixes },
    harm: pressing.some(({ grantsAccess }) => grantsAccess) ? 'exposure' : null,
    summary: [
      `It has ${what} that no state holds.`,
      worst.grantsAccess && worst.note,
      maker && `Added by ${maker}.`,
    ]
      .filter(Boolean)
      .join(' '),
    evidence: [
      ...shown.map((one) => `The cloud lists ${one.type} ${one.objectId}${origin(one)}.`),
      'No state of the fleet holds it, and no plan shows it.',
    ],
    diff: shown.map((one) => {
      const attribute = nounOf(one.type, type);
      const unmarked = { sensitive: false, knownAfterApply: false, forcesReplacement: false };
      return {
        attribute,
        path: `${attribute}[${quoteHcl(one.objectId)}]`,
        origin: 'drift',
        before: null,
        after: one.name,
        ...unmarked,
      };
    }),
  };
}

/** One finding for each managed object that has something attached. `objects` come with the worst first. */
export function attachedFindings(objects: Entry[], providers: string[]): Finding[] {
  const unseen = objects.filter(({ type }) => !cloudOf(type).rules(type).inPlans);
  return [...groupBy(unseen, ({ address }) => address ?? '')].map(([address, some]) => {
    const [name = ''] = parseAddress(address).type.split('_', 1);
    const provider = providers.find((source) => source.endsWith(`/${name}`)) ?? name;
    return findingOf(address, some as [Entry, ...Entry[]], provider);
  });
}
