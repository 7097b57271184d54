import type { FailedCheck } from '#contracts/result';
import { UserError } from '#util/errors';
import { formatKey, parseAddress } from '../address.ts';
import { childOf, scalarsOf, type Json, type JsonObject, type Path } from '../json.ts';
import { readPlanDocument } from './document.ts';
import type { WireChange, WireConfigModule, WirePlan, WireStateModule } from './wire.ts';

/** `forget-create` is a replacement that leaves the old object running. */
export type Action =
  'no-op' | 'create' | 'read' | 'update' | 'delete' | 'replace' | 'forget' | 'forget-create' | 'unfamiliar';

const ACTIONS = new Map<string, Action>([
  ...(['no-op', 'create', 'read', 'update', 'delete', 'forget'] as const).map((one) => [one, one] as const),
  ['delete,create', 'replace'],
  ['create,delete', 'replace'],
  ['forget,create', 'forget-create'],
  ['create,forget', 'forget-create'],
]);

export interface Resource {
  address: string;
  /** False for a data source. */
  managed: boolean;
  type: string;
  provider: string;
  /** The key of an old object that a create-before-destroy left behind. */
  deposed: string | null;
}

export interface ResourceChange extends Resource {
  previousAddress: string | null;
  action: Action;
  /** As the engine wrote them; a replacement that starts with `create` creates before it destroys. */
  actions: string[];
  reason: string | null;
  before: JsonObject | null;
  after: JsonObject | null;
  /** These three mirror the values' shape, with `true` at each marked place. */
  afterUnknown: Json;
  beforeSensitive: Json;
  afterSensitive: Json;
  replacePaths: Path[];
  importing: boolean;
  /** Why the engine put this change off to a later plan. */
  deferred: string | null;
}

export interface StateResource extends Resource {
  /** As refreshed, not as stored. */
  values: JsonObject;
  sensitive: Json;
  /** Block addresses, without instance keys. */
  dependsOn: string[];
}

export interface ConfigBlock {
  /** `module.a.module.b`, or empty for the root. */
  module: string;
  managed: boolean;
  /** By argument: `{constant_value}`, `{references}` or nested blocks. Dynamic blocks are absent. */
  expressions: JsonObject;
  /** Its key in `providerConfigs`. */
  providerKey?: string;
  repetition: 'count' | 'for_each' | null;
  /** What its `count` refers to, such as `var.services`. */
  countReferences: string[];
}

export interface ConfigModule {
  /** The expressions that its caller passes. */
  inputs: JsonObject;
  variables: JsonObject;
  outputs: JsonObject;
}

interface OutputChange {
  name: string;
  changed: boolean;
  values: Json[];
  sensitive: boolean;
}

/** Holds secrets in clear. Nothing of it may be stored or shown before `#formats/secrets` has seen it. */
export interface Plan {
  engineVersion: string | null;
  /** Null where the engine is too old to say. */
  errored: boolean | null;
  complete: boolean | null;
  drift: ResourceChange[];
  /** No-ops and deferred changes included. Empty in a refresh-only plan. */
  changes: ResourceChange[];
  state: StateResource[];
  outputs: OutputChange[];
  variables: JsonObject;
  /** By block address. */
  blocks: Map<string, ConfigBlock>;
  modules: Map<string, ConfigModule>;
  providerConfigs: JsonObject;
  failedChecks: FailedCheck[];
}

/** Reads `show -json` output. `source` names it in the `UserError` that anything else gets. */
export function parsePlan(text: string, source = 'The plan'): Plan {
  const wire = readPlanDocument(text, source);
  const root = wire.prior_state?.values?.root_module;
  const plan: Plan = {
    engineVersion: wire.terraform_version,
    errored: wire.errored,
    complete: wire.complete,
    drift: wire.resource_drift.map((change) => toChange(change, null)),
    changes: [
      ...wire.resource_changes.map((change) => toChange(change, null)),
      ...wire.deferred_changes.map(({ resource_change, reason }) => toChange(resource_change, reason)),
    ],
    state: root ? stateOf(root) : [],
    outputs: outputsOf(wire),
    variables: Object.fromEntries(
      Object.entries(wire.variables ?? {}).map(([name, variable]) => [name, childOf(variable, 'value')]),
    ),
    blocks: new Map(),
    modules: new Map(),
    providerConfigs: wire.configuration?.provider_config ?? {},
    failedChecks: failedChecksOf(wire),
  };
  if (wire.configuration?.root_module) addModule(plan, '', wire.configuration.root_module, {});
  checkAddresses(plan, source);
  return plan;
}

/** Managed resources of the prior state that the plan says nothing about: all of them, if refresh-only. */
export function leftOut(plan: Plan): string[] {
  const planned = new Set(plan.changes.flatMap((change) => [change.address, change.previousAddress]));
  return plan.state
    .filter(({ managed, address }) => managed && !planned.has(address))
    .map(({ address }) => address);
}

