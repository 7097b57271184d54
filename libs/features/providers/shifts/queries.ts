import { sumBy } from 'es-toolkit';
import type { Impact, PinPatch, Reproduction } from '#contracts/impact';
import type { Page } from '#contracts/page';
import { NAMES_SHOWN, type Shift, type ShiftDetail, type ShiftQuery } from '#contracts/shift';
import type { Evidence } from './evidence.ts';
import { reproduction } from './reproduction.ts';
import { hasYetToMove, rolloutOf, summarise, type ShiftSummary } from './summary.ts';
import { pinPatch } from '../versions/patch.ts';
import { orNotFound, ConflictError } from '#util/errors';
import type { Db } from '#db/database';
import type { Shift as Row } from '#db/generated/client';
import { membersOf } from './moves.store.ts';
import { pageOfTable, rowId } from '#db/paging';
import { recently } from './recoveries.store.ts';
import { exposuresOf, pinTargets } from '../versions/surveys.store.ts';
import { usersOf } from '../versions/store.ts';
import { parseTrial, storedShift } from '../formats.store.ts';
import { safeguardsAgainst } from '../safeguards.queries.ts';

function toShift(row: Row, summary: ShiftSummary, notMoved: string[], count: number): Shift {
  const resolvedAt = summary.status === 'resolved' ? (row.resolvedAt?.toISOString() ?? null) : null;
  return {
    id: String(row.id),
    ...summary,
    notMoved,
    counts: { ...summary.counts, notMoved: count },
    resolvedAt,
  };
}

async function toShifts(db: Db, rows: Row[]): Promise<Shift[]> {
  const inUse = await db.$queryRaw<{ name: string; version: string; count: number; names: string[] }[]>`
    SELECT s.name, s.version, count(*)::int, (array_agg(w.name ORDER BY w.name COLLATE "C"))[:${NAMES_SHOWN}::int] AS names
    FROM "VersionSpan" s JOIN "Workspace" w ON w.id = s."workspaceId" AND w."removedAt" IS NULL
    WHERE s.until IS NULL AND s.kind = 'provider' AND s.name = ANY(${rows.map(({ provider }) => provider)})
    GROUP BY 1, 2`;
  return rows.map((row) => {
    const summary = storedShift.read(row.summary);
    const behind = inUse.filter(
      ({ name, version }) => name === row.provider && hasYetToMove(version, summary),
    );
    const names = behind.flatMap((group) => group.names).toSorted();
    return toShift(
      row,
      summary,
      names.slice(0, NAMES_SHOWN),
      sumBy(behind, ({ count }) => count),
    );
  });
}

export async function listShifts(db: Db, query: ShiftQuery): Promise<Page<Shift>> {
  const { workspaceId, harmed, provider, status, recovery } = query;
  const select = { provider: true, toVersion: true };
  const openFindings = harmed ? { gt: 0 } : undefined;
  const moves = workspaceId
    ? await db.providerMove.findMany({ where: { workspaceId, openFindings }, select })
    : undefined;
  const where = {
    provider,
    status: { in: status },
    summary: recovery && { path: ['recovery'], equals: recovery },
    OR: moves,
  };
  const page = await pageOfTable(db.shift, query, { where }, (row: Row) => row);
  return { ...page, items: await toShifts(db, page.items) };
}

export async function findShift(db: Db, id: string): Promise<Row> {
  return orNotFound(await db.shift.findUnique({ where: { id: rowId(id) } }), 'shift', id);
}

export async function getShift(db: Db, id: string): Promise<ShiftDetail> {
  const row = await findShift(db, id);
  const [shifts, members] = await Promise.all([toShifts(db, [row]), membersOf(db, row)]);
  const affected = members.filter((member) => member.affected).map(({ workspace }) => workspace.id);
  const exposures = await exposuresOf(db, row.provider, affected);
  return {
    ...(shifts[0] as Shift),
    ...(await safeguardsAgainst(db, row.provider, row.toVersion)),
    rollout: rolloutOf(members),
    exposures,
  };
}

/**
 * The shifts to a version that one of these workspaces is on, as if the fleet held no other workspace.
 * With `left`, also those that they have lately had to recover from.
 */
export async function shiftsFor(db: Db, workspaceIds: string[], { left = false } = {}): Promise<Shift[]> {
  const wanted = new Set(workspaceIds);
  const rows = await db.$queryRaw<Row[]>`
    SELECT * FROM "Shift" WHERE (provider, "toVersion") IN (
      SELECT provider, "toVersion" FROM "ProviderMove"
      WHERE ("leftAt" IS NULL OR (${left} AND recovery IS NOT NULL AND "leftAt" > ${recently()}))
        AND "workspaceId" = ANY(${workspaceIds}))
    ORDER BY "severityRank" DESC, id`;
  const shifts: Shift[] = [];
  for (const row of rows) {
    const members = (await membersOf(db, row)).filter(({ workspace }) => wanted.has(workspace.id));
    const summary = summarise(row.provider, row.toVersion, members);
    if (!summary) continue;
    const users = await usersOf(db, row.provider);
    const notMoved = users.filter(({ id, version }) => wanted.has(id) && hasYetToMove(version, summary));
    shifts.push(
      toShift(
        row,
        summary,
        notMoved.map(({ name }) => name),
        notMoved.length,
      ),
    );
  }
  return shifts;
}

/** Pins each affected workspace at the version that planned clean there. */
export async function shiftPatch(db: Db, id: string): Promise<PinPatch> {
  const { provider, toVersion } = await findShift(db, id);
  const pins = await db.$queryRaw<{ id: string; version: string }[]>`
    SELECT "workspaceId" AS id, evidence ->> 'oldVersion' AS version FROM "ProviderMove"
    WHERE provider = ${provider} AND "toVersion" = ${toVersion} AND affected`;
  return pinPatch(provider, await pinTargets(db, provider, pins));
}

export async function shiftReproduction(db: Db, id: string): Promise<Reproduction> {
  const { provider, toVersion: version } = await findShift(db, id);
  const [worst] = await db.$queryRaw<{ impact: Impact; evidence: Evidence }[]>`
    SELECT impact, evidence FROM "ProviderMove"
    WHERE provider = ${provider} AND "toVersion" = ${version} AND affected
    ORDER BY impact ->> 'confidence' DESC, impact -> 'replaces' DESC, impact -> 'roots' DESC, id LIMIT 1`;
  if (!worst) throw new ConflictError('This shift affected no workspace, so there is nothing to reproduce.');
  return reproduction({ provider, version, ...parseTrial(worst) });
}
