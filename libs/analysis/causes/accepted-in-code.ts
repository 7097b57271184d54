import type { AttributeDiff } from '#contracts/finding';
import { childOf, embeddedJson, isObject, valueAt, type Json, type Path } from '#formats/json';
import { fieldAt } from '#formats/schema/schema';
import { equivalent, same } from '../diff/compare.ts';
import type { Context } from '../context.ts';
import { originalOf } from '../diff/copies.ts';
import { differences, type Difference } from '../diff/diff.ts';
import { givesValue, valueInCode } from '../fleet/expression.ts';
import { applyLeaves, ignoreOf, isConfigured, sourceOf } from '../source.ts';
import type { Subject } from '../subject.ts';
import type { AttributeCause } from './cause.ts';
import { rewriteOf } from './rewrites.ts';

// A plan that leaves a value alone says that the code agrees only if the plan would have changed any other value.
// It would not where the provider keeps what the cloud has: for a computed field or block that the code leaves out.

/** The plan's expressions at a path; null inside a dynamic block, and for what the code leaves out. */
function expressionAt({ block }: Subject, path: Path): Json {
  return valueAt(block?.expressions ?? null, path);
}

/** Whether the provider plans whatever the code gives, null too. A schema does not say which blocks are computed. */
function isPlannedAnyway(path: Path, subject: Subject): boolean {
  const within = path.map((_, index) => path.slice(0, index + 1));
  return (
    fieldAt(subject.schema, path)?.block === false &&
    within.every((part) => {
      const field = fieldAt(subject.schema, part);
      return field?.computed === false && (!field.block || expressionAt(subject, part) !== null);
    })
  );
}

/** The blocks of a list as the code gives them, where that is known. */
function blocksAt(list: Path, subject: Subject, context: Context): Json {
  return valueInCode(context, subject, list) ?? expressionAt(subject, list);
}

/** Whether one of several blocks was edited in a field that the provider may keep as it is. */
function editsKeptField({ path }: Difference, subject: Subject, context: Context): boolean {
  const list = path.slice(0, -1);
  // An argument that is written as blocks, such as `ingress`, gives all fields of its entries.
  if (isObject(expressionAt(subject, list)) || fieldAt(subject.schema, list)?.block === false) return false;
  const blocks = blocksAt(list, subject, context);
  const isKept = ({ attribute }: Difference): boolean =>
    fieldAt(subject.schema, [...path, attribute])?.computed !== false &&
    !(Array.isArray(blocks) && blocks.every((block) => childOf(block, attribute) !== null));
  const entries = subject.drifted.filter((one) => same(one.path.slice(0, -1), list));
  return entries.some(({ before }) => entries.some(({ after }) => differences(before, after).some(isKept)));
}

/** Whether the code gives this very value, or a whole list with as many entries as the cloud has. */
function isGiven({ path, after }: Difference, subject: Subject, context: Context): boolean {
  if (typeof path.at(-1) !== 'number') {
    const given = valueInCode(context, subject, path) ?? null;
    return given !== null && equivalent(given, after);
  }
  const list = path.slice(0, -1);
  const [given, inCloud] = [blocksAt(list, subject, context), valueAt(subject.actual, list)];
  if (Array.isArray(given)) {
    // Blocks come back with more fields than the code gave. A plain entry must be one of the code's.
    const isOneOfThem = (entry: Json): boolean =>
      isObject(entry) || given.some((own) => equivalent(own, entry) || rewriteOf(own, entry) !== null);
    return (
      given.length > 0 &&
      Array.isArray(inCloud) &&
      inCloud.length === given.length &&
      inCloud.every(isOneOfThem)
    );
  }
  // Blocks that are written out, unlike `dynamic` ones, are never none.
  return given !== null && sourceOf(context, subject.address)?.attributes.get(String(path[0]))?.source === '';
}

/** Whether the last scan saw that the code decides this very field: its plan undid a change, or the code had taken one on. */
function wasDecidedByCode(difference: Difference, subject: Subject, context: Context): boolean {
  const placeOf = (path: string): string => path.replaceAll(/\[\d+\]/g, '');
  const place = placeOf(context.masks.difference(subject, difference).path);
  const isHere = ({ path }: AttributeDiff): boolean => placeOf(path) === place;
  return context.openFindings(subject.address).some(({ diff, pattern }) => {
    const [here, planned] = [diff.filter(isHere), diff.filter(({ origin }) => origin === 'plan')];
    const undoesPart = here.length > 0 && planned.some(({ path }) => placeOf(path).startsWith(`${place}.`));
    return (
      undoesPart ||
      here.some(
        ({ origin, rule, knownAfterApply }) =>
          pattern === 'accepted' || rule === 'acceptedInCode' || (origin === 'plan' && !knownAfterApply),
      )
    );
  });
}

/** Whether the code now asks for what the cloud has. */
function codeAgrees(difference: Difference, subject: Subject, context: Context): boolean {
  const { path } = difference;
  const original = originalOf(path);
  const attribute = String(original[0]);
  if (applyLeaves(subject, path) === false) return false;
  const given = original === path ? valueInCode(context, subject, [attribute]) : undefined;
  if (given !== undefined && given !== null) {
    if (equivalent(given, childOf(subject.actual, attribute))) return true;
    // The cloud may give a collection or a document in another order or spelling, so there the plan decides.
    if (typeof given !== 'object' && embeddedJson(given) === null) return false;
  }
  const stays = subject.change?.action === 'no-op' || subject.change?.action === 'update';
  if (!stays || ignoreOf(context, subject, path)) return false;
  if (typeof path.at(-1) === 'number' && editsKeptField(difference, subject, context)) return false;

  // `tags` covers a provider's default tags too.
  const isTag = attribute === 'tags';
  const isConfiguredHere = isConfigured(context, subject, attribute) === true;
  if (sourceOf(context, subject.address) && isPlannedAnyway(isTag ? original : path, subject))
    return isConfiguredHere || isTag;
  const gives = givesValue(context, subject, attribute);
  return (
    isConfiguredHere &&
    gives !== false &&
    ((original === path && path.length === 1 && gives === true) ||
      isGiven(difference, subject, context) ||
      wasDecidedByCode(difference, subject, context))
  );
}

export const acceptedInCode: AttributeCause = (difference, subject, context) =>
  codeAgrees(difference, subject, context)
    ? {
        cause: 'out-of-band-change',
        actionable: false,
        pattern: 'accepted',
        evidence: [`The code already has the cloud's ${difference.attribute}; only the state is behind.`],
      }
    : null;
