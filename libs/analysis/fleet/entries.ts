import type { Finding } from '#contracts/finding';
import { childOf, isObject, type Json, type JsonObject } from '#formats/json';
import { asDrift } from '../causes/absorbed.ts';
import { causeOf } from '../causes/attribute-causes.ts';
import { callsForAction, type Verdict } from '../causes/cause.ts';
import type { Context } from '../context.ts';
import { equivalent, isZero, meaningOf } from '../diff/compare.ts';
import { differences, isUnknown, type Difference } from '../diff/diff.ts';
import { hooksOf } from '../providers/hooks.ts';
import { exposes } from '../risk/exposure.ts';
import type { Subject } from '../subject.ts';
import { entriesOf, type Held } from './declarations.ts';
import { isPlain } from './indexed-object.ts';
import type { EntryKind } from './links.ts';
import { looseFinding } from './loose-finding.ts';
import { lastSeen, mayHaveMovedByCode, movedIn, wasApplied, watchedSubjects } from './movement.ts';
import { isDeclaredHere, isInOwnBlock } from './own-children.ts';
import { placeOf, scopeOf } from './place.ts';
import { entryKey, fingerprint, type Entry } from './seen.ts';
import { earlierEntries, slots, type Slot } from './slots.ts';
import { formsOfParent } from './stored-keys.ts';

/** One attribute of one object, in one scan. */
interface Site {
  subject: Subject;
  slot: Slot;
  context: Context;
  salt: string;
  /** The state's entries, by their first keys. */
  stored: Map<string | undefined, Json>;
  /** Whether the state has all of the attribute as the cloud does. */
  isInState: boolean;
}

function differenceOf(
  { slot: { attribute, whole } }: Site,
  before: Json,
  after: Json,
  index: number,
): Difference {
  return { attribute, path: whole ? [attribute] : [attribute, index], before, after, entry: !whole };
}

function kindOf(value: Json, site: Site): EntryKind {
  const { subject, slot, context } = site;
  const parent = {
    type: subject.type,
    values: subject.actual ?? {},
    account: placeOf(subject, context).account,
  };
  const hooks = hooksOf(subject.type);
  const known = hooks.entryKind?.(parent, slot.attribute, value);
  if (known) return known;
  const difference = differenceOf(site, null, value, 0);
  if (exposes(difference, asDrift(subject, [difference]), context)) return 'grant';
  return hooks.entryKind || !slot.whole ? 'plain' : 'reported';
}

/** Whether the usual causes find a real change between two values, and not noise or a new spelling. */
function isRealChange(site: Site, before: Json, after: Json): boolean {
  const { subject, slot, context } = site;
  const side = (value: Json): JsonObject => ({
    [slot.attribute]: slot.whole ? value : [value].filter(Boolean),
  });
  const changes = differences(side(before), side(after));
  const sides = {
    stored: { ...subject.stored, ...side(before) },
    actual: { ...subject.actual, ...side(after) },
  };
  const earlier = { ...subject, ...sides, drifted: changes };
  return changes.some((change) => {
    const verdict = causeOf('drift', change, earlier, context);
    return verdict.cause === 'out-of-band-change' && callsForAction(verdict);
  });
}

/** What the state has under the same name, which is how an entry was when the last apply read it. */
function storedValue(site: Site, { keys }: Held): Json {
  if (site.slot.whole) return childOf(site.subject.stored, site.slot.attribute);
  return site.stored.get(keys[0]) ?? null;
}

function siteOf(subject: Subject, slot: Slot, context: Context, salt: string): Site {
  const { attribute, whole } = slot;
  const entries = whole ? [] : entriesOf(subject.type, subject.stored ?? {}, attribute, context.knowledge);
  const stored = new Map(entries?.map(({ keys, value }) => [keys[0], value]));
  const isInState = equivalent(childOf(subject.stored, attribute), childOf(subject.actual, attribute));
  return { subject, slot, context, salt, stored, isInState };
}

