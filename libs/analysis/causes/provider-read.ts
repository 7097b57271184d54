import { childOf, embeddedJson, scalarsOf, textOf, valueAt } from '#formats/json';
import { fieldAt } from '#formats/schema/schema';
import { groupBy } from '#util/collections';
import { isZero } from '../diff/compare.ts';
import { indexed, type Context } from '../context.ts';
import { isLabel } from '../diff/copies.ts';
import type { Difference } from '../diff/diff.ts';
import { isAboutAccess } from '../risk/about-access.ts';
import { movedByHand } from '../fleet/movement.ts';
import { exposes } from '../risk/exposure.ts';
import { applyLeaves, ignoreOf, isConfigured, isInDocument } from '../source.ts';
import { isReplaced, type Subject } from '../subject.ts';
import type { AttributeCause, Verdict } from './cause.ts';
import { isBare, onlyBareBlocksDiffer } from './bare-blocks.ts';
import { isBadNews } from './progress.ts';
import { rewriteOf } from './rewrites.ts';
import { acrossType } from './spread.ts';
import { accountIn, PATH_ATTRIBUTES } from '../providers/spellings.ts';

function providerChange(pattern: string, actionable: boolean, evidence: (string | null)[]): Verdict {
  return {
    cause: 'provider-change',
    pattern,
    actionable,
    evidence: evidence.filter((line) => line !== null),
  };
}

/** A field that state had no value for, that nobody sets and that no apply would clear. */
function isFilled(difference: Difference, subject: Subject, context: Context): boolean {
  const { attribute, path, before, after, entry } = difference;
  if (before !== null || typeof after === 'object' || entry) return false;
  // A document has no fields that a newer provider could add.
  if (isInDocument(context, subject, path)) return false;
  if (isZero(after)) return true;
  return (
    applyLeaves(subject, path) !== false &&
    (path.length > 1 || isConfigured(context, subject, attribute) !== true) &&
    ignoreOf(context, subject, path) === null &&
    !exposes(difference, subject, context)
  );
}

/** Providers that fill one attribute on several resources, which is what a newer version does. */
const fillingProviders = indexed((context) => {
  const fills = context.subjects.flatMap((subject) =>
    subject.drifted
      .filter((one) => !isZero(one.after) && !looksChosen(one) && isFilled(one, subject, context))
      .map(({ attribute }) => ({ provider: subject.provider, attribute })),
  );
  const alike = groupBy(fills, ({ provider, attribute }) => `${provider} ${attribute}`);
  return new Set([...alike.values()].flatMap((some) => some.slice(1, 2)).map(({ provider }) => provider));
});

/** Whether the state seems to come from an older version of the provider than the plan does. */
export function seemsUpgraded(context: Context, provider: string): boolean {
  return context.upgradeOf(provider) !== null || fillingProviders(context).has(provider);
}

/** A switch, a document, a failure or a coming end is news, unless an upgrade accounts for it. */
function looksChosen(difference: Difference): boolean {
  const { attribute, after } = difference;
  return (
    after === true || embeddedJson(after) !== null || isBadNews(difference) || /delet|destroy/.test(attribute)
  );
}

export const newlyFilled: AttributeCause = (difference, subject, context) => {
  const { attribute, path, before, after, entry } = difference;
  const upgrade = context.upgradeOf(subject.provider);
  // The last scan read the same state with the same version, and did not find this.
  if (context.history?.stateChanged === false && !upgrade) return null;
  if (movedByHand(subject, path, context)) return null;
  const newer = seemsUpgraded(context, subject.provider);
  const isNews = (): boolean =>
    isZero(after) || looksChosen(difference) || isAboutAccess(difference, subject, context);
  if (isFilled(difference, subject, context) && (newer || !isNews())) {
    // A refresh-only plan cannot show that an apply would leave the value, so it takes a second sign.
    const isEverywhere = (): boolean =>
      isZero(after) || acrossType(context, subject, difference, 'drifted') > 0;
    const isItsId = after === childOf(subject.stored, 'id');
    const doubtful =
      subject.change === null &&
      !fieldAt(subject.schema, path)?.computed &&
      !isItsId &&
      !(newer && isEverywhere());
    const evidence = `State had no value for ${path.length > 1 ? 'a field of ' : ''}${attribute}, and the provider now reads one.`;
    return providerChange('newly-filled', doubtful, [evidence, upgrade]);
  }
  if (!newer || applyLeaves(subject, path) === false || isInDocument(context, subject, path)) return null;
  const emptiedBlock = entry && after === null && isBare(before) && onlyBareBlocksDiffer(difference, subject);
  const newBlock =
    entry && before === null && typeof after === 'object' && restates(difference, subject, context);
  if (!emptiedBlock && !newBlock) return null;
  return providerChange('reshaped', false, [`${attribute} has a new shape, and says nothing new.`, upgrade]);
};

