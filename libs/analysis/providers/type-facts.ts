/** Lists of patterns, where `*` stands for anything. `#config/sections/resource-types` describes each. */
export interface TypeFacts {
  stateful?: string[];
  statefulTags?: string[];
  traffic?: string[];
  replaceable?: string[];
  guards?: string[];
  local?: string[];
  goneIfDenied?: string[];
  openings?: string[];
  safeguards?: string[];
  publicSwitches?: string[];
  /** `TYPE.ATTRIBUTE`, with no `*`, to what a new object has there if its code says nothing. */
  defaults?: Record<string, boolean | string | number>;
  volatile?: string[];
  elastic?: string[];
  neverEmpty?: string[];
  /** Without a schema: values of any shape, in which null differs from `0` and `false`. */
  documents?: string[];
  /** Lists that mean the same in any order, at any depth, though the schema calls them lists. */
  unordered?: string[];
  /** Without a schema: fields that only the provider sets. */
  readOnly?: string[];
  /** Without a schema: lists whose entries keep their positions. */
  ordered?: string[];
  /** `TYPE.ATTRIBUTE` in which the provider reads back what the code sets in another, to that other. */
  writtenAs?: Record<string, string>;
  /** `TYPE.ATTRIBUTE` of a parent, to the types of the children that it lists. `TYPE.ATTRIBUTE.FIELD` matches by that field alone. */
  mirrors?: Record<string, string[]>;
  /** The same, where one child sets the whole attribute. */
  delegated?: Record<string, string[]>;
}
