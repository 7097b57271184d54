// The fleet's index: which workspace manages which cloud object. Every valid scan keeps its own part current.
// Workspaces that left the fleet are in no answer.
import { mayBeSamePlace, type Place } from '#analysis/fleet/place';
import { formsOfParent } from '#analysis/fleet/stored-keys';
import type { Db } from '#db/database';
import { allOf, raw, sql } from '#db/sql';
import { groupBy, unique } from '#util/collections';
import { isSameObject, lookupsOf, type FleetObject, type Gap, type ListedObject } from './matching.ts';

export type { Gap };

/** Each of `texts`, to the objects that have it in `column`. */
async function lookUp(
  db: Db,
  column: 'names' | 'parents' | 'declares',
  texts: string[],
): Promise<Map<string, FleetObject[]>> {
  if (texts.length === 0) return new Map();
  // `OFFSET 0` keeps it one look-up in the index for each text, whatever the planner guesses of their number.
  const rows = await db.$queryRaw<(FleetObject & { text: string })[]>`
    SELECT t.text, o.*, w.name AS workspace, w.account AS "configuredAccount"
    FROM unnest(${unique(texts)}::text[]) t(text),
      LATERAL (SELECT * FROM "IndexedObject" WHERE ${raw(column)} @> ARRAY[t.text] OFFSET 0) o
    JOIN "Workspace" w ON w.id = o."workspaceId" AND w."removedAt" IS NULL
    ORDER BY w.name, o.address`;
  const groups = groupBy(rows, ({ text }) => text);
  return new Map([...groups].map(([text, found]) => [text, found.map(({ text: _, ...object }) => object)]));
}

/** Each declaration key, to the resources that declare it, in any account. */
export function declarersOf(db: Db, keys: string[]): Promise<Map<string, FleetObject[]>> {
  return lookUp(db, 'declares', keys);
}

/** For each listed object, the resource that holds it: as itself, by another type, or inline. Null if none does. */
export async function holdersOf(db: Db, listed: ListedObject[]): Promise<(FleetObject | null)[]> {
  const lookups = listed.map(lookupsOf);
  const named = await lookUp(
    db,
    'names',
    lookups.flatMap(({ names }) => names),
  );
  const declared = await declarersOf(
    db,
    lookups.flatMap(({ keys }) => keys.flatMap((key) => formsOfParent(key, true))),
  );
  return listed.map((object, index) => {
    const { names = [], keys = [] } = lookups[index] ?? {};
    const declarers = keys.map((key) =>
      formsOfParent(key, true)
        .flatMap((form) => declared.get(form) ?? [])
        .find((one) => mayBeSamePlace(object, one)),
    );
    if (keys.length > 0 && declarers.every(Boolean)) return declarers[0] ?? null;
    // An inline policy's name says nothing without its parent's.
    const own = keys.length > 0 ? names.filter((name) => name !== object.values.name) : names;
    const same = own.flatMap(
      (name) => named.get(name)?.filter((one) => isSameObject(object, name, one)) ?? [],
    );
    return same[0] ?? null;
  });
}

/** The objects that go by any of these ids, ARNs or names, exactly. */
export async function findObjects(
  db: Db,
  names: string[],
  place: Partial<Place> = {},
): Promise<FleetObject[]> {
  return distinct(await lookUp(db, 'names', names), names, place);
}

function distinct(found: Map<string, FleetObject[]>, texts: string[], place: Partial<Place>): FleetObject[] {
  const all = texts
    .flatMap((text) => found.get(text) ?? [])
    .filter((object) => mayBeSamePlace(object, place));
  return [...new Map(all.map((object) => [`${object.workspaceId} ${object.address}`, object])).values()];
}

export interface Relatives {
  objects: FleetObject[];
  /** What those belong to, such as a rule's group. */
  parents: FleetObject[];
  /** What belongs to anything of these names, such as a group's rules. The group itself may be in no state. */
  children: FleetObject[];
}

/** Reads once what is known of all these names, and gives all that a change to some of them can show in, in any workspace. */
export async function relativesAmong(
  db: Db,
  allNames: string[],
): Promise<(names: string[], place?: Partial<Place>) => Relatives> {
  const named = await lookUp(db, 'names', allNames);
  const found = [...named.values()].flat();
  const parents = await lookUp(
    db,
    'names',
    found.flatMap((object) => object.parents),
  );
  const children = await lookUp(db, 'parents', [...allNames, ...found.flatMap((object) => object.names)]);
  return (names, place = {}) => {
    const objects = distinct(named, names, place);
    return {
      objects,
      parents: distinct(
        parents,
        objects.flatMap((object) => object.parents),
        place,
      ),
      children: distinct(children, [...names, ...objects.flatMap((object) => object.names)], place),
    };
  };
}

export interface Scope extends Place {
  provider: string;
  objects: number;
  workspaceIds: string[];
}

/** The accounts and regions that states use. With `service`, as an ARN names it, only where they use that. */
export function scopesInUse(db: Db, service?: string): Promise<Scope[]> {
  return db.$queryRaw`
    SELECT s.provider, s.account, s.region, sum(s.objects)::int AS objects, array_agg(DISTINCT w.id) AS "workspaceIds"
    FROM "IndexedScope" s JOIN "Workspace" w ON w.id = s."workspaceId" AND w."removedAt" IS NULL
    WHERE ${allOf([service && sql`s.service = ${service}`])} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`;
}

/** The ids of the workspaces that have objects of a service in a place. */
export async function workspacesUsing(db: Db, service: string, place: Partial<Place>): Promise<string[]> {
  const scopes = (await scopesInUse(db, service)).filter((scope) => mayBeSamePlace(scope, place));
  return unique(scopes.flatMap(({ workspaceIds }) => workspaceIds));
}

/** The workspaces that were never read, or whose state was written since. One that has no state holds nothing. */
export function indexGaps(db: Db): Promise<Gap[]> {
  return db.$queryRaw`
    SELECT w.id AS "workspaceId", w.name AS workspace,
      CASE WHEN w.paused OR w."failureStreak" > 0 THEN 'unreadable' ELSE 'unread' END AS kind,
      i."workspaceId" IS NOT NULL AS "everRead",
      (SELECT array_agg(DISTINCT account) FROM "IndexedScope" WHERE "workspaceId" = w.id
       HAVING bool_and(account IS NOT NULL)) AS accounts
    FROM "Workspace" w
    LEFT JOIN "WorkspaceIndex" i ON i."workspaceId" = w.id
    LEFT JOIN "SeenState" s ON s."workspaceId" = w.id
    WHERE w."removedAt" IS NULL AND (i."workspaceId" IS NOT NULL OR w.reason IS DISTINCT FROM 'missing-state')
      AND (i."workspaceId" IS NULL
           OR i."stateMark" <> (s.header ->> 'lineage') || ' ' || (s.header ->> 'serial')
           OR (w."failureStreak" > 0 AND (SELECT "stateSerial" IS NULL FROM "Scan" WHERE "workspaceId" = w.id
                                          ORDER BY id DESC LIMIT 1)))
    ORDER BY w.name`;
}
