import type { AttributeDiff, Finding, Locator } from '#contracts/finding';
import type { Json, JsonObject, Path } from '#formats/json';
import type { Context } from '../context.ts';
import type { ChildLink, EntryKind, ParentList } from '../fleet/links.ts';
import type { Subject } from '../subject.ts';

/** What only one provider's folder can tell about its own objects. */
export interface ProviderHooks {
  /** What an audit trail would call an object. */
  locatorOf?(subject: Subject, context: Context): Locator | null;
  /** The words of commands that undo the drift in `left`, which is masked. */
  revertCommands?(finding: Finding, subject: Subject, left: AttributeDiff[]): string[][];
  /** Whether a route now leads to the internet. */
  opensRoute?(type: string, before: Json, after: Json): boolean;
  /** By type, what a child adds to its parents, and the same entries as a parent lists them. */
  links?: Record<string, ChildLink[]>;
  lists?: Record<string, Record<string, ParentList>>;
  /** What an entry or setting is when no code declares it. Null where the provider has nothing special to say. */
  entryKind?(
    parent: { type: string; values: JsonObject; account: string | null },
    attribute: string,
    value: Json,
  ): EntryKind | null;
  /** The account of one provider configuration. `usual` is where its objects say that they are. */
  accountOf?(
    configuration: { subjects: Subject[]; usual: string | null; written: (...path: Path) => string },
    context: Context,
  ): string | null;
  /** How to let a scan tell the wrong account from a deletion. */
  accountAdvice?: string;
  /** Whether objects of a type are in no region. */
  isGlobal?(type: string): boolean;
  /** Whether a type's ids are unique in the whole cloud. */
  hasUniqueIds?(type: string): boolean;
  serviceOf?(type: string, values: Json): string | null;
}
