import { partition } from 'es-toolkit';
import pLimit from 'p-limit';
import { cloudOf } from '#features/inventory/clouds/registry';
import type { Holdings } from '#features/inventory/holdings';
import {
  GLOBAL,
  identityNames,
  text,
  texts,
  type CloudObject,
  type Scope,
  type TypeList,
  type Values,
} from '#features/inventory/objects';
import { unique } from '#util/collections';
import type { Connection } from './connection.ts';
import { errorText, reasonOf, saysNotFound } from './failures.ts';
import type { ListResult } from './list-client.ts';

/** As many calls at once as a plan makes. */
const CALLS_AT_ONCE = 10;
/** Up to this share of a list, reading objects one by one costs less than listing again with attributes. */
const FEW = 0.2;
/** A region's tags can lag behind an object that was just made, so up to this many new ones are read by themselves. */
const FEW_NEW = 20;

/** An object that an earlier list or a state says should exist. */
export type Expected = Pick<CloudObject, 'id' | 'identity'>;

export interface ListRequest {
  scope: Scope;
  holdings: Holdings;
  /** The unmanaged objects that were stored, by type. */
  open: ReadonlyMap<string, Expected[]>;
}

interface Found {
  objects: CloudObject[];
  error: string | null;
}

function toObject(type: string, { identity, displayName, resource }: ListResult): CloudObject {
  const { importId, name } = cloudOf(type).rules(type);
  const parts = texts(identityNames(identity).map((key) => identity[key]));
  const id = parts.length === 1 ? parts.join() : text(resource?.id) || parts.join(',');
  const object = { type, id, name: displayName || id, identity, attributes: resource };
  object.id = importId?.(object) ?? id;
  // A provider shows an object with a Name tag as "NAME (ID)".
  object.name = name?.(object) ?? object.name.replace(` (${id})`, '');
  return object;
}

const belongs = (object: CloudObject): boolean =>
  cloudOf(object.type).rules(object.type).belongs?.(object) ?? true;

/** Lists the types of one region of an account, or its global types. */
export class ScopeLister {
  private readonly limit = pLimit(CALLS_AT_ONCE);
  private readonly region: Values;

  constructor(
    private readonly connection: Connection,
    private readonly request: ListRequest,
  ) {
    this.region = request.scope.region === GLOBAL ? {} : { region: request.scope.region };
  }

  /** A list that needs a parent's id is made only where it is known how to give one. */
  static typesIn({ client, extra }: Connection, { region }: Scope): string[] {
    const isGlobal = region === GLOBAL;
    const own = [...client.schema.lists].filter(([type, { config }]) => {
      const cloud = cloudOf(type);
      const canList =
        cloud.rules(type).under ?? !Object.values(config.attributes ?? {}).some(({ required }) => required);
      return canList && cloud.isWorthListing(type) && Boolean(config.attributes?.region) !== isGlobal;
    });
    return unique([
      ...own.map(([type]) => type),
      ...Object.keys(isGlobal ? extra.global : extra.regional),
    ]).toSorted();
  }

  /** Never throws for a fault of the cloud's: the list then says that it failed. */
  async list(type: string): Promise<TypeList> {
    const { signal, redact, extra } = this.connection;
    const { objects, error } = await this.find(type).catch((thrown: unknown) => ({
      objects: [],
      error: errorText(thrown),
    }));
    signal.throwIfAborted();
    if (error === null) return { type, objects, failure: null };
    // The services whose objects the SDK lists are in every region.
    const isOffered =
      Boolean(extra.global[type] ?? extra.regional[type]) ||
      this.request.holdings.ofType(type, this.request.scope).length > 0;
    return { type, objects, failure: { type, reason: reasonOf(error, isOffered), message: redact(error) } };
  }

  private async find(type: string): Promise<Found> {
    const { extra } = this.connection;
    const { scope, holdings } = this.request;
    const { withAttributes, defaults } = cloudOf(type).rules(type);
    const bySdk = extra.global[type] ?? extra.regional[type] ?? extra.owners[type];
    if (bySdk) return this.describe(type, await this.limit(() => bySdk(scope.region)));

    // Where no state has the type, every object will need its tags.
    const hasTags = withAttributes ?? extra.tags[type] ?? extra.tagsInBulk[type];
    const hopesForTags = !hasTags && holdings.ofType(type, scope).length === 0;
    let found = await this.fromProvider(type, withAttributes ?? hopesForTags);
    if (hopesForTags && found.error !== null && !['unsupported', 'throttled'].includes(reasonOf(found.error)))
      found = await this.fromProvider(type, false);
    if (found.error !== null) return found;
    if (defaults) {
      const made = await this.ask(type, defaults, false);
      if (made.error !== null) return { objects: [], error: made.error };
      const ids = new Set(made.objects.map(({ id }) => id));
      for (const object of found.objects) object.isDefault = ids.has(object.id);
    }
    const error = await this.checkMissing(type, found.objects);
    return error === null ? this.describe(type, found.objects) : { ...found, error };
  }

