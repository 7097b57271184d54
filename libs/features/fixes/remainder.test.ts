import { expect, test } from 'vitest';
import { parsePlan } from '#formats/plan/plan';
import { planOfRemainder } from './remainder.ts';
import { Sources } from './trace/sources.ts';

const program = {
  ...{ folder: '/app', cliWorkspace: 'default', varFiles: [], fromEnvironment: {}, terragrunt: null },
  ...{ installed: new Map(), objects: new Map() },
};
const CLOUD = { a: { id: 'a', size: 2 }, b: { id: 'b', size: 2, peer: null } };

/** The cloud has size 2 for both. `peer` is an argument of b. */
function sourcesOf(a: number, b: number, peer: string) {
  const text = `resource "vm" "a" {\n  size = ${a}\n}\nresource "vm" "b" {\n  size = ${b}\n  peer = ${peer}\n}\n`;
  return new Sources({ read: () => text, list: () => ['main.tf'], realPath: String, whyFixed: () => null });
}

function planOf(planned: Record<string, object>, more: object[] = [], dependsOn: string[] = []) {
  const resource_changes = Object.entries(CLOUD).map(([name, before]) => ({
    ...{ address: `vm.${name}`, type: 'vm' },
    change: { actions: [planned[name] ? 'update' : 'no-op'], before, after: { ...before, ...planned[name] } },
  }));
  const resources = Object.entries(CLOUD).map(([name, values]) => ({
    ...{ address: `vm.${name}`, type: 'vm', values, depends_on: name === 'b' ? dependsOn : [] },
  }));
  const prior_state = { values: { root_module: { resources } } };
  return parsePlan(
    JSON.stringify({
      format_version: '1.2',
      planned_values: {},
      prior_state,
      resource_changes: [...resource_changes, ...more],
    }),
  );
}

const putOff = { address: 'data.doc.x', mode: 'data', type: 'doc', change: { actions: ['read'], after: {} } };

test.each<[string, string, object[], string[]]>([
  ['is apart from it', 'null', [], []],
  ['refers to a value of it that stays', 'vm.a.id', [], []],
  ['refers to the value that goes back', 'vm.a.size', [], ['vm.b']],
  ['refers to it through a function that is not known', 'pow(vm.a.size, 2)', [], ['vm.b']],
  ['reads a data source that waits for it', 'null', [putOff], ['vm.b']],
])('an edit is taken out, and the resource of another %s', (_, peer, more, expected) => {
  const unpatched = {
    sources: sourcesOf(1, 1, peer),
    plan: planOf({ a: { size: 1 }, b: { size: 1 } }, more, ['vm.a', 'data.doc.x']),
  };
  const patched = { sources: sourcesOf(2, 2, peer), plan: planOf({}) };
  const takenOut = {
    remedy: 'accept' as const,
    description: '',
    settles: [{ address: 'vm.a', path: ['size'] }],
  };

  const { plan, unproven } = planOfRemainder(program, { unpatched, patched }, sourcesOf(1, 2, peer), [
    takenOut,
  ]);
  expect(unproven).toEqual(expected);
  expect(plan.changes.map(({ action }) => action)).toEqual([
    'update',
    expected.length > 0 ? 'update' : 'no-op',
  ]);
});
