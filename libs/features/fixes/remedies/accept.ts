import { same } from '#analysis/diff/compare';
import { Knowledge } from '#analysis/providers/knowledge';
import type { AttributeDiff } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import { originalOf } from '#analysis/diff/copies';
import { isUnknown, overlap } from '#analysis/diff/diff';
import type { Subject } from '#analysis/subject';
import { blockAddress } from '#formats/address';
import { argumentOf, textAt } from '#formats/hcl/syntax';
import { childOf, isObject, type Json, type Path } from '#formats/json';
import { fieldAt } from '#formats/schema/schema';
import { unique } from '#util/collections';
import { changesOf, type Change } from '../edit/changes.ts';
import { Refusal, type Editor } from '../edit/editor.ts';
import { dropsAtSource, shortening } from '../edit/loop-items.ts';
import { removeBlock } from '../edit/text-edits.ts';
import { evaluate } from '../trace/evaluate.ts';
import { childAt, itemsOf } from '../trace/value.ts';
import type { Proposal } from './baseline.ts';

const KNOWLEDGE = new Knowledge();

/** Some attributes only read an argument back, as a manifest's `object` does its `manifest`. */
export function isSettable({ type, schema }: Subject, [attribute, ...rest]: Path): boolean {
  return fieldAt(schema, [KNOWLEDGE.argumentOf(type, String(attribute)), ...rest])?.settable !== false;
}

/** The changes of arguments that give `subject` what the cloud has, at the places that `diff` names. */
export function changesFor(subject: Subject, diff: AttributeDiff[], editor: Editor): Change[] {
  const { address, type, planned, stored, actual, pending, schema } = subject;
  const { values } = editor.instance(address);
  const paths = diff.map(({ path }) => originalOf(parsePath(path)));
  return unique(paths.map(([name]) => String(name))).flatMap((attribute) => {
    // Where the provider adds default tags, the argument alone does not say what is planned.
    const hasDefaults =
      attribute === 'tags' &&
      isObject(childOf(actual, 'tags_all')) &&
      !isUnknown(childOf(planned, 'tags_all'));
    const read = hasDefaults ? 'tags_all' : attribute;
    const [inState, now] = [childOf(stored, read), childOf(actual, read)];
    // An apply writes what it leaves alone into the state, and then only the finding knows the earlier value.
    const earlier = same(inState, now)
      ? diff.find(({ origin, path }) => origin === 'drift' && path === read)
      : undefined;
    const isReverted = pending.some(({ path }) => originalOf(path)[0] === attribute);
    const lastKnown = earlier ? (earlier.before as Json) : inState;
    const from = isReverted ? known(childOf(planned, read), inState) : lastKnown;
    const argument = KNOWLEDGE.argumentOf(type, attribute);
    // The provider leaves it although it fills in nothing there, so it is a second spelling of another argument.
    // A schema does not say which blocks it fills in.
    const own = fieldAt(schema, [argument]);
    if (!isReverted && !childAt(values, argument) && own?.computed === false && !own.block) return [];
    const [fromPlan = [], fromState = []] = [from, inState].map((side) =>
      changesOf(childAt(values, argument), side, now),
    );
    // The cloud may respell every item of a list, as with protocol 6 for tcp. The state has the cloud's spelling.
    const isRespelt =
      Array.isArray(from) &&
      Array.isArray(inState) &&
      from.length === inState.length &&
      fromState.length > 0 &&
      fromState.length < fromPlan.length;
    return (isRespelt ? fromState : fromPlan).flatMap((change): Change[] => {
      const path = [attribute, ...change.steps.map((step) => (typeof step === 'string' ? step : 0))];
      if (!paths.some((drifted) => overlap(drifted, path)) || !isSettable(subject, path)) return [];
      const field = fieldAt(schema, path);
      const value = argument === attribute ? settable(change.value, field?.item ?? field) : change.value;
      return [{ ...change, address, steps: [argument, ...change.steps], value }];
    });
  });
}

/** What only an apply will tell is taken to stay as it is stored. */
function known(planned: Json, stored: Json): Json {
  if (!isUnknown(planned)) return planned;
  if (Array.isArray(planned)) return planned.map((item, at) => known(item, childOf(stored, at)));
  if (!isObject(planned)) return stored;
  return Object.fromEntries(
    Object.entries(planned).map(([key, item]) => [key, known(item, childOf(stored, key))]),
  );
}

/** Without the fields that only the provider sets. */
function settable(value: Json, field: ReturnType<typeof fieldAt>): Json {
  if (Array.isArray(value)) return value.map((item) => settable(item, field?.item ?? field));
  if (!isObject(value) || !field?.fields) return value;
  const entries = Object.entries(value).filter(([name]) => field.fields?.get(name)?.settable);
  return Object.fromEntries(entries.map(([name, item]) => [name, settable(item, fieldAt(field, [name]))]));
}

/** Takes an object that was deleted in the cloud out of the code. */
export function removeInstance(address: string, editor: Editor): Proposal {
  const { block, scope, module } = editor.instance(address);
  const each = argumentOf(block, 'for_each');
  if (each && scope.repeat) {
    const collection = evaluate(each, { ...scope, names: new Map(), repeat: null });
    const { key } = scope.repeat;
    const item = itemsOf({ ...collection, isSet: true })?.find(([own]) => own === key)?.[1];
    editor.search(
      address,
      [...dropsAtSource(item), [collection, shortening(collection, key)]],
      'for_each',
      'removal',
    );
  } else {
    const name = blockAddress(address.slice(module.prefix.length));
    const mention = new RegExp(`(?<![\\w.-])${name.replace('.', '\\.')}(?![\\w-])`);
    const user = module.blocks.find((other) => other !== block && mention.test(textAt(other)));
    if (user) throw new Refusal(`The code still refers to it, at ${editor.where(user)}.`);
    const objection = editor.attempt([removeBlock(block)], address);
    if (objection !== null) throw new Refusal(`It is declared at ${editor.where(block)}. ${objection}`);
  }
  return { remedy: 'remove', description: 'Takes it out of the code.', settles: [{ address, path: [] }] };
}
