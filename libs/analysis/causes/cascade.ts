import { blockAddress } from '#formats/address';
import { childOf, scalarsOf } from '#formats/json';
import { addTo } from '#util/collections';
import { isZero, same } from '../diff/compare.ts';
import { indexed, type Context } from '../context.ts';
import { isUnknown, type Difference } from '../diff/diff.ts';
import { isReplaced, type Subject } from '../subject.ts';
import type { AttributeCause } from './cause.ts';
import { isEdited } from './config-change.ts';
import { referencesOf } from './references.ts';
import { ID_ATTRIBUTES } from '../providers/spellings.ts';

/** Whether the apply makes a resource anew, or leaves some of its values unknown until then. */
function unsettles(subject: Subject): boolean {
  const { change, drift, pending } = subject;
  if (isReplaced(subject) || change?.action === 'read') return true;
  return change?.action === 'create'
    ? drift?.action === 'delete'
    : pending.some(({ after }) => isUnknown(after));
}

const leaders = indexed(({ subjects }) => {
  const byOldName = new Map<string, Subject[]>();
  for (const subject of subjects) {
    const ends =
      isReplaced(subject) || [subject.change, subject.drift].some((one) => one?.action === 'delete');
    const names = ends ? ID_ATTRIBUTES.map((name) => childOf(subject.stored, name)) : [];
    for (const name of new Set(names)) if (typeof name === 'string' && name) addTo(byOldName, name, subject);
  }
  const changing = subjects.filter(({ pending }) => pending.length > 0);
  return { byOldName, unsettled: byBlock(subjects.filter(unsettles)), changing: byBlock(changing) };
});

/** Each instance under its block and keys, and the first of each block under the block alone. */
function byBlock(subjects: Subject[]): Map<string, Subject> {
  const index = new Map<string, Subject>();
  for (const subject of subjects.toReversed()) {
    const block = blockAddress(subject.address);
    index.set(block, subject).set(block + keysOf(subject.address), subject);
  }
  return index;
}

/** In a list, the old value goes and the new one comes as two differences. */
function isCopy({ before, after, entry }: Difference, original: Difference): boolean {
  if (isZero(original.before)) return false;
  const [sameBefore, sameAfter] = [same(before, original.before), same(after, original.after)];
  return entry ? sameBefore || (sameAfter && after !== null) : sameBefore && sameAfter;
}

function keysOf(address: string): string {
  return address.match(/\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g)?.join('') ?? '';
}

/** A value that changes only because it comes from a resource that changes. */
export const cascade: AttributeCause = (difference, subject, context) => {
  if (isEdited(context, subject.address, difference.attribute)) return null;
  const leader = leaderOf(difference, subject, context);
  if (!leader) return null;
  const evidence = [`${difference.attribute} comes from ${leader.address}, which the same apply changes.`];
  return { cause: 'cascade', root: leader.address, evidence };
};

function leaderOf(difference: Difference, subject: Subject, context: Context): Subject | undefined {
  const { attribute, before, after, entry } = difference;
  const { byOldName, unsettled, changing } = leaders(context);
  const { blocks, complete } = referencesOf(context, subject, attribute);
  const inBlock = (block: string, among: Map<string, Subject>): Subject | undefined =>
    among.get(block + keysOf(subject.address)) ?? among.get(block);
  const unknown = isUnknown(entry && after === null ? childOf(subject.planned, attribute) : after);
  const upstream = complete ? blocks : [...blocks, ...(subject.state?.dependsOn ?? [])];

  if (!unknown) {
    // A name that the code sets is known at once, and so is every copy of it.
    const passesOn = (other: Subject | undefined): boolean =>
      other !== undefined &&
      (isReplaced(other) || blocks.includes(blockAddress(other.address))) &&
      other.pending.some((one) => one.path.length === 1 && isCopy(difference, one));
    return upstream.map((block) => inBlock(block, changing)).find(passesOn);
  }
  // The old value tells which instance of a block is meant; references name only the block.
  const old = scalarsOf(entry ? childOf(subject.actual, attribute) : before);
  const named = old
    .flatMap((value) => byOldName.get(String(value)) ?? [])
    .filter((other) => other !== subject);
  const referred = named.find(({ address }) => upstream.includes(blockAddress(address)));
  const renamed = named.find(({ change }) => change?.action === 'delete');
  return (
    referred ??
    upstream.map((block) => inBlock(block, unsettled)).find(Boolean) ??
    (subject.block ? renamed : named[0])
  );
}
