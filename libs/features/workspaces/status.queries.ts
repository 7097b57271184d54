import { sumBy } from 'es-toolkit';
import { Severity } from '#contracts/finding';
import type { FleetStatus, StatusQuery, WorkspaceStatus } from '#contracts/fleet-status';
import type { Db } from '#db/database';
import { allOf, raw, sql, type Sql } from '#db/sql';
import { joinToActOn } from '#features/findings/to-act-on.queries';
import { scopeConditions, type FleetPart } from './names.queries.ts';
import { ownerConditions } from './queries.ts';

const isoTime = (column: string): Sql =>
  raw(`to_char(w."${column}", 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS "${column}"`);

/** Postgres gives each row as it is sent, since making 10,000 dates here would take longer than the query. */
export async function readStatus(db: Db, query: StatusQuery, part?: FleetPart): Promise<FleetStatus> {
  const scope = await scopeConditions(db, query.workspace, part);
  const workspaces = await db.$queryRaw<WorkspaceStatus[]>`
    SELECT w.id, w.name, w.account, w.team, w.environment, w.status, w.reason, w.message, w.paused,
      ${isoTime('lastScanAt')}, ${isoTime('lastValidScanAt')}, coalesce(todo.findings, 0) AS "toActOn",
      (${Severity.options}::text[])[todo.rank + 1] AS severity
    FROM "Workspace" w ${joinToActOn()}
    WHERE ${allOf([sql`w."removedAt" IS NULL`, ...scope, ...ownerConditions(query)])} ORDER BY w.name, w.id`;
  const statuses = { clean: 0, drifted: 0, pending: 0, unknown: 0 };
  for (const { status } of workspaces) statuses[status]++;
  return { statuses, toActOn: sumBy(workspaces, ({ toActOn }) => toActOn), workspaces };
}