/** Whether the first block of its kind only repeats what the stored object says elsewhere. */
function restates(difference: Difference, subject: Subject, context: Context): boolean {
  const { attribute, path, after } = difference;
  const elsewhere = Object.entries(subject.stored ?? {}).filter(([name]) => name !== attribute);
  const known = new Set(elsewhere.flatMap(([, value]) => scalarsOf(value)));
  return (
    isBare(valueAt(subject.stored, path.slice(0, -1))) &&
    scalarsOf(after).every((scalar) => isZero(scalar) || (scalar !== true && known.has(scalar))) &&
    !exposes(difference, subject, context)
  );
}

/** The code sets the value and the provider plans nothing, so to the provider both forms are one. */
function providerAccepts({ attribute, path }: Difference, subject: Subject, context: Context): boolean {
  return (
    applyLeaves(subject, path) === true &&
    !isReplaced(subject) &&
    isConfigured(context, subject, attribute) === true &&
    ignoreOf(context, subject, path) === null
  );
}

/** A plain name means an object of one's own account. A generated id, as of a shared subnet, need not. */
function namesOtherAccount({ before, after }: Difference, { stored }: Subject): boolean {
  const own = PATH_ATTRIBUTES.map((name) => accountIn(childOf(stored, name))).find(Boolean);
  const named = accountIn(before) ?? accountIn(after);
  return own !== undefined && named !== null && own !== named && !/-[\da-f]{8,}$/.test(textOf(after));
}

function spreadOf(count: number, { attribute }: Difference, { type }: Subject): string | null {
  return count > 1 ? `All ${count} ${type} resources show the same in ${attribute}.` : null;
}

/** An old value read back in a new format. */
export const providerRead: AttributeCause = (difference, subject, context) => {
  const { attribute, path, before, after } = difference;
  const rewrite = rewriteOf(before, after);
  // A label is the user's own text, which no provider respells.
  if (!rewrite || isLabel(path)) return null;
  const upgrade = context.upgradeOf(subject.provider);
  const count = acrossType(context, subject, difference, 'drifted');
  const doubtful = rewrite.slight || namesOtherAccount(difference, subject);
  if (doubtful && count < 3 && !upgrade && !providerAccepts(difference, subject, context)) return null;
  const mayAct = applyLeaves(subject, path) === null && isConfigured(context, subject, attribute) !== false;
  return providerChange(rewrite.pattern, mayAct && rewrite.pattern !== 'hash-to-text', [
    `${attribute} ${rewrite.words}.`,
    spreadOf(count, difference, subject),
    upgrade,
  ]);
};

/** One change on every resource of a type. */
export const wholeType: AttributeCause = (difference, subject, context) => {
  const { attribute, path } = difference;
  const upgrade = context.upgradeOf(subject.provider);
  const count = acrossType(context, subject, difference, 'drifted');
  // A script can touch every resource too. It is the likelier cause for labels, and for access.
  if (count < 3 || isLabel(path) || exposes(difference, subject, context)) return null;
  const versionKnown = context.input.previousProviders !== undefined || context.history !== null;
  if (!upgrade && (versionKnown || isConfigured(context, subject, attribute) !== false)) return null;
  return providerChange('whole-type', true, [spreadOf(count, difference, subject), upgrade]);
};
