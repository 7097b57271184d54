import type { Page } from '#contracts/page';
import type { Exposure, ExposureKind, ExposureQuery } from '#contracts/provider';
import { PRODUCTION } from '#util/names';
import { productionFirst, type WorkspaceExposure } from './exposures.ts';
import type { PinTarget } from './patch.ts';
import { Survey } from './survey.ts';
import { sha256 } from '#util/digest';
import type { Db } from '#db/database';
import { Prisma } from '#db/generated/client';
import { announce } from '#db/live';
import { newestFirst, pageOfQuery } from '#db/paging';
import { allOf, sql } from '#db/sql';
import { storedJson } from '#db/stored-json';

const storedSurvey = storedJson('survey', Survey);

const FLEET_WIDE: ExposureKind = 'production-first';
const MOST_EXPOSURES_SHOWN = 500;

export async function saveSurvey(
  db: Db,
  workspaceId: string,
  survey: Survey | null,
  exposures: WorkspaceExposure[],
): Promise<void> {
  const digest = sha256(JSON.stringify([survey, exposures]));
  if (await db.codeSurvey.count({ where: { workspaceId, digest } })) return;
  const columns = { digest, survey: survey ? storedSurvey.write(survey) : Prisma.JsonNull };
  await db.codeSurvey.upsert({
    where: { workspaceId },
    create: { workspaceId, ...columns },
    update: columns,
  });
  await db.exposure.deleteMany({ where: { workspaceId, kind: { not: FLEET_WIDE } } });
  await db.exposure.createMany({ data: exposures.map((exposure) => ({ ...exposure, workspaceId })) });
  await announce(db, 'providers');
}

export async function readSurvey(db: Db, workspaceId: string): Promise<Survey | null> {
  const row = await db.codeSurvey.findUnique({ where: { workspaceId } });
  return row?.survey ? storedSurvey.read(row.survey) : null;
}

export async function rootsOfSource(db: Db, sourceId: string): Promise<string[]> {
  const rows = await db.$queryRaw<{ path: string }[]>`
    SELECT DISTINCT path FROM "Workspace" WHERE "sourceId" = ${sourceId} AND "removedAt" IS NULL`;
  return rows.map(({ path }) => path);
}

/** Of these workspaces, those that are not paused and were not looked up since `time`. With null, all that were scanned. */
export function dueForLookup(db: Db, time: Date | null): Promise<{ id: string; account: string | null }[]> {
  const due = allOf([time && sql`NOT w.paused AND (c."lookedUpAt" IS NULL OR c."lookedUpAt" < ${time})`]);
  return db.$queryRaw`
    SELECT w.id, w.account FROM "CodeSurvey" c JOIN "Workspace" w ON w.id = c."workspaceId"
    WHERE w."removedAt" IS NULL AND ${due} ORDER BY w.name`;
}

/** Null makes them due at once. */
export async function setLookedUp(db: Db, workspaceIds: string[], time: Date | null): Promise<void> {
  await db.$executeRaw`UPDATE "CodeSurvey" SET "lookedUpAt" = ${time} WHERE "workspaceId" = ANY(${workspaceIds})`;
}

