import { isFlapping } from '#analysis/causes/flapping';
import { originalOf } from '#analysis/diff/copies';
import { applyLeaves } from '#analysis/source';
import type { Subject } from '#analysis/subject';
import type { Finding } from '#contracts/finding';
import { blockAddress } from '#formats/address';
import { parsePath } from '#formats/attribute-path';
import { argumentOf, blocksIn, textAt } from '#formats/hcl/syntax';
import type { Json, Path } from '#formats/json';
import { unique } from '#util/collections';
import { providerLabel } from '#util/names';
import { listed } from '#util/wording';
import type { Change } from './edit/changes.ts';
import { Refusal, type Editor } from './edit/editor.ts';
import { changesFor, isSettable, removeInstance } from './remedies/accept.ts';
import { addImport, adopt } from './remedies/adopt.ts';
import { entryAdoptions, isAdoptable } from './remedies/aws-entries.ts';
import type { Baseline, Doubted, Proposal } from './remedies/baseline.ts';
import { addIgnore, addMove, addPin, addRemoved } from './remedies/blocks.ts';
import { adoptUnmanaged } from './remedies/unmanaged.ts';
import type { Choice } from './selection.ts';

/** Makes its edits when called, or throws a `Refusal`. `only` is its one change, where it has no more to make. */
export type Plan = (() => Proposal) & { only?: Change };

const SECRET =
  'The value is secret, and a secret never goes into a patch. Set it where the code reads it from.';
const EXPOSURE =
  'It opens something up, so revert it if you can. Accepting it takes an explicit choice: name it with --address, or confirm it on its page.';

/** Chooses the remedy, and tells the editor which values the cloud has, before any edit is made. */
export function planFor(finding: Finding, choice: Choice, baseline: Baseline, editor: Editor): Plan {
  const { address, cause, provider } = finding;
  const subject = baseline.subjects.get(address);
  if (!subject) throw new Refusal('Its address holds a secret, and a secret never goes into a patch.');
  if (finding.root !== null && cause === 'cascade')
    throw new Refusal(`It follows ${finding.root}, and goes when that is fixed.`);
  if (finding.harm === 'exposure' && !choice.acceptExposure && cause !== 'provider-change')
    throw new Refusal(EXPOSURE);
  const move =
    baseline.moves.find(({ from, to }) => from === address || to === address) ?? suggestedMove(finding);
  const version = baseline.earlierVersions[provider];
  switch (cause) {
    case 'out-of-band-change':
    case 'undeclared':
      return planAccepting(finding, subject, choice, baseline, editor);
    case 'deleted-outside':
      return () => removeInstance(address, editor);
    case 'provider-change':
      if (!version) throw new Refusal('No earlier version of the provider is known to plan clean.');
      return () => {
        addPin(provider, version, editor);
        const description = `Pins ${providerLabel(provider)} to ${version}. Run init afterwards, to add its checksums to the lock file.`;
        return { remedy: 'pin', description, settles: settled(finding) };
      };
    case 'address-change':
    case 'state-edit': {
      const id = /^ {2}id = ("(?!ID").*")$/m.exec(
        finding.fixes.find(({ kind }) => kind === 'import')?.code ?? '',
      )?.[1];
      if (move) return () => addMove(move, editor);
      if (!id) break;
      return () => {
        addImport(address, String(parsePath(id)[0]), editor);
        return { remedy: 'adopt', description: 'Imports it again.', settles: [], imports: [address] };
      };
    }
    case 'config-change': {
      if (finding.nextApply !== 'destroys' || subject.block)
        throw new Refusal('It is a change in the code that awaits an apply.');
      const instances = [...baseline.subjects.keys()].filter(
        (one) => blockAddress(one) === blockAddress(address),
      );
      return () => addRemoved(address, instances, editor);
    }
    default:
  }
  throw new Refusal(`No patch is written for this cause. ${finding.fixes[0]?.title ?? 'See its evidence'}.`);
}