  private async fromProvider(type: string, withAttributes: boolean): Promise<Found> {
    const { scope, holdings } = this.request;
    const { under, settings = {} } = cloudOf(type).rules(type);
    if (!under) return this.ask(type, settings, withAttributes);
    const parents = Object.entries(under).flatMap(([parent, settingsOf]) =>
      holdings.ofType(parent, scope).map(({ attributes }) => settingsOf(attributes)),
    );
    let error: string | null = null;
    const found = await pLimit(CALLS_AT_ONCE).map(parents, async (parent) => {
      if (error !== null) return [];
      const answer = await this.ask(type, parent, withAttributes);
      // A parent that was deleted, or that has no policy, has nothing attached.
      if (answer.error !== null && !saysNotFound(answer.error)) error = answer.error;
      return answer.objects;
    });
    return { objects: found.flat(), error };
  }

  private async ask(type: string, settings: Values, withAttributes: boolean): Promise<Found> {
    const { results, error } = await this.limit(() =>
      this.connection.client.list(type, { ...settings, ...this.region }, withAttributes),
    );
    return { objects: results.map((result) => toObject(type, result)).filter(belongs), error };
  }

  private read(type: string, { id, identity }: Expected): Promise<Values | null> {
    const { client } = this.connection;
    const byAttributes = (): Promise<Values | null> =>
      client.readByAttributes(type, { ...identity, id, ...this.region });
    if (!identity || !client.schema.lists.get(type)?.hasIdentity) return this.limit(byAttributes);
    return this.limit(() => client.readByIdentity(type, identity).catch(byAttributes));
  }

  /**
   * Some lists leave out, without a word, each object that they were not allowed to read. So an object that
   * is missing is read by itself. One that is still there is added; where a read is refused, the list has failed.
   */
  private async checkMissing(type: string, objects: CloudObject[]): Promise<string | null> {
    const { scope, holdings, open } = this.request;
    const ids = new Set(objects.map(({ id }) => id));
    const vanished = (open.get(type) ?? []).filter(({ id }) => !ids.has(id));
    const held =
      objects.length > 0 ? undefined : holdings.ofType(type, scope).find((one) => one.type === type);
    const canary = held && { id: text(held.attributes.id), identity: null };
    const errors = await Promise.all(
      [...vanished, ...(canary ? [canary] : [])].map(async (one) => {
        try {
          const attributes = await this.read(type, one);
          const { identity } = one;
          const object =
            attributes &&
            identity &&
            toObject(type, { identity, displayName: text(attributes.name), resource: attributes });
          if (object && belongs(object)) objects.push(object);
          return null;
        } catch (thrown) {
          const error = errorText(thrown);
          return ['unsupported', 'list-failed'].includes(reasonOf(error)) ? null : error;
        }
      }),
    );
    return errors.find((error) => error !== null) ?? null;
  }

  /** Returns the objects that are still to be read. */
  private async describeInBulk(type: string, objects: CloudObject[]): Promise<CloudObject[]> {
    const tagsOf = this.connection.extra.tagsInBulk[type];
    if (!tagsOf) return objects;
    const known = new Set(this.request.open.get(type)?.map(({ id }) => id));
    const [old, fresh] = partition(objects, ({ id }) => known.has(id));
    const isFew = fresh.length <= FEW_NEW;
    try {
      for (const object of isFew ? old : objects)
        object.attributes = { ...object.attributes, ...(await tagsOf(object, this.request.scope.region)) };
      return isFew ? fresh : [];
    } catch {
      // The list of owners reports the fault.
      return objects;
    }
  }

  /** Adds tags and other attributes to the objects that no state holds, whose owner they may tell. */
  private async describe(type: string, objects: CloudObject[]): Promise<Found> {
    const { scope, holdings } = this.request;
    const tagsOf = this.connection.extra.tags[type];
    const wanted = await this.describeInBulk(
      type,
      objects.filter((one) => (tagsOf ?? !one.attributes) && !holdings.holderOf(one, scope)),
    );
    let attributesOf = (object: CloudObject): Promise<Values | null> => this.read(type, object);
    if (tagsOf) attributesOf = (object) => this.limit(() => tagsOf(object, scope.region));
    else if (wanted.length > Math.max(1, objects.length * FEW)) {
      const again = await this.fromProvider(type, true);
      const byId = new Map(again.objects.map(({ id, attributes }) => [id, attributes]));
      attributesOf = async ({ id }) =>
        byId.get(id) ?? (again.error === null ? null : Promise.reject(new Error(again.error)));
    }
    await Promise.all(
      wanted.map(async (object) => {
        try {
          object.attributes = { ...object.attributes, ...(await attributesOf(object)) };
        } catch (error) {
          object.unreadFor = reasonOf(errorText(error));
        }
      }),
    );
    return { objects, error: null };
  }
}
