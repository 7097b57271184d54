import type { Json, Path } from '#formats/json';
import { BUILT_IN_FACTS } from './built-in.ts';
import type { TypeFacts } from './type-facts.ts';

type ChildList = 'mirrors' | 'delegated';
type TypeList = 'stateful' | 'statefulTags' | 'traffic' | 'replaceable' | 'guards' | 'local' | 'goneIfDenied';
type AttributeList =
  | 'openings'
  | 'safeguards'
  | 'publicSwitches'
  | 'volatile'
  | 'elastic'
  | 'neverEmpty'
  | 'documents'
  | 'ordered'
  | 'unordered'
  | 'readOnly';

const KNOWN_PREFIXES = new Set(
  BUILT_IN_FACTS.flatMap(({ stateful = [], traffic = [], replaceable = [] }) =>
    [...stateful, ...traffic, ...replaceable].map((type) => type.split('_', 1)[0]),
  ),
);

/** What is known of resource types: the built-in facts and the user's. */
export class Knowledge {
  readonly #facts: TypeFacts[];
  readonly #patterns = new Map<string, RegExp>();
  readonly #children = new Map<string, string[]>();
  readonly #defaults = new Map<string, Map<string, Json>>();
  readonly #answers = new Map<string, boolean>();

  constructor(extra: TypeFacts = {}) {
    this.#facts = [...BUILT_IN_FACTS, extra];
  }

  is(list: TypeList, type: string): boolean {
    return this.#matches(list, type);
  }

  has(list: AttributeList, type: string, path: Path): boolean {
    return this.#matches(list, [type, ...path.filter((step) => typeof step === 'string')].join('.'));
  }

  /** Whether any built-in fact names a type of the same provider. */
  knowsProviderOf(type: string): boolean {
    return KNOWN_PREFIXES.has(type.split('_', 1)[0]);
  }

  /** The argument that an attribute reads back; for most, the attribute itself. */
  argumentOf(type: string, attribute: string): string {
    return this.#facts.map(({ writtenAs }) => writtenAs?.[`${type}.${attribute}`]).find(Boolean) ?? attribute;
  }

  /** What a new object of a type has where its code says nothing, by the names that lead to each value. */
  defaultsOf(type: string): ReadonlyMap<string, Json> {
    const defaults =
      this.#defaults.get(type) ??
      new Map(
        this.#facts
          .flatMap((facts) => Object.entries(facts.defaults ?? {}))
          .filter(([name]) => name.startsWith(`${type}.`))
          .map(([name, value]) => [name.slice(type.length + 1), value]),
      );
    this.#defaults.set(type, defaults);
    return defaults;
  }

  childTypes(list: ChildList, type: string, attribute: string): string[] {
    return this.#facts.flatMap((facts) => facts[list]?.[`${type}.${attribute}`] ?? []);
  }

  /** The types that show in any attribute of a parent. */
  allChildTypes(type: string): string[] {
    const types =
      this.#children.get(type) ??
      this.#facts
        .flatMap(({ mirrors = {}, delegated = {} }) => [mirrors, delegated].flatMap(Object.entries<string[]>))
        .flatMap(([attribute, children]) => (attribute.startsWith(`${type}.`) ? children : []));
    this.#children.set(type, types);
    return types;
  }

  /** Whether objects of a type show in some parent's attribute. */
  isChildType(list: ChildList, type: string): boolean {
    const key = `${list} ${type}`;
    const answer =
      this.#answers.get(key) ??
      this.#facts.some((facts) => Object.values(facts[list] ?? {}).some((types) => types.includes(type)));
    this.#answers.set(key, answer);
    return answer;
  }

  /** The attributes of a parent that children can fill. */
  childAttributes(list: ChildList, type: string): string[] {
    const key = `${list} ${type}`;
    const attributes = this.#children.get(key) ?? [
      ...new Set(
        this.#facts
          .flatMap((facts) => Object.keys(facts[list] ?? {}))
          .flatMap((name) => (name.startsWith(`${type}.`) ? name.split('.').slice(1, 2) : [])),
      ),
    ];
    this.#children.set(key, attributes);
    return attributes;
  }

  #matches(list: TypeList | AttributeList, name: string): boolean {
    const key = `${list} ${name}`;
    const answer = this.#answers.get(key) ?? this.#pattern(list).test(name);
    this.#answers.set(key, answer);
    return answer;
  }

  #pattern(list: TypeList | AttributeList): RegExp {
    let pattern = this.#patterns.get(list);
    if (!pattern) {
      const globs = this.#facts.flatMap((facts) => facts[list] ?? []);
      const sources = globs.map((glob) => glob.replaceAll(/[^\w*]/g, '\\$&').replaceAll(/\*+/g, '.*'));
      pattern = new RegExp(`^(?:${sources.join('|')})$`, 'i');
      this.#patterns.set(list, pattern);
    }
    return pattern;
  }
}
