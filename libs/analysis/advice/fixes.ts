import type { FileLocation, Finding, Fix } from '#contracts/finding';
import { blockAddress } from '#formats/address';
import { acceptFixes } from './accept-fixes.ts';
import type { Context } from '../context.ts';
import { ignoreFixes } from './ignore-fixes.ts';
import { revertCommands } from './revert-commands.ts';
import { isDestructive } from '../risk/next-apply.ts';
import { sourceOf } from '../source.ts';
import type { Draft } from '../causes/cause.ts';
import { listed } from '#util/wording';
import { revertedAndLeft } from './left-behind.ts';

/** The ways out of a finding, the usual one first. */
export function fixesOf(finding: Finding, draft: Draft, context: Context): Fix[] {
  const ignores = ignoreFixes(finding, draft, context);
  if (!finding.actionable) return ignores;
  return [...fixesByCause(finding, draft, context), ...ignores, ...protection(finding, context)];
}

/** No plan has tried an edit that the analysis suggests. */
export function markUnproven(advice: Fix): Fix {
  const isEdit =
    ['accept', 'import', 'removed', 'moved', 'pin'].includes(advice.kind) ||
    advice.code?.startsWith('ignore_changes');
  return isEdit ? { ...advice, unproven: true } : advice;
}

function fix(
  kind: Fix['kind'],
  title: string,
  code: string | null = null,
  location: FileLocation | null = null,
): Fix {
  return { kind, title, code, location };
}

function fixesByCause(finding: Finding, draft: Draft, context: Context): Fix[] {
  const { address, cause, nextApply, harm } = finding;
  const location = sourceOf(context, address)?.location ?? null;
  switch (cause) {
    case 'out-of-band-change':
    case 'undeclared':
      return [revert(finding, draft, context), ...acceptFixes(finding, draft, context)];
    case 'deleted-outside': {
      const unwanted = fix('accept', 'If it is no longer wanted, take it out of the code', null, location);
      return harm === 'data-loss'
        ? [
            fix('import', 'Restore it from a backup and import it', null, location),
            fix('revert', 'If its data is not needed, apply to create it again, empty'),
            unwanted,
          ]
        : [
            fix('revert', 'Apply to create it again'),
            fix('import', 'If it was restored or made again by hand, import that object', null, location),
            unwanted,
          ];
    }
    case 'provider-change':
      return finding.pattern === 'new-default' && nextApply === 'updates'
        ? [
            fix(
              'other',
              "Apply to take the provider's new default, or set the value in the code",
              null,
              location,
            ),
            pin(finding, context),
          ]
        : [pin(finding, context)];
    case 'cascade':
      return [fix('other', 'Deal with the resource that it follows; this change then goes with it')];
    case 'config-change': {
      if (finding.pattern === 'state-ahead' || finding.pattern === 'perpetual') return [];
      const edited =
        sourceOf(context, address)?.attributes.get(finding.attributes[0] ?? '')?.location ?? location;
      const title =
        harm === 'data-loss' && isDestructive(nextApply)
          ? 'Do not apply unless you mean to lose the data. Undo the change in the code, or back the data up first'
          : 'Apply the change, or undo it in the code';
      const apply = fix('other', title, null, edited);
      return nextApply === 'destroys' ? [apply, keep(draft)] : [apply];
    }
    default:
      return [];
  }
}

function revert(finding: Finding, draft: Draft, context: Context): Fix {
  const { nextApply } = finding;
  const commands = revertCommands(finding, draft.subject);
  const { reverted, left } = revertedAndLeft(draft, context);
  if (nextApply === 'updates' && reverted.length > 0 && left.length > 0)
    return fix(
      'revert',
      `Revert ${listed(left)} by hand in the cloud: an apply reverts only ${listed(reverted)}`,
      commands,
    );
  if (nextApply === 'leaves') return fix('revert', 'Revert it by hand in the cloud', commands);
  if (nextApply === 'unknown') return fix('revert', 'Run a normal plan to see whether an apply reverts it');
  return fix(
    'revert',
    isDestructive(nextApply)
      ? 'Revert it by hand if you can: an apply destroys the object'
      : 'Revert it by applying',
  );
}

/** A `removed` block takes whole blocks only. */
function keep({ subject: { address, block } }: Draft): Fix {
  const title = 'To keep the object and stop managing it';
  if (block)
    return fix(
      'removed',
      `${title}, take it out of the state`,
      `terraform state rm '${address.replaceAll("'", `'\\''`)}'`,
    );
  const code = `removed {\n  from = ${blockAddress(address)}\n  lifecycle {\n    destroy = false\n  }\n}`;
  return fix('removed', `${title}, add a removed block (Terraform 1.7 or later)`, code);
}

function pin({ provider }: Finding, { input }: Context): Fix {
  const requirement = input.code?.root.providers.find(({ source }) =>
    provider.endsWith(source.toLowerCase()),
  );
  // Only a base folder tells the earlier version for as long as the finding lasts.
  const earlier = input.history ? undefined : input.previousProviders?.[provider];
  const code = earlier && earlier !== input.providers?.[provider] ? `version = "${earlier}"` : null;
  return fix(
    'pin',
    'Pin the provider to the last version that planned clean',
    code,
    requirement?.location ?? null,
  );
}

function protection({ address, harm, nextApply }: Finding, context: Context): Fix[] {
  const source = sourceOf(context, address);
  // A block that is gone has no place for a lifecycle.
  const removed = nextApply === 'destroys' && !context.byAddress.get(address)?.block;
  if (harm !== 'data-loss' || !isDestructive(nextApply) || source?.lifecycle.preventDestroy || removed)
    return [];
  const location = source?.lifecycle.location ?? source?.location ?? null;
  return [
    fix(
      'protect',
      'Make the engine refuse to destroy it',
      'lifecycle {\n  prevent_destroy = true\n}',
      location,
    ),
  ];
}
