// When a plan refutes one edit of a patch, the two plans that were made still say what the rest of it does. A resource
// is planned from its state and its arguments alone. So where the rest gives it the arguments that it had in one of
// those plans, that plan holds for it. Any other resource is unproven.
import { isUnknown, withUnknowns } from '#analysis/diff/diff';
import { blockAddress } from '#formats/address';
import type { Json, JsonObject } from '#formats/json';
import type { Plan } from '#formats/plan/plan';
import type { Proposal } from './remedies/baseline.ts';
import { differing, Evaluated, type Arguments } from './trace/evaluated.ts';
import type { Program } from './trace/program.ts';
import type { Sources } from './trace/sources.ts';
import { OPAQUE } from './trace/value.ts';

/** Code, and the engine's plan of it. */
export interface Run {
  sources: Sources;
  plan: Plan;
}

/** The plan of `rest`, which is the patched code less the edits for `takenOut`. */
export function planOfRemainder(
  program: Program,
  { unpatched, patched }: Record<'unpatched' | 'patched', Run>,
  rest: Sources,
  takenOut: Proposal[],
): { plan: Plan; unproven: string[] } {
  const argumentsOf = ({ sources, plan }: Run): Arguments =>
    new Evaluated({ ...program, objects: plannedValues(plan) }, sources).arguments();
  const [before, after] = [argumentsOf(unpatched), argumentsOf(patched)];
  const all = new Set(
    [unpatched, patched].flatMap(({ plan }) =>
      [...plan.changes, ...plan.state].map(({ address }) => address),
    ),
  );
  // Where the keys of a block or the code of a module are not known, one address stands for all.
  const named = (name: string): string[] => (all.has(name) ? [name] : instancesUnder(name, all));
  const reverted = new Set(
    takenOut.flatMap(({ remedy, settles, imports = [], forgets = [] }) =>
      [...settles.map(({ address }) => address), ...imports, ...forgets].flatMap((address) =>
        remedy === 'ignore' ? instancesUnder(address, all) : named(address),
      ),
    ),
  );
  for (;;) {
    const plan = spliced(unpatched.plan, patched.plan, reverted);
    const now = argumentsOf({ sources: rest, plan });
    const moved = differing(after, now);
    const more = [...moved.flatMap(named), ...waitingOn(reverted, unpatched.plan)].filter(
      (address) => !reverted.has(address),
    );
    for (const address of more) reverted.add(address);
    if (more.length > 0) continue;
    const unproven = differing(before, now).filter((name) => named(name).some((one) => reverted.has(one)));
    return { plan, unproven: [...unproven, ...moved.filter((name) => /(^|\.)provider\./.test(name))] };
  }
}

function instancesUnder(name: string, all: Set<string>): string[] {
  return [...all].filter((address) => `${blockAddress(address)}.`.startsWith(`${blockAddress(name)}.`));
}

/** What a reference to each object gives during that plan. */
function plannedValues({ state, changes }: Plan): Map<string, JsonObject> {
  const hidden = (_: string, value: Json): Json =>
    typeof value === 'string' && isUnknown(value) ? OPAQUE : value;
  const objects = new Map(
    state.flatMap(({ address, deposed, values }) => (deposed ? [] : [[address, values]])),
  );
  for (const { address, deposed, action, after, afterUnknown } of changes) {
    if (deposed || action === 'no-op' || !after) continue;
    objects.set(address, JSON.parse(JSON.stringify(withUnknowns(after, afterUnknown), hidden)) as JsonObject);
  }
  return objects;
}

function spliced(unpatched: Plan, patched: Plan, reverted: Set<string>): Plan {
  const both = <Item extends { address: string }>(before: Item[], after: Item[]): Item[] => [
    ...before.filter(({ address }) => reverted.has(address)),
    ...after.filter(({ address }) => !reverted.has(address)),
  ];
  return {
    ...patched,
    changes: both(unpatched.changes, patched.changes),
    drift: both(unpatched.drift, patched.drift),
    state: both(unpatched.state, patched.state),
    failedChecks: both(unpatched.failedChecks, patched.failedChecks),
  };
}

/** A pending change also reaches others through no argument: it puts off a data source, or triggers a replacement. */
function waitingOn(reverted: Set<string>, { changes, state }: Plan): string[] {
  const pending = changes.filter(({ action }) => action !== 'no-op');
  const blocksOf = (some: typeof pending): Set<string> =>
    new Set(some.map(({ address }) => blockAddress(address)));
  const causes = blocksOf(pending.filter(({ address }) => reverted.has(address)));
  const putOff = blocksOf(pending.filter(({ action }) => action === 'read'));
  const triggered = blocksOf(pending.filter(({ reason }) => reason === 'replace_by_triggers'));
  return state
    .filter(({ dependsOn }) => dependsOn.some((block) => causes.has(block)))
    .filter(
      ({ address, dependsOn }) =>
        triggered.has(blockAddress(address)) || dependsOn.some((block) => putOff.has(block)),
    )
    .map(({ address }) => address);
}
