import { LISTED, MOST_ACTIONS, REPEAT_WEEKS, type Period, type ReportFacts } from '../facts.ts';
import type { Db } from '#db/database';
import { inFleetAtEnd, inTeam, SEVERITY, topRows } from './scope.queries.ts';
import {
  isReported,
  resolvedBetween,
  FINDINGS,
  isOpen,
  isSnoozed,
  joinToActOn,
  toActOn,
} from '#features/findings/to-act-on.queries';
import { sql, type Sql } from '#db/sql';

/** What follows a `FROM`. */
function dueAtEnd(period: Period): Sql {
  return sql`${toActOn(period.to)} AND ${inTeam(period)}`;
}

function weekNumber({ weeks }: Period, time: Sql): Sql {
  return sql`width_bucket(${time}, ${weeks.map(({ from }) => from.toISOString())}::timestamptz[])`;
}

export function tallies(db: Db, period: Period): Promise<ReportFacts['tallies']> {
  const closedAt = sql`least(f."resolvedAt", w."removedAt")`;
  return db.$queryRaw`
    SELECT cause, ${weekNumber(period, sql`f."firstSeenAt"`)} AS "openedIn",
      CASE WHEN ${closedAt} < ${period.to} THEN ${weekNumber(period, closedAt)} END AS "closedIn",
      (f."resolvedAt" < coalesce(w."removedAt", 'infinity')) IS TRUE AS resolved,
      ${isOpen(period.to)} AND ${isSnoozed(period.to)} AS snoozed, count(*)::int
    FROM ${FINDINGS} WHERE ${isReported(period.to)} AND ${inTeam(period)} AND f."firstSeenAt" < ${period.to}
      AND (f."resolvedAt" IS NULL OR f."resolvedAt" >= ${period.weeks[0]?.from})
    GROUP BY 1, 2, 3, 4, 5`;
}

export function resolutions(db: Db, period: Period): Promise<ReportFacts['resolutions']> {
  const hours = sql`extract(epoch FROM f."resolvedAt" - f."firstSeenAt")::float8 / 3600`;
  return db.$queryRaw`
    SELECT ${weekNumber(period, sql`f."resolvedAt"`)} AS week,
      percentile_cont(0.5) WITHIN GROUP (ORDER BY ${hours}) AS "medianHours",
      percentile_disc(0.9) WITHIN GROUP (ORDER BY ${hours}) AS "p90Hours"
    FROM ${FINDINGS} WHERE ${isReported(period.to)} AND ${inTeam(period)}
      AND ${resolvedBetween(period.weeks[0]?.from, period.to)}
    GROUP BY 1`;
}

/** The tallies count what is open, so this can stop at the first rows. */
export async function oldest(db: Db, period: Period): Promise<ReportFacts['oldest']> {
  const { items } = await topRows<ReportFacts['oldest'][number]>(
    db,
    sql`SELECT f.id::text, w.name AS workspace, address, cause, ${SEVERITY}, coalesce(assignee, w.team) AS owner,
          attribution->>'actor' AS "changedBy", "firstSeenAt"
        FROM ${dueAtEnd(period)} ORDER BY "firstSeenAt", f."severityRank" DESC, f.id LIMIT ${LISTED}`,
  );
  return items;
}

/** A resource whose code is edited each week does not keep drifting. */
const FROM_CODE = ['config-change', 'address-change', 'index-shift'];

/** Drift comes back only after some has been resolved. A resource can have several findings at once. */
export function repeatOffenders(db: Db, period: Period): Promise<ReportFacts['repeatOffenders']> {
  const returns = sql`count(DISTINCT "firstSeenAt") FILTER (WHERE "firstSeenAt" >= "firstResolvedAt" AND "firstSeenAt" > "beganAt")`;
  return topRows(
    db,
    sql`SELECT max(id)::text AS "findingId", workspace, address, 1 + ${returns}::int AS times,
          (array_remove(array_agg(actor ORDER BY id DESC), NULL))[1] AS "changedBy"
        FROM (
          SELECT f.id, "workspaceId", w.name AS workspace, address, attribution->>'actor' AS actor, "firstSeenAt",
            min("firstSeenAt") OVER resource AS "beganAt", min("resolvedAt") OVER resource AS "firstResolvedAt"
          FROM ${FINDINGS} WHERE ${isReported(period.to)} AND cause <> ALL(${FROM_CODE}) AND ${inFleetAtEnd(period)}
            AND "firstSeenAt" >= ${period.weeks.at(-REPEAT_WEEKS)?.from} AND "firstSeenAt" < ${period.to}
          WINDOW resource AS (PARTITION BY "workspaceId", address)) recent
        GROUP BY "workspaceId", workspace, address HAVING ${returns} > 0 ORDER BY times DESC, workspace, address`,
  );
}

/** A provider's doing is left to its shift. Among equals in severity, an exposure comes first. */
export function worstWorkspaces(db: Db, period: Period): Promise<ReportFacts['worstWorkspaces']> {
  const due = sql`${dueAtEnd(period)}
    AND NOT (cause = 'provider-change' AND w.id IN (SELECT "workspaceId" FROM "ProviderMove" WHERE affected))`;
  const weight = sql`2 * f."severityRank" + (harm IS NOT DISTINCT FROM 'exposure')::int`;
  return db.$queryRaw`
    SELECT id, name, team, findings, severity, address, summary, cause
    FROM (SELECT w.id, w.name, w.team, count(*)::int AS findings, max(${weight}) AS weight
          FROM ${due} GROUP BY w.id ORDER BY weight DESC, findings DESC, name LIMIT ${MOST_ACTIONS}) worst,
      LATERAL (SELECT ${SEVERITY}, address, cause, concat_ws(' ', summary, CASE WHEN harm IS NOT NULL THEN detail->'warnings'->>0 END) AS summary
               FROM ${due} AND w.id = worst.id ORDER BY ${weight} DESC, f.id LIMIT 1) finding
    ORDER BY weight DESC, findings DESC, name`;
}

export function dueByOwner(db: Db, period: Period): Promise<ReportFacts['dueByOwner']> {
  return db.$queryRaw`
    SELECT account, environment, coalesce(sum(todo.findings), 0)::int AS count
    FROM "Workspace" w ${joinToActOn(period.to)} WHERE ${inFleetAtEnd(period)} GROUP BY 1, 2`;
}
