import { z } from 'zod';
import { formatKey } from '#formats/address';
import { addTo, groupBy, unique } from '#util/collections';
import { UserError } from '#util/errors';
import type { Reference, StateObject } from './clouds/cloud.ts';
import { cloudOf } from './clouds/registry.ts';
import { arnOf, GLOBAL, identityNames, text, type CloudObject, type Scope } from './objects.ts';

const State = z.object({
  resources: z
    .array(
      z.object({
        module: z.string().optional(),
        mode: z.string(),
        type: z.string(),
        name: z.string(),
        provider: z.string(),
        instances: z
          .array(
            z.object({
              index_key: z.union([z.string(), z.number()]).nullish(),
              attributes: z.record(z.string(), z.unknown()).nullish(),
            }),
          )
          .nullish(),
      }),
    )
    .nullish(),
});

/** One provider configuration of one workspace, and where its objects are. */
export interface ProviderUse {
  workspaceId: string;
  source: string;
  /** Such as `aws`. */
  name: string;
  alias: string | null;
  /** Null where no object says, as with a state of buckets only. */
  account: string | null;
  regions: string[];
}

/** An object that a state holds. Its attributes have secrets. */
export interface Held extends StateObject {
  address: string;
  use: ProviderUse;
  region: string | null;
}

export interface StateContents {
  held: Held[];
  uses: ProviderUse[];
}

/** Most often first. */
function byFrequency(values: (string | undefined)[]): string[] {
  const groups = groupBy(
    values.filter((value) => value !== undefined),
    (value) => value,
  );
  return [...groups].toSorted(([, a], [, b]) => b.length - a.length).map(([value]) => value);
}

/** Objects that say nothing of their place are where the others of their provider configuration are. */
export function readStateContents(workspaceId: string, state: string): StateContents {
  const parsed = State.safeParse(JSON.parse(state));
  if (!parsed.success)
    throw new UserError('The state is in a format older than Terraform 0.12, or is damaged.');
  const managed = (parsed.data.resources ?? []).filter(
    ({ mode, instances }) => mode === 'managed' && instances?.length,
  );
  const parts = [...groupBy(managed, ({ provider }) => provider)].map(([provider, resources]) => {
    const [, source = '', alias = null] = /provider\["(.+)"\](?:\.([\w-]+))?/.exec(provider) ?? [];
    const name = source.replace(/.*\//, '');
    const objects = resources.flatMap(({ module, type, name: label, instances }) =>
      (instances ?? []).map(({ index_key, attributes }) => {
        const object = { type, attributes: attributes ?? {} };
        const address = `${module ? `${module}.` : ''}${type}.${label}${formatKey(index_key ?? null)}`;
        return { object, address, place: cloudOf(name).placeOf(object) };
      }),
    );
    const [account = null] = byFrequency(objects.map(({ place }) => place.account));
    const regions = byFrequency(objects.map(({ place }) => place.region));
    const use = { workspaceId, source, name, alias, account, regions };
    const held = objects.map(({ object, address, place }) => ({
      ...object,
      address,
      use,
      region: place.region ?? regions[0] ?? null,
    }));
    return { use, held };
  });
  return {
    held: parts.flatMap(({ held }) => held),
    uses: parts.map(({ use }) => use).filter(({ name, account }) => name === 'aws' || account !== null),
  };
}

function isIn({ use, region }: Held, scope: Scope): boolean {
  const isHere = scope.region === GLOBAL || (region ?? use.regions[0] ?? scope.region) === scope.region;
  return isHere && (use.account ?? scope.account) === scope.account;
}

function keyOf(type: string, values: unknown[]): string {
  const key = JSON.stringify(values.map(text));
  return cloudOf(type).ignoresCase ? key.toLowerCase() : key;
}

/** Everything that the states which were read hold, to be looked up by what a list says of an object. */
export class Holdings {
  private readonly byType = new Map<string, Held[]>();
  private readonly byClaim = new Map<string, Held[]>();
  private readonly indexes = new Map<string, Map<string, Held[]>>();

  constructor(all: Held[]) {
    // Last, so that a resource of its own is named before the parent whose attribute repeats it.
    const inline: [string, Held][] = [];
    for (const held of all) {
      const cloud = cloudOf(held.type);
      addTo(this.byType, cloud.listedType(held.type), held);
      const claims = cloud.claims(held);
      // A type of the AWS provider can have the ARN of the object that it only configures.
      const arn = held.type.startsWith('aws_') ? '' : text(held.attributes.arn);
      if (arn) addTo(this.byClaim, arn, held);
      for (const claim of claims) {
        if ('tags' in held.attributes) inline.push([claim, held]);
        else addTo(this.byClaim, claim, held);
      }
    }
    for (const [claim, held] of inline) addTo(this.byClaim, claim, held);
  }

  ofType(type: string, scope: Scope): Held[] {
    return (this.byType.get(type) ?? []).filter((held) => isIn(held, scope));
  }

  find({ type, attribute, value, fits }: Reference, scope: Scope): Held | undefined {
    return this.index(type, [attribute])
      .get(keyOf(type, [value]))
      ?.find((held) => isIn(held, scope) && (fits?.(held.attributes) ?? true));
  }

  /** What holds the object, by any type or inline. Nothing rests on `id` alone, which releases have redefined. */
  holderOf(object: CloudObject, scope: Scope): Held | undefined {
    const { type, id, identity } = object;
    const names = identityNames(identity ?? {});
    const claim = cloudOf(type).rules(type).claim?.(object);
    const inScope = [
      names.length > 0 &&
        this.index(type, names).get(
          keyOf(
            type,
            names.map((name) => identity?.[name]),
          ),
        ),
      this.index(type, ['id']).get(keyOf(type, [id])),
      claim !== undefined && this.byClaim.get(claim),
    ].flatMap((found) => found || []);
    const arn = arnOf(object);
    // An ARN names one object anywhere, so a state of another account can hold it.
    const anywhere = arn && (this.index(type, ['arn']).get(keyOf(type, [arn])) ?? this.byClaim.get(arn));
    return inScope.find((held) => isIn(held, scope)) ?? (anywhere ? anywhere[0] : undefined);
  }

  private index(type: string, names: string[]): Map<string, Held[]> {
    const key = [type, ...unique(names)].join();
    const index =
      this.indexes.get(key) ??
      groupBy(this.byType.get(type) ?? [], ({ attributes }) =>
        keyOf(
          type,
          names.map((name) => attributes[name]),
        ),
      );
    this.indexes.set(key, index);
    return index;
  }
}
