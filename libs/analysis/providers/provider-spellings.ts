import type { Json, JsonObject } from '#formats/json';

/** Null where the values do not say, and for the region of a global object. */
export interface Place {
  account: string | null;
  region: string | null;
}

/** How one cloud writes an access policy as JSON. */
export interface PolicyFormat {
  /** The field that holds the statements. */
  key: string;
  /** A field that every statement has, where `key` alone is too common a word. */
  required?: string;
  /** A field that only labels a statement. */
  label?: string;
  /** A field's value in the form that the cloud reads it back in. */
  respell?(field: string, value: Json): Json;
  denies?(statement: JsonObject): boolean;
  /** A field that narrows a statement, which is widest without it. */
  condition?: string;
  /** Fields that list what is left out, so that more entries mean less. */
  negated?: RegExp;
}

/** How one provider writes things. Its values also turn up in other providers' objects, so these hold for any type. */
export interface Spellings {
  /** An attribute that repeats another, merged with the provider's defaults, to that other. */
  copies?: Record<string, string>;
  /** The attribute that holds an object's full path, which is a name for it in the whole cloud. */
  pathAttribute?: string;
  /** How such a path starts. */
  path?: RegExp;
  /** A text that can only be the name of an object, wherever it stands. */
  pointer?: RegExp;
  /** Ids that mean the same object in every account and region. */
  globalId?: RegExp;
  /** Ids in which letter case means nothing. */
  caseless?: RegExp;
  /** Attributes that an object keeps for life, even where its `id` is a name that can be used again. */
  lifelong?: string[];
  /** By type, further attributes by which others refer to an object. */
  aliases?: Record<string, string[]>;
  /** Attributes that hold an object's chosen name, and those within which that name is unique. */
  names?: string[];
  scopes?: string[];
  /** Attributes that name the object that this one belongs to. */
  owners?: string[];
  /** Arguments whose value the provider cannot read back. */
  unreadable?: string[];
  /** Values that stand for anyone at all. */
  everyone?: string[];
  /** Fields that mean something even when they are empty. */
  meantWhenEmpty?: string[];
  policy?: PolicyFormat;
  /** The number that a text with a unit stands for. */
  amountOf?(text: string): number | null;
  /** What an object's own values, or a path, tell of where it is. */
  placeOf?(values: Json): Partial<Place>;
  accountIn?(path: string): string | null;
}