function checkAddresses({ drift, changes, state }: Plan, source: string): void {
  // A deferred change can stand for instances that are not known yet, as in `aws_subnet.a[*]`.
  const exact = [...drift, ...changes].filter((change) => change.deferred === null);
  const addresses = new Set([
    ...state.map(({ address }) => address),
    ...exact.flatMap(({ address, previousAddress }) => [address, previousAddress ?? address]),
  ]);
  try {
    for (const address of addresses) parseAddress(address);
  } catch {
    throw new UserError(`${source} is not a valid plan: it holds a malformed resource address.`);
  }
}

function toChange({ change, ...wire }: WireChange, deferred: string | null): ResourceChange {
  return {
    address: wire.address,
    managed: wire.mode !== 'data',
    type: wire.type,
    provider: wire.provider_name,
    deposed: wire.deposed,
    previousAddress: wire.previous_address === wire.address ? null : wire.previous_address,
    action: ACTIONS.get(change.actions.join()) ?? 'unfamiliar',
    actions: change.actions,
    reason: wire.action_reason,
    before: change.before,
    after: change.after,
    afterUnknown: change.after_unknown,
    beforeSensitive: change.before_sensitive,
    afterSensitive: change.after_sensitive,
    replacePaths: change.replace_paths.map((path) =>
      path.filter((step) => typeof step === 'string' || typeof step === 'number'),
    ),
    importing: change.importing !== null,
    deferred,
  };
}

function stateOf(module: WireStateModule): StateResource[] {
  const resources = module.resources.map((resource): StateResource => {
    // Format 0.1 leaves the module and the key out of a state's addresses.
    const prefix = module.address && !resource.address.startsWith('module.') ? `${module.address}.` : '';
    const key = resource.address.endsWith(']') ? '' : formatKey(resource.index);
    return {
      address: prefix + resource.address + key,
      managed: resource.mode !== 'data',
      type: resource.type,
      provider: resource.provider_name,
      deposed: resource.deposed_key,
      values: resource.values ?? {},
      sensitive: resource.sensitive_values,
      dependsOn: resource.depends_on,
    };
  });
  return [...resources, ...(module.child_modules ?? []).flatMap(stateOf)];
}

function outputsOf(wire: WirePlan): OutputChange[] {
  const stored = wire.prior_state?.values?.outputs ?? {};
  const changes = new Map(Object.entries(wire.output_changes ?? {}));
  return [...new Set([...changes.keys(), ...Object.keys(stored)])].map((name) => {
    const change = changes.get(name);
    const output = childOf(stored, name);
    return {
      name,
      changed: change !== undefined && change.actions.join() !== 'no-op',
      values: [childOf(output, 'value'), change?.before ?? null, change?.after ?? null],
      sensitive: [childOf(output, 'sensitive'), change?.before_sensitive, change?.after_sensitive].includes(
        true,
      ),
    };
  });
}

function addModule(plan: Plan, address: string, module: WireConfigModule, inputs: JsonObject): void {
  const prefix = address && `${address}.`;
  plan.modules.set(address, { inputs, variables: module.variables ?? {}, outputs: module.outputs ?? {} });
  for (const resource of module.resources) {
    const counted = resource.count_expression === null ? null : 'count';
    plan.blocks.set(prefix + resource.address, {
      module: address,
      managed: !/^(?:data|ephemeral)\./.test(resource.address),
      expressions: withoutFalseConstants(resource.expressions ?? {}),
      providerKey: resource.provider_config_key,
      repetition: resource.for_each_expression === null ? counted : 'for_each',
      countReferences: scalarsOf(childOf(resource.count_expression, 'references')).map(String),
    });
  }
  for (const [name, call] of Object.entries(module.module_calls ?? {})) {
    if (call.module)
      addModule(plan, `${prefix}module.${name}`, call.module, withoutFalseConstants(call.expressions ?? {}));
  }
}

/** For code in JSON, the engine also gives a template such as `${var.size}` as if it were the value. */
function withoutFalseConstants<Value extends Json>(expressions: Value): Value {
  if (typeof expressions !== 'object' || expressions === null) return expressions;
  if (!('constant_value' in expressions)) Object.values(expressions).forEach(withoutFalseConstants);
  else if ('references' in expressions) delete expressions.constant_value;
  return expressions;
}

function failedChecksOf(wire: WirePlan): FailedCheck[] {
  return wire.checks
    .flatMap((check) => (check.instances.length > 0 ? check.instances : [check]))
    .filter(({ status }) => status === 'fail' || status === 'error')
    .map(({ address, problems }) => ({
      address: address.to_display,
      messages: problems.map(({ message }) => message),
    }));
}
