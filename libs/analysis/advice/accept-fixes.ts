import type { FileLocation, Finding, Fix } from '#contracts/finding';
import { parseAddress } from '#formats/address';
import { childOf, scalarsOf, type Json } from '#formats/json';
import type { Context } from '../context.ts';
import { attributesOf } from './left-behind.ts';
import { applyLeaves, ignoreOf, isConfigured, isReadOnly, sourceOf } from '../source.ts';
import type { Subject } from '../subject.ts';
import type { Draft } from '../causes/cause.ts';

/** Where the code could be made to say what the cloud has. No code is offered: only a plan can prove an edit. */
export function acceptFixes(finding: Finding, { subject, judged }: Draft, context: Context): Fix[] {
  const source = sourceOf(context, subject.address);
  const real = judged.filter(
    ({ verdict, difference }) =>
      verdict.actionable !== false &&
      !context.knowledge.has('volatile', subject.type, difference.path) &&
      !context.knowledge.has('readOnly', subject.type, difference.path) &&
      // An edit of what the engine ignores does nothing.
      ignoreOf(context, subject, difference.path) === null,
  );
  return attributesOf(real).flatMap((attribute): Fix[] => {
    const argument = context.knowledge.argumentOf(subject.type, attribute);
    if (argument !== attribute) return editOf(argument, subject, context);
    if (isReadOnly(subject, [attribute])) return [];
    const configured = isConfigured(context, subject, attribute);
    const [childType] = context.knowledge.childTypes('mirrors', subject.type, attribute);
    const isLeft = finding.nextApply === 'leaves' || applyLeaves(subject, [attribute]) === true;
    if (childType && configured === false && (isLeft || finding.nextApply !== 'updates')) {
      const title = `To keep it: declare the entry of ${attribute} as its own resource, and import it`;
      return [{ kind: 'import', title, code: null, location: source?.location ?? null }];
    }
    // What the plan leaves and the code does not set may well be read-only.
    if (configured !== true && isLeft) return [];
    const { name, location } = originOf(attribute, subject, context);
    const title = name
      ? `To keep it: ${attribute} comes from ${name}`
      : `To keep it: set ${attribute} to the cloud's value`;
    return [{ kind: 'accept', title, code: null, location }];
  });
}

/** The attribute only reads an argument back in another form. */
function editOf(argument: string, subject: Subject, context: Context): Fix[] {
  if (isReadOnly(subject, [argument]) ?? isConfigured(context, subject, argument) === false) return [];
  const { location } = originOf(argument, subject, context);
  return [{ kind: 'accept', title: `To keep it: make the same change in ${argument}`, code: null, location }];
}

interface Origin {
  /** Null where the resource itself says it. */
  name: string | null;
  location: FileLocation | null;
}

/** The variables, locals and loop items that an expression of the plan's configuration refers to. */
function referencesOf(expression: Json): string[] {
  const references = scalarsOf(childOf(expression, 'references')).map(String);
  return [
    ...new Set(
      references.flatMap((one) => /^(?:var|local|each)\.[\w-]+|^data\.[\w-]+\.[\w-]+/.exec(one) ?? []),
    ),
  ];
}

/** Follows an argument up through module inputs, for as long as it has one source. */
function originOf(attribute: string, { address, block }: Subject, context: Context): Origin {
  const { plan, input } = context;
  const source = sourceOf(context, address);
  const calls = parseAddress(address).modules.map(({ name }) => name);
  let origin: Origin = {
    name: null,
    location: source?.attributes.get(attribute)?.location ?? source?.location ?? null,
  };
  let references = referencesOf(childOf(block?.expressions ?? null, attribute));
  while (references.length > 0) {
    const module = input.code?.modules.get(calls.join('.'));
    const [kind, name = ''] = references[0]?.split('.') ?? [];
    if (references.length > 1 || kind !== 'var') {
      const location =
        references.length === 1 && kind === 'local' ? module?.locals.get(name)?.location : null;
      return { name: references.join(' and '), location: location ?? origin.location };
    }
    const fallback = module?.variables.find((one) => one.name === name)?.default?.location;
    if (calls.length === 0) return { name: `the root module's variable ${name}`, location: origin.location };
    const called = calls.map((call) => `module.${call}`).join('.');
    const passed = childOf(plan.modules.get(called)?.inputs ?? null, name);
    const own = calls.pop();
    const call = input.code?.modules.get(calls.join('.'))?.calls.find((one) => one.name === own);
    if (passed === null)
      return {
        name: `the default of the input ${name} of ${called}`,
        location: call?.location ?? fallback ?? null,
      };
    origin = {
      name: `the input ${name} of ${called}`,
      location: call?.attributes.get(name)?.location ?? null,
    };
    references = referencesOf(passed);
  }
  return origin;
}
