import type { CloudObject, Values } from '#features/inventory/objects';

type ListsByType = Record<string, (region: string) => Promise<CloudObject[]>>;

/** Lists made with a cloud's SDK. Each replaces the provider's list of that type, if it has one. */
export interface ExtraLists {
  global: ListsByType;
  regional: ListsByType;
  /** Lists that only say who owns other objects. */
  owners: ListsByType;
  /** Cheaper ways than the provider's to the tags of one object. */
  tags: Record<string, (object: CloudObject, region: string) => Promise<Values>>;
  /** The same for types whose tags can be read for a whole region at once. Rejects where that fails. */
  tagsInBulk: Record<string, (object: CloudObject, region: string) => Promise<Values>>;
}

export const NO_EXTRA_LISTS: ExtraLists = { global: {}, regional: {}, owners: {}, tags: {}, tagsInBulk: {} };
