import { readFileSync } from 'node:fs';
import path from 'node:path';
import { corpusCase } from '#test/corpus';
import { tempFolder } from '#test/folders';

/** Copies of a real plan, each in a module instance of its own and with ids and secrets of its own. */
export function enlargedPlan(number: string, resources: number): string {
  const plan = JSON.parse(readFileSync(corpusCase(number).file(), 'utf8'));
  const state = plan.prior_state.values.root_module;
  const copies = (list: unknown[] = []) => {
    const text = JSON.stringify(list);
    return Array.from({ length: Math.ceil(resources / plan.resource_changes.length) }, (_, copy) =>
      JSON.parse(
        text
          .replaceAll(/"address":"/g, `$&module.m[${copy}].`)
          .replaceAll(/(?<=-[\da-f]{12})[\da-f]{5}\b/g, copy.toString(16).padStart(5, '0'))
          .replaceAll(/shop-|FAKE-SECRET-|sec-tf-/g, `$&${copy}-`),
      ),
    ).flat();
  };
  const root_module = { resources: copies(state.resources) };
  const big = {
    ...plan,
    planned_values: { root_module },
    resource_drift: copies(plan.resource_drift),
    resource_changes: copies(plan.resource_changes),
    prior_state: { values: { root_module } },
    configuration: { root_module: { module_calls: { m: { module: plan.configuration.root_module } } } },
  };
  return path.join(tempFolder({ 'plan.json': JSON.stringify(big) }), 'plan.json');
}
