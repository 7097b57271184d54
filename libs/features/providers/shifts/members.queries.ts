import type { Page } from '#contracts/page';
import type { Exposure, WorkspaceRef } from '#contracts/provider';
import type { Shift, ShiftMember, ShiftMemberQuery, Standing } from '#contracts/shift';
import { explainImpact } from './impact.ts';
import type { Move } from './moves.ts';
import { hasYetToMove, type ShiftSummary } from './summary.ts';
import { utcMinute } from '#util/wording';
import type { Db } from '#db/database';
import { BY_NAME, pageOfQuery } from '#db/paging';
import { toRecovery, type RecoveryColumns } from './recoveries.store.ts';
import { findShift } from './queries.ts';
import { allOf, sql, type Sql } from '#db/sql';
import { exposuresOf } from '../versions/surveys.store.ts';
import { EVERY_ROW } from '../versions/queries.ts';
import { versionsInFleet } from '../versions/store.ts';
import { parseTrial, storedShift } from '../formats.store.ts';

type MoveRow = WorkspaceRef & Move & RecoveryColumns & { standing: Standing };

const STANDING = sql`CASE WHEN reverted THEN 'reverted' WHEN affected THEN 'affected' ELSE 'unaffected' END`;

function toMember(row: MoveRow, shift: ShiftSummary): ShiftMember {
  const { runs, obstacle } = row.evidence;
  const why = explainImpact(row.impact, row.types, shift.impact, obstacle);
  return {
    workspace: { id: row.id, name: row.name },
    standing: row.standing,
    why: row.leftAt && row.affected ? `${why} It left the version ${utcMinute(row.leftAt)}.` : why,
    from: row.fromVersion,
    movedAt: row.movedAt.toISOString(),
    commit: row.commit,
    impact: row.affected ? row.impact : null,
    proof: runs.length > 0 || obstacle ? { runs, obstacle } : null,
    recovery: toRecovery(row),
  };
}

export async function listShiftMembers(
  db: Db,
  id: string,
  query: ShiftMemberQuery,
): Promise<Page<ShiftMember>> {
  const shift = storedShift.read((await findShift(db, id)).summary);
  const pageOf = <Row extends WorkspaceRef>(
    columns: Sql,
    from: Sql,
    toItem: (row: Row) => ShiftMember,
  ): Promise<Page<ShiftMember>> =>
    pageOfQuery(
      db,
      query,
      { select: sql`w.id, w.name, ${columns}`, from: sql`${from} AND w."removedAt" IS NULL`, order: BY_NAME },
      toItem,
    );

  if (query.standing !== 'not-moved') {
    return pageOf<MoveRow>(
      sql`${STANDING} AS standing, "fromVersion", "movedAt", "leftAt", m.commit, types, affected, impact,
        evidence, recovery, "recoveryChecks", "recoveryCheckedAt"`,
      sql`"ProviderMove" m JOIN "Workspace" w ON w.id = m."workspaceId"
        WHERE provider = ${shift.provider} AND "toVersion" = ${shift.to}
          AND ${allOf([query.standing && sql`${STANDING} = ${query.standing}`])}`,
      (row) => toMember(parseTrial(row), shift),
    );
  }

  const behind = (await versionsInFleet(db, 'provider'))
    .filter(({ name, version }) => name === shift.provider && hasYetToMove(version, shift))
    .map(({ version }) => version);
  const from = sql`"VersionSpan" s JOIN "Workspace" w ON w.id = s."workspaceId"
    WHERE s.until IS NULL AND s.kind = 'provider' AND s.name = ${shift.provider} AND s.version = ANY(${behind})`;
  return pageOf<WorkspaceRef & { version: string }>(sql`s.version`, from, ({ version, ...workspace }) => ({
    workspace,
    standing: 'not-moved',
    why: `It is on ${version}.`,
    from: version,
    movedAt: null,
    commit: null,
    impact: null,
    proof: null,
    recovery: null,
  }));
}

export type ShiftReport = Shift & { members: ShiftMember[]; exposures: Exposure[] };

/** A shift with all that is known of these workspaces' part in it. */
export async function shiftReport(db: Db, shift: Shift, workspaceIds: string[]): Promise<ShiftReport> {
  const wanted = new Set(workspaceIds);
  const { items } = await listShiftMembers(db, shift.id, { limit: EVERY_ROW });
  const members = items.filter(({ workspace }) => wanted.has(workspace.id));
  const affected = members.filter(({ impact }) => impact).map(({ workspace }) => workspace.id);
  return { ...shift, members, exposures: await exposuresOf(db, shift.provider, affected) };
}