/** For an entry that the last scan does not have: what it was before it came or changed; undefined if it did neither. */
function valueBefore(site: Site, held: Held, kind: EntryKind): Json | undefined {
  const { subject, slot, context } = site;
  const stored = storedValue(site, held);
  const stateLacksIt = meaningOf(stored) !== meaningOf(held.value);
  if (!lastSeen(subject, context)) return stateLacksIt ? stored : undefined;
  const moved = movedIn(subject, context).some(
    ({ path, mark, last }) => path[0] === slot.attribute && mark !== last,
  );
  if (!moved) return undefined;
  if (stateLacksIt) return stored;
  const byCode = slot.shared
    ? wasApplied(subject, context) || !hasSharedPast(site)
    : kind !== 'grant' && mayHaveMovedByCode(subject, context);
  return byCode ? undefined : null;
}

function hasSharedPast({ subject, slot, context }: Site): boolean {
  return earlierEntries(subject, slot.attribute, context).length > 0;
}

function findingFor(
  { subject, context, isInState }: Site,
  difference: Difference,
  verdict: Verdict,
): Finding {
  const finding = looseFinding(subject, difference, verdict, context);
  return { ...finding, ...(isInState && verdict.cause !== 'undeclared' && { absorbed: true }) };
}

function changed({ slot: { attribute } }: Site, gone: boolean): Verdict {
  const what = gone ? `Something that was in ${attribute} is gone` : `${attribute} has something new`;
  return { cause: 'out-of-band-change', evidence: [`${what}, and no code in the fleet asks for that.`] };
}

function undeclared({ slot: { attribute } }: Site, kind: EntryKind): Verdict {
  const evidence = [`No code in the fleet declares this part of ${attribute}, and no scan saw it arrive.`];
  if (kind === 'controller') evidence.push('It is signed by a controller, which adds and removes its own.');
  return { cause: 'undeclared', actionable: kind === 'grant', evidence };
}

type Judgement = Pick<Entry, 'finding' | 'usual'>;

/** An entry that is there now, against how the last scan had it. */
function judgePresent(
  site: Site,
  held: Held,
  index: number,
  mark: string,
  earlier: Entry | undefined,
): Judgement {
  const { subject, slot, context, salt } = site;
  const { value } = held;
  const isOwn = slot.shared && isInOwnBlock(held, subject, slot, context);
  const presumedCode = isOwn !== false;
  const kind = kindOf(value, site);
  const usualOf = (of: Json): Entry['usual'] => ({
    mark: fingerprint(salt, slot.attribute, of),
    value: context.masks.value(subject, differenceOf(site, null, of, index).path, of),
  });
  const asItIs = (): Judgement => {
    const isListed = !presumedCode && kind !== 'default' && kind !== 'reported';
    const finding = isListed
      ? findingFor(site, differenceOf(site, null, value, index), undeclared(site, kind))
      : null;
    const isUsual = presumedCode || (kind !== 'grant' && kind !== 'controller');
    return { finding, ...(isUsual && { usual: usualOf(value) }) };
  };
  const asChange = (before: Json, usual: Entry['usual']): Judgement => ({
    finding: findingFor(site, differenceOf(site, before, value, index), changed(site, false)),
    ...(usual && { usual }),
  });
  if (kind === 'controller' || earlier?.declared || earlier?.usual?.mark === mark) return asItIs();

  if (earlier) {
    const before = (earlier.usual?.value ?? null) as Json;
    const wasChange = earlier.finding?.cause === 'out-of-band-change';
    if (earlier.mark === mark) return wasChange ? asChange(before, earlier.usual) : asItIs();
    const isInState = meaningOf(storedValue(site, held)) === meaningOf(value);
    const applied =
      isInState &&
      (slot.shared ? wasApplied(subject, context) : kind !== 'grant' && mayHaveMovedByCode(subject, context));
    const byCode =
      applied || (!wasChange && kind !== 'grant' && context.upgradeOf(subject.provider) !== null);
    const restored = (kind === 'default' || isOwn === true) && !earlier.usual;
    return !byCode && !restored && isRealChange(site, before, value)
      ? asChange(before, earlier.usual)
      : asItIs();
  }
  const before =
    kind === 'default' || (isOwn === true && !slot.whole && storedValue(site, held) === null)
      ? undefined
      : valueBefore(site, held, kind);
  if (before === undefined || !isRealChange(site, before, value)) return asItIs();
  const wasHarmless = !isZero(before) && kindOf(before, site) !== 'grant';
  return asChange(isZero(before) ? null : before, wasHarmless ? usualOf(before) : undefined);
}

