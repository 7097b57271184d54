import { analyse, type AnalysisInput } from '#analysis/analyse';
import { readCode } from '#sources/code';
import type { Result } from '#contracts/result';
import { blockAddress, parseAddress } from '#formats/address';
import { parsePlan } from '#formats/plan/plan';
import { tempFolder } from './folders.ts';

type Values = Record<string, unknown>;

/** One resource of a made-up plan. `cloud` and `plan` are laid over `state` and over each other. */
export interface Sketch {
  address: string;
  state?: Values;
  /** Null for an object that was deleted. */
  cloud?: Values | null;
  plan?: Values;
  /** By default `update` with a `plan`, `create` with no object, and otherwise `no-op`. */
  actions?: string[];
  /** Arguments that the code sets, each to the references it makes. */
  sets?: Record<string, string[]>;
  /** More of the block's expressions, as a plan writes them. */
  expressions?: Values;
  /** The blocks that the state says it depends on. */
  dependsOn?: string[];
  /** More fields of the change, such as `after_unknown`, and of the entry that holds it. */
  change?: Values;
  entry?: Values;
  driftChange?: Values;
}

export function planJson(sketches: Sketch[], more: Values = {}): string {
  const parts = sketches.map((sketch) => {
    const { address, state = null, cloud, plan } = sketch;
    const { type, mode } = parseAddress(address);
    const head = {
      address,
      mode,
      type,
      provider_name: `registry.terraform.io/hashicorp/${type.split('_')[0]}`,
    };
    const actual = state && cloud !== null ? { ...state, ...cloud } : null;
    const updated = plan ? 'update' : 'no-op';
    const actions = sketch.actions ?? [actual ? updated : 'create'];
    const after = ['delete', 'forget'].includes(actions.join()) ? null : { ...actual, ...plan };
    const drift = {
      actions: [actual ? 'update' : 'delete'],
      before: state,
      after: actual,
      ...sketch.driftChange,
    };
    const expressions = Object.entries(sketch.sets ?? {}).map(([name, references]) => [
      name,
      references.length > 0 ? { references } : {},
    ]);
    return {
      drift: cloud === undefined ? [] : [{ ...head, change: drift }],
      change: [{ ...head, ...sketch.entry, change: { actions, before: actual, after, ...sketch.change } }],
      state:
        actual && !sketch.entry?.deposed ? [{ ...head, values: actual, depends_on: sketch.dependsOn }] : [],
      block: after
        ? [
            {
              address: blockAddress(address),
              expressions: { ...Object.fromEntries(expressions), ...sketch.expressions },
            },
          ]
        : [],
    };
  });
  const blocks = new Map(parts.flatMap(({ block }) => block).map((block) => [block.address, block]));
  return JSON.stringify({
    format_version: '1.2',
    errored: false,
    planned_values: {},
    resource_drift: parts.flatMap(({ drift }) => drift),
    resource_changes: parts.flatMap(({ change }) => change),
    prior_state: { values: { root_module: { resources: parts.flatMap(({ state }) => state) } } },
    configuration: { root_module: { resources: [...blocks.values()] } },
    ...more,
  });
}

export function analyseSketch(
  sketches: Sketch[],
  input: Partial<AnalysisInput> = {},
  more: Values = {},
): Result {
  return analyse({
    name: 'sketch',
    plan: parsePlan(planJson(sketches, more)),
    stateConfirmed: true,
    ...input,
  });
}

export function codeOf(text: string) {
  return readCode(tempFolder({ 'main.tf': text }));
}

/** The fields of a replacement forced by `attribute`. */
export function replacedFor(
  attribute: string,
  unknown = false,
): Pick<Sketch, 'actions' | 'change' | 'entry'> {
  return {
    actions: ['delete', 'create'],
    entry: { action_reason: 'replace_because_cannot_update' },
    change: {
      replace_paths: [[attribute]],
      after_unknown: { id: true, ...(unknown && { [attribute]: true }) },
    },
  };
}

/** `cause attributes`, with `!` where it is actionable. */
export function verdicts({ findings }: Result, address?: string): string[] {
  return findings
    .filter((finding) => address === undefined || finding.address === address)
    .map(({ cause, attributes, actionable }) =>
      `${cause}${actionable ? '!' : ''} ${attributes.join()}`.trim(),
    );
}
