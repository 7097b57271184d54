// The one definition of "to act on", behind every list, count, report and metric. Conditions are on the finding `f`
// and its workspace `w`. They hold now, or at a past time `at`, by today's rules and snoozes.
import { raw, sql, type Sql } from '#db/sql';

/** Postgres leaves a left join out where nothing uses `w`, which halves the time of a count. */
export const FINDINGS = sql`"Finding" f LEFT JOIN "Workspace" w ON w.id = f."workspaceId"`;

export function inFleet(at?: Date): Sql {
  return at ? sql`(w."removedAt" IS NULL OR w."removedAt" >= ${at})` : sql`w."removedAt" IS NULL`;
}

/** The same of the workspace that a row of `table` belongs to, without the cost of a join. */
export function isOfFleet(table: string, at?: Date): Sql {
  return sql`${raw(table)}."workspaceId" NOT IN (SELECT id FROM "Workspace" w WHERE NOT ${inFleet(at)})`;
}

export function isOpen(at?: Date, finding = 'f'): Sql {
  const f = raw(finding);
  if (!at) return sql`${f}."resolvedAt" IS NULL`;
  return sql`(${f}."firstSeenAt" < ${at} AND (${f}."resolvedAt" IS NULL OR ${f}."resolvedAt" >= ${at}))`;
}

export function isSnoozed(at?: Date, finding = 'f'): Sql {
  const until = raw(`${finding}."snoozedUntil"`);
  return sql`(${until} IS NOT NULL AND ${until} > ${at ?? sql`now()`})`;
}

/** Given `NOT isSnoozed`, Postgres joins two indexes and reads the table, where one index alone has all it needs. */
export function isAwake(at?: Date): Sql {
  return sql`(f."snoozedUntil" > ${at ?? sql`now()`}) IS NOT TRUE`;
}

/**
 * A follower is folded under its root, and counted with it, only where the root is in the same list and at least
 * as severe. Any other has a row of its own, so that it is never in no list.
 */
export function hasOwnRow(at?: Date): Sql {
  // The digest lets an index find the root, however long its address.
  return sql`(f.root IS NULL OR NOT f.actionable OR NOT EXISTS (
    SELECT FROM "Finding" lead
    WHERE lead."workspaceId" = f."workspaceId" AND hashtext(lead.address) = hashtext(f.root) AND lead.address = f.root
      AND lead.root IS NULL AND lead.actionable AND ${isOpen(at, 'lead')}
      AND lead."severityRank" >= f."severityRank" AND ${isSnoozed(at, 'lead')} = ${isSnoozed(at)}))`;
}

/** Open, and neither noise nor ignored nor snoozed. */
function isPressing(at?: Date): Sql {
  return sql`${isOpen(at)} AND f.actionable AND ${isAwake(at)}`;
}

export function needsPerson(at?: Date): Sql {
  return sql`${isPressing(at)} AND ${hasOwnRow(at)}`;
}

/** Among what a report of a week that ends `at` counts. One that ended earlier counts unless it was a follower. */
export function isReported(at?: Date): Sql {
  return sql`f.actionable AND (f.root IS NULL OR (${isOpen(at)} AND ${hasOwnRow(at)}))`;
}

/** One that ended with its workspace was not resolved. */
export function resolvedBetween(from: Date | undefined, to: Date | undefined): Sql {
  return sql`f."resolvedAt" >= ${from} AND f."resolvedAt" < least(${to ?? null}::timestamptz, w."removedAt", 'infinity')`;
}

/** What follows a `FROM`: the fleet's findings to act on. More conditions can be added with `AND`. */
export function toActOn(at?: Date): Sql {
  return sql`${FINDINGS} WHERE ${isOfFleet('f', at)} AND ${needsPerson(at)}`;
}

/** Joins to each workspace `w` its `todo.findings` to act on and the worst's `todo.rank`; both null for none. */
export function joinToActOn(at?: Date): Sql {
  // A folded follower is never worse than its root, so a query for the rank alone is spared the look-up of roots.
  return sql`LEFT JOIN (
    SELECT "workspaceId", count(*) FILTER (WHERE ${hasOwnRow(at)})::int AS findings, max("severityRank") AS rank
    FROM "Finding" f WHERE ${isPressing(at)} GROUP BY 1) todo ON todo."workspaceId" = w.id`;
}