/** An entry that needed no action has gone. One that needed action was to go, and one that code declared shows there. */
function judgeGone(site: Site, earlier: Entry): Entry[] {
  const { subject, context } = site;
  const { usual, declared, mark } = earlier;
  if (!usual || declared) return [];
  const before = usual.value as Json;
  const kind = kindOf(before, site);
  const stored = childOf(subject.stored, site.slot.attribute);
  const isInState = site.slot.whole
    ? !isZero(stored)
    : [...site.stored.values()].some(
        (value) => fingerprint(site.salt, earlier.attribute, value) === usual.mark,
      );
  const byCode = !isInState && mayHaveMovedByCode(subject, context);
  // The usual causes take any entry that leaves a list for its child's doing, so they are asked only about a whole value.
  const isNoise = (): boolean => site.slot.whole && kind === 'reported' && !isRealChange(site, before, null);
  if (mark !== '' && (byCode || isNoise())) return [];
  const finding = findingFor(site, differenceOf(site, before, null, 0), changed(site, true));
  return [{ ...earlier, address: context.masks.prose(subject.address), mark: '', finding }];
}

function entriesAt(site: Site): Entry[] {
  const { subject, slot, context, salt } = site;
  const { attribute, shared } = slot;
  const earlier = new Map(
    earlierEntries(subject, attribute, context).map((entry) => [entryKey(entry), entry]),
  );
  const present = slot.held.flatMap((held, index): Entry[] => {
    const keys = storedKeys(held, context);
    const mark = fingerprint(salt, attribute, held.value);
    const before = earlier.get(entryKey({ attribute, keys }));
    earlier.delete(entryKey({ attribute, keys }));
    if (isDeclaredHere(held, subject, slot, context)) return [];
    const address = context.masks.prose(subject.address);
    const place = scopeOf(subject, placeOf(subject, context));
    const judgement = judgePresent(site, held, index, mark, before);
    return [{ address, attribute, keys, ...place, mark, ...(shared && { shared }), ...judgement }];
  });
  return [...present, ...[...earlier.values()].flatMap((entry) => judgeGone(site, entry))];
}

/** The entries that the next apply removes from a list that the code writes inline. Another workspace may have put them there. */
function doomedEntries(subject: Subject, context: Context): Entry[] {
  const { type, actual, planned, change } = subject;
  const { knowledge, masks } = context;
  if (change?.action !== 'update' || !actual || !isObject(planned)) return [];
  return knowledge.childAttributes('mirrors', type).flatMap((attribute) => {
    if (isUnknown(childOf(planned, attribute))) return [];
    const kept = new Set(entriesOf(type, planned, attribute, knowledge)?.map(({ keys }) => keys[0]));
    const doomed =
      entriesOf(type, actual, attribute, knowledge)?.filter(({ keys }) => !kept.has(keys[0])) ?? [];
    const place = { address: masks.prose(subject.address), ...scopeOf(subject, placeOf(subject, context)) };
    return doomed.map((held) => ({
      ...place,
      attribute,
      keys: storedKeys(held, context),
      mark: '',
      doomed: true,
      finding: null,
    }));
  });
}

function storedKeys({ keys }: Held, context: Context): string[] {
  return keys.flatMap((key) => formsOfParent(key, isPlain(key, context)));
}

/** The entries and settings that this state does not declare, each with what to report if no other does. */
export function looseEntries(context: Context, salt: string): Entry[] {
  return watchedSubjects(context).flatMap((subject) => [
    ...(slots(context).get(subject.address) ?? []).flatMap((slot) =>
      entriesAt(siteOf(subject, slot, context, salt)),
    ),
    ...doomedEntries(subject, context),
  ]);
}
