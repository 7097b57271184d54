import type { Severity } from '#contracts/finding';
import type { ObjectOwner } from '#contracts/inventory';
import type { CloudObject, Values } from '../objects.ts';

/** An object in a state. */
export interface StateObject {
  type: string;
  attributes: Values;
}

export interface Ownership {
  owner: ObjectOwner;
  note: string;
}

export interface Risk {
  severity: Severity;
  /** What it lets someone do, without any attribute's value. */
  note: string;
}

/** Names an object by any attribute that identifies it. */
export interface Reference {
  type: string;
  attribute: string;
  value: string;
  /** Tells apart the objects in states that share the value. */
  fits?: (attributes: Values) => boolean;
}

/** What else is known of a scope when one object's owner is decided. */
export interface Surroundings {
  /** The objects of a type that were listed; null where its list failed or was not asked for. */
  listed(type: string): CloudObject[] | null;
  /** The listed object that a reference names. */
  find(reference: Reference): CloudObject | undefined;
  /** The attributes of the object in a state that a reference names. */
  held(reference: Reference): Values | undefined;
  /** Works something out once for the scope. */
  once<Value>(work: (surroundings: Surroundings) => Value): Value;
}

/** What differs for one type from the usual: listed without settings, matched by its identity, standing alone. */
export interface TypeRules {
  /** Listed once for each managed object of these types, with the settings that the function gives. */
  under?: Record<string, (parent: Values) => Values>;
  /** Its attributes are needed to match it, or cost no further call. */
  withAttributes?: true;
  settings?: Values;
  /** The settings of a list that gives only those that the cloud made. */
  defaults?: Values;
  /** Types whose lists say who owns it. */
  needs?: string[];
  importId?: (object: CloudObject) => string;
  name?: (object: CloudObject) => string;
  /** False for what a list gives by mistake. */
  belongs?: (object: CloudObject) => boolean;
  /** Matches one of a state object's `claims`. */
  claim?: (object: CloudObject) => string;
  parent?: (object: CloudObject) => Reference;
  /** For what joins two objects. It is attached to this one where the first is not managed. */
  otherParent?: (object: CloudObject) => Reference;
  /** A plan of its parent shows it, so a scan reports it. */
  inPlans?: true;
  /** The access that it grants. */
  grants?: (object: CloudObject) => Risk | null;
}

/** What the inventory knows of one provider. */
export interface Cloud {
  /** Its names and ids mean the same in any case. */
  ignoresCase?: true;
  /** Where an object in a state says that it is. */
  placeOf(object: StateObject): { account?: string; region?: string };
  /** False for a type that is only a setting of another, or a record of past work. */
  isWorthListing(type: string): boolean;
  rules(type: string): TypeRules;
  /** The listed type that a state's type manages too. */
  listedType(type: string): string;
  /** What a state object holds beside itself: inline entries, and children of other types. */
  claims(object: StateObject): string[];
  ownerOf(object: CloudObject, surroundings: Surroundings): Ownership | null;
}