function suggestedMove({ fixes }: Finding): { from: string; to: string } | undefined {
  const [, from, to] =
    /^moved \{\n {2}from = (.*)\n {2}to {3}= (.*)/.exec(
      fixes.find(({ kind }) => kind === 'moved')?.code ?? '',
    ) ?? [];
  return from && to ? { from, to } : undefined;
}

function pathsOf(diff: Finding['diff']): Path[] {
  return diff.map(({ path }) => originalOf(parsePath(path)));
}

function settled({ address, diff }: Finding): Proposal['settles'] {
  return (diff.length > 0 ? pathsOf(diff) : [[]]).map((path) => ({ address, path }));
}

function planAccepting(
  finding: Doubted,
  subject: Subject,
  choice: Choice,
  baseline: Baseline,
  editor: Editor,
): Plan {
  const { address, type } = subject;
  // What the inventory found attached is listed under a name that is no attribute.
  const diff = finding.diff.filter(
    ({ attribute, path, knownAfterApply }) =>
      attribute in (subject.actual ?? {}) && !knownAfterApply && isSettable(subject, parsePath(path)),
  );
  const drift = diff.some(({ origin }) => origin === 'drift')
    ? diff.filter(({ origin }) => origin === 'drift')
    : diff;
  const listedIds = finding.diff.map(({ path }) => parsePath(path)[1]);
  const attached = baseline.unmanaged.filter(
    ({ attachedTo, id }) => attachedTo === address && listedIds.includes(id),
  );
  if (drift.length > 0 && (choice.ignore || drift.every(isFlapping)))
    return () => addIgnore(address, pathsOf(drift).map(ignorable), editor);
  if (diff.some(({ sensitive }) => sensitive)) throw new Refusal(SECRET);

  const { block, values } = editor.instance(address);
  const isEntry = ({ attribute }: Finding['diff'][number]): boolean =>
    isAdoptable(type, attribute) &&
    applyLeaves(subject, [attribute]) !== false &&
    !(values.data as Map<string, unknown>).has(attribute);
  const adoptions = drift.filter(isEntry).flatMap(({ attribute, after }) => {
    if (!after)
      throw new Refusal(
        `Something that no code declares has gone from ${attribute}, so there is nothing to edit.`,
      );
    return entryAdoptions(subject, attribute, [after as Json], baseline);
  });
  const edited = diff.filter((one) => !isEntry(one));
  const paths = pathsOf(edited);
  const changes = changesFor(subject, edited, editor);
  const ignored = argumentOf(blocksIn(block, 'lifecycle')[0], 'ignore_changes');
  const isIgnored = ({ steps: [name] }: Change): boolean =>
    ignored !== undefined &&
    (ignored.kind !== 'list' || ignored.items.some((item) => textAt(item).replaceAll('"', '') === name));
  if (ignored && changes.some(isIgnored))
    throw new Refusal(
      `ignore_changes at ${editor.where(ignored)} covers it, so a plan could prove no edit. Revert it, or narrow that list.`,
    );
  if (changes.length + adoptions.length + attached.length === 0)
    throw new Refusal(
      `No argument of the resource at ${editor.where(block)} sets ${listed(finding.attributes)} to what the cloud has.`,
    );
  editor.expect(changes);
  const isWritten = changes.every((change) => editor.has(change));

  const only = changes.length === 1 && adoptions.length + attached.length === 0 ? changes[0] : undefined;
  const make = (): Proposal => {
    for (const change of changes) editor.make(change);
    const imports = [
      ...adoptions.map((adoption) => adopt(adoption, editor)),
      ...attached.flatMap((object) => adoptUnmanaged(object, baseline, editor).imports ?? []),
    ];
    const names = unique(changes.map(({ steps }) => steps[0] as string));
    const sentences = [
      ...(names.length > 0
        ? [
            isWritten
              ? `The code has the cloud's ${listed(names)} already; only the state is behind.`
              : `Sets ${listed(names)} to what the cloud has.`,
          ]
        : []),
      ...(imports.length > 0
        ? [`Declares and imports ${listed(imports)}.`, ...(finding.doubt ? [finding.doubt] : [])]
        : []),
    ];
    const settles = paths.map((path) => ({ address, path }));
    return {
      remedy: names.length > 0 ? 'accept' : 'adopt',
      description: sentences.join(' '),
      settles,
      imports,
    };
  };
  return Object.assign(make, { only });
}

/** An item that came or went has no lasting position, so its whole list is ignored. */
function ignorable(path: Path): Path {
  return typeof path.at(-1) === 'number' ? path.slice(0, -1) : path;
}