/** Whether a workspace that may use the provider has yet to have its first scan, or a look-up that is due at once. */
export async function awaitsLookUp(db: Db, provider: string): Promise<boolean> {
  const rows = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM "Workspace" w LEFT JOIN "CodeSurvey" c ON c."workspaceId" = w.id
    WHERE w."removedAt" IS NULL AND NOT w.paused
      AND (w."lastScanAt" IS NULL OR (c."lookedUpAt" IS NULL AND w.providers ->> ${provider} IS NOT NULL))
    LIMIT 1`;
  return rows.length > 0;
}

/** Lists production workspaces on a version that no other environment has run, where one uses the provider. */
export async function saveProductionFirsts(db: Db): Promise<void> {
  const found = await db.$queryRaw<
    { workspaceId: string; name: string; version: string; survey: Survey | null }[]
  >`
    WITH used AS MATERIALIZED (
      SELECT s."workspaceId", s.name, s.version, coalesce(w.environment ~* ${PRODUCTION.source}, false) AS production
      FROM "VersionSpan" s JOIN "Workspace" w ON w.id = s."workspaceId" AND w."removedAt" IS NULL
      WHERE s.until IS NULL AND s.kind = 'provider'),
    untried AS MATERIALIZED (
      SELECT name, version FROM used
      WHERE name IN (SELECT name FROM used WHERE NOT production)
      GROUP BY name, version
      HAVING bool_and(production) AND NOT EXISTS (
        SELECT FROM "VersionSpan" s JOIN "Workspace" w ON w.id = s."workspaceId"
        WHERE s.name = used.name AND s.version = used.version AND coalesce(w.environment, '') !~* ${PRODUCTION.source}))
    SELECT "workspaceId", name, version, c.survey
    FROM used JOIN untried USING (name, version) LEFT JOIN "CodeSurvey" c USING ("workspaceId")`;
  const wanted = found.map(({ workspaceId, name, version, survey }) => ({
    workspaceId,
    ...productionFirst(name, version, survey),
  }));
  const stored = await db.exposure.findMany({ where: { kind: FLEET_WIDE } });
  const keyOf = (row: Omit<(typeof stored)[number], 'id'>): string =>
    `${row.workspaceId} ${row.line} ${row.summary}`;
  const [wantedKeys, storedKeys] = [new Set(wanted.map(keyOf)), new Set(stored.map(keyOf))];
  const gone = stored.filter((row) => !wantedKeys.has(keyOf(row))).map(({ id }) => id);
  const added = wanted.filter((row) => !storedKeys.has(keyOf(row)));
  if (gone.length + added.length === 0) return;
  await db.$executeRaw`DELETE FROM "Exposure" WHERE id = ANY(${gone}::bigint[])`;
  await db.exposure.createMany({ data: added });
  await announce(db, 'providers');
}

const EXPOSURES = sql`"Exposure" e JOIN "Workspace" w ON w.id = e."workspaceId" AND w."removedAt" IS NULL`;
const EXPOSURE = sql`e.id, json_build_object('id', w.id, 'name', w.name) AS workspace, kind, provider, file, line, summary, fix`;

type ExposureRow = Exposure & { id: bigint };

const withoutId = ({ id: _, ...exposure }: ExposureRow): Exposure => exposure;

export function listExposures(db: Db, query: ExposureQuery): Promise<Page<Exposure>> {
  const filters = allOf([
    query.workspaceId && sql`w.id = ${query.workspaceId}`,
    query.kind && sql`kind = ANY(${query.kind})`,
  ]);
  const from = sql`${EXPOSURES} WHERE ${filters}`;
  return pageOfQuery(db, query, { select: EXPOSURE, from, order: newestFirst(sql`e.id`) }, withoutId);
}

/** The ways by which one provider gets into these workspaces. */
export async function exposuresOf(db: Db, provider: string, workspaceIds: string[]): Promise<Exposure[]> {
  const filter = sql`w.id = ANY(${workspaceIds}) AND (provider IS NULL OR provider = ${provider})`;
  const rows = await db.$queryRaw<ExposureRow[]>`
    SELECT ${EXPOSURE} FROM ${EXPOSURES} WHERE ${filter} ORDER BY w.name, e.id LIMIT ${MOST_EXPOSURES_SHOWN}`;
  return rows.map(withoutId);
}

/** What it takes to pin each of these workspaces at the version given for it. */
export function pinTargets(
  db: Db,
  provider: string,
  pins: { id: string; version: string }[],
): Promise<PinTarget[]> {
  return db.$queryRaw`
    SELECT w.name AS workspace, w."sourceName" AS source, c.survey, pin.version, w.providers ->> ${provider} AS current,
           (SELECT "lockEntry" FROM "VersionSpan" s
            WHERE s."workspaceId" = w.id AND s.name = ${provider} AND s.version = pin.version AND s."lockEntry" IS NOT NULL
            ORDER BY s.id DESC LIMIT 1) AS "lockEntry"
    FROM unnest(${pins.map(({ id }) => id)}::text[], ${pins.map(({ version }) => version)}::text[]) AS pin(id, version)
    JOIN "Workspace" w USING (id) LEFT JOIN "CodeSurvey" c ON c."workspaceId" = w.id
    ORDER BY w.name`;
}
