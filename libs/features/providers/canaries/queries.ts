import type {
  Canary,
  CanaryDetail,
  CanaryQuery,
  CanaryRun,
  CanaryRunQuery,
  CanaryStatus,
} from '#contracts/canary';
import type { Impact, PinPatch, Reproduction } from '#contracts/impact';
import type { Page } from '#contracts/page';
import type { WorkspaceRef } from '#contracts/provider';
import { explainRun, summariseCanary } from './summary.ts';
import type { Evidence } from '../shifts/evidence.ts';
import { reproduction } from '../shifts/reproduction.ts';
import { pinPatch } from '../versions/patch.ts';
import { orNotFound, ConflictError } from '#util/errors';
import { EXPOSED } from './exposure.store.ts';
import type { Db } from '#db/database';
import type { Canary as Row } from '#db/generated/client';
import { BY_NAME, pageOfQuery, pageOfTable, rowId } from '#db/paging';
import { recently, toRecovery, type RecoveryColumns } from '../shifts/recoveries.store.ts';
import { allOf, sql } from '#db/sql';
import { asJson } from '#db/as-json';
import { exposuresOf, pinTargets } from '../versions/surveys.store.ts';
import { EVERY_ROW } from '../versions/queries.ts';
import { parseTrial, storedCanary } from '../formats.store.ts';
import { safeguardsAgainst } from '../safeguards.queries.ts';

function toCanary({ summary, alerted: _, busySince: __, ...row }: Row): Canary {
  return { ...storedCanary.read(summary), ...asJson(row), status: row.status as CanaryStatus };
}

export function listCanaries(db: Db, query: CanaryQuery): Promise<Page<Canary>> {
  const status = { in: query.status };
  return pageOfTable(db.canary, query, { where: { status } }, toCanary);
}

export async function getCanary(db: Db, id: string): Promise<Canary> {
  return toCanary(orNotFound(await db.canary.findUnique({ where: { id: rowId(id) } }), 'canary', id));
}

function affectedRuns(db: Db, id: string): Promise<{ id: string; version: string }[]> {
  return db.$queryRaw`
    SELECT "workspaceId" AS id, "fromVersion" AS version FROM "CanaryRun"
    WHERE "canaryId" = ${rowId(id)} AND status = 'affected'`;
}

export async function getCanaryDetail(db: Db, id: string): Promise<CanaryDetail> {
  const canary = await getCanary(db, id);
  const affected = (await affectedRuns(db, id)).map((run) => run.id);
  return {
    ...canary,
    ...(await safeguardsAgainst(db, canary.provider, canary.version)),
    exposures: await exposuresOf(db, canary.provider, affected),
  };
}

type RunRow = WorkspaceRef &
  RecoveryColumns &
  Pick<CanaryRun, 'status' | 'impact' | 'exposed'> & {
    fromVersion: string;
    types: string[];
    evidence: Evidence | null;
    finishedAt: Date | null;
  };

export async function listCanaryRuns(db: Db, id: string, query: CanaryRunQuery): Promise<Page<CanaryRun>> {
  const canary = await getCanary(db, id);
  const from = sql`"CanaryRun" r JOIN "Workspace" w ON w.id = r."workspaceId" AND w."removedAt" IS NULL
    WHERE ${allOf([sql`"canaryId" = ${rowId(id)}`, query.status && sql`r.status = ANY(${query.status})`])}`;
  const select = sql`w.id, w.name, r.status, "fromVersion", types, impact, evidence, "finishedAt",
    ${EXPOSED} AS exposed, recovery, "recoveryChecks", "recoveryCheckedAt"`;
  const toRun = (row: RunRow): CanaryRun => ({
    workspace: { id: row.id, name: row.name },
    status: row.status,
    why: explainRun(row, canary.impact),
    from: row.fromVersion,
    impact: row.status === 'affected' ? row.impact : null,
    proof: row.evidence && { runs: row.evidence.runs, obstacle: row.evidence.obstacle },
    exposed: row.exposed,
    recovery: toRecovery(row),
    finishedAt: row.finishedAt?.toISOString() ?? null,
  });
  return pageOfQuery(db, query, { select, from, order: BY_NAME }, (row: RunRow) => toRun(parseTrial(row)));
}

/** A canary as if the fleet held only these workspaces, with its run in each. */
export async function canaryFor(
  db: Db,
  id: string,
  workspaceIds: string[],
): Promise<CanaryDetail & { runs: CanaryRun[] }> {
  const wanted = new Set(workspaceIds);
  const canary = await getCanaryDetail(db, id);
  const { items } = await listCanaryRuns(db, id, { limit: EVERY_ROW });
  const runs = items.filter(({ workspace }) => wanted.has(workspace.id));
  const exposures = canary.exposures.filter(({ workspace }) => wanted.has(workspace.id));
  return { ...canary, ...summariseCanary(canary, runs), exposures, runs };
}

/** The canaries whose versions these workspaces have lately shut out. */
export async function recoveringCanaries(db: Db, workspaceIds: string[]): Promise<string[]> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT DISTINCT "canaryId"::text AS id FROM "CanaryRun"
    WHERE recovery IS NOT NULL AND "exposedAt" > ${recently()} AND "workspaceId" = ANY(${workspaceIds})`;
  return rows.map(({ id }) => id);
}

/** Pins each affected workspace where it was, so that no pipeline takes the version. */
export async function canaryPatch(db: Db, id: string): Promise<PinPatch> {
  const { provider } = await getCanary(db, id);
  return pinPatch(provider, await pinTargets(db, provider, await affectedRuns(db, id)));
}

export async function canaryReproduction(db: Db, id: string): Promise<Reproduction> {
  const { provider, version } = await getCanary(db, id);
  const [worst] = await db.$queryRaw<{ impact: Impact; evidence: Evidence }[]>`
    SELECT impact, evidence FROM "CanaryRun" WHERE "canaryId" = ${rowId(id)} AND status = 'affected'
    ORDER BY impact -> 'replaces' DESC, impact -> 'roots' DESC, id LIMIT 1`;
  if (!worst)
    throw new ConflictError('This canary has affected no workspace, so there is nothing to reproduce.');
  return reproduction({ provider, version, ...parseTrial(worst) });
}
