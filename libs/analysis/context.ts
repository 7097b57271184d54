import type { Finding } from '#contracts/finding';
import type { Code } from '#formats/hcl/code';
import type { Json } from '#formats/json';
import type { Plan } from '#formats/plan/plan';
import type { Schemas } from '#formats/schema/schema';
import { groupBy } from '#util/collections';
import type { History } from './history.ts';
import { Knowledge } from './providers/knowledge.ts';
import { Masks } from './diff/masks.ts';
import { subjectsOf, type Subject } from './subject.ts';
import type { TypeFacts } from './providers/type-facts.ts';

export interface AnalysisInput {
  name: string;
  /** Where there are both, the normal plan: it has the same drift. */
  plan: Plan;
  /** How the plan was made, where the caller knows. Its JSON does not say. */
  mode?: 'normal' | 'refresh-only';
  code?: Code | null;
  /** The arguments that the engine worked out for the objects of a type and id. Only a scan's relay sees them. */
  givenArguments?: (type: string, id: Json, ignored?: string[]) => Json[];
  /** The same folder before the change. */
  baseCode?: Code | null;
  /** Source address to version. */
  providers?: Record<string, string>;
  /** By default, those of `history`. */
  previousProviders?: Record<string, string>;
  /** Goes with a normal plan: a refresh-only one would seem to resolve whatever is only planned. */
  history?: History | null;
  resourceTypes?: TypeFacts;
  /** The providers' schemas. For a type without one, names stand in for what it would say. */
  schemas?: Schemas;
  /** Secrets that the plan may not mark, such as those of the scan's environment. */
  secrets?: Iterable<string>;
  /** The state was found in its backend, so a plan of only creates is a first apply. */
  stateConfirmed?: boolean;
  /** The account's id was checked, so what is gone was really deleted. */
  accountConfirmed?: boolean;
  /** That id, for the objects whose own values do not tell it. */
  accountId?: string;
  /** For the fingerprints of a first scan. Only a scan has one, and leaves to the fleet what other states may declare. */
  salt?: string;
}

/** What every cause may look at. Values are in clear: `analyse` masks what it returns. */
export interface Context {
  input: AnalysisInput;
  plan: Plan;
  refreshOnly: boolean;
  subjects: Subject[];
  /** Without deposed objects. */
  byAddress: Map<string, Subject>;
  history: History | null;
  knowledge: Knowledge;
  masks: Masks;
  /** The findings that the last scan had for an address. */
  openFindings(address: string): Finding[];
  /** How a provider's version moved, in words; null if it did not, or nobody knows. */
  upgradeOf(provider: string): string | null;
}

export function createContext(input: AnalysisInput): Context {
  const { plan, history = null, providers = {} } = input;
  const previous = input.previousProviders ?? history?.providers ?? {};
  const knowledge = new Knowledge(input.resourceTypes);
  const subjects = subjectsOf(plan, input.schemas, knowledge);
  const masks = new Masks(plan, input.secrets ?? []);
  const open = groupBy(history?.openFindings ?? [], ({ address }) => address);
  return {
    input,
    plan,
    refreshOnly: input.mode ? input.mode === 'refresh-only' : looksRefreshOnly(plan),
    subjects,
    byAddress: new Map(
      subjects.filter(({ deposed }) => !deposed).map((subject) => [subject.address, subject]),
    ),
    history,
    knowledge,
    masks,
    openFindings: (address) => (open.size === 0 ? [] : (open.get(masks.prose(address)) ?? [])),
    upgradeOf(provider) {
      const [from, to] = [previous, providers].map(
        (versions) => Object.hasOwn(versions, provider) && versions[provider],
      );
      return from && to && from !== to ? `The provider went from ${from} to ${to}.` : null;
    },
  };
}

/**
 * Before 1.6 a normal plan that failed at once looks just like a refresh-only plan. Drift shows that
 * the reads worked; without any, the plan is taken as failed.
 */
function looksRefreshOnly({ changes, errored, drift }: Plan): boolean {
  return changes.length === 0 && (errored === false || drift.length > 0);
}

/** Builds an index once for each analysis, and only if a cause asks for it. */
export function indexed<Index>(build: (context: Context) => Index): (context: Context) => Index {
  const built = new WeakMap<Context, Index>();
  return (context) => {
    const index = built.get(context) ?? build(context);
    built.set(context, index);
    return index;
  };
}
