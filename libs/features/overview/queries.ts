import { Severity, type Cause } from '#contracts/finding';
import type {
  AccountGroup,
  AnomalyGroup,
  CauseGroup,
  FleetMap,
  Overview,
  UnknownGroup,
} from '#contracts/overview';
import type { Db } from '#db/database';
import { worstFindings } from '#features/findings/queries';
import { inFleet, joinToActOn, needsPerson } from '#features/findings/to-act-on.queries';
import { rankOfState } from '#features/locks/store';
import { FRESHNESS } from '#features/workspaces/queries';
import { sql } from '#db/sql';
import { asJson } from '#db/as-json';

const WORST_SHOWN = 3;

type Counts = Omit<Overview, 'accounts' | 'causes' | 'unknown' | 'anomalies'>;

const STATUSES = sql`json_build_object(
  'clean', count(*) FILTER (WHERE status = 'clean'), 'drifted', count(*) FILTER (WHERE status = 'drifted'),
  'pending', count(*) FILTER (WHERE status = 'pending'), 'unknown', count(*) FILTER (WHERE status = 'unknown')
) AS statuses`;

export async function readCounts(db: Db): Promise<Counts> {
  const [counts] = await db.$queryRaw<[Counts]>`
    SELECT count(*)::int AS workspaces,
      count(*) FILTER (WHERE paused)::int AS paused,
      count(*) FILTER (WHERE via = 'probe')::int AS probed,
      count(*) FILTER (WHERE id IN (SELECT "workspaceId" FROM "LockWatch" WHERE "stateRank" = ${rankOfState('stale')}))::int
        AS "staleLocks",
      ${STATUSES},
      json_build_object(
        'lastHour', count(*) FILTER (WHERE age = 'lastHour'), 'lastDay', count(*) FILTER (WHERE age = 'lastDay'),
        'older', count(*) FILTER (WHERE age = 'older'), 'never', count(*) FILTER (WHERE age = 'never')
      ) AS freshness
    FROM (SELECT *, ${FRESHNESS} AS age FROM "Workspace" w WHERE "removedAt" IS NULL) fleet`;
  return counts;
}

function readAccounts(db: Db): Promise<Omit<AccountGroup, 'findings'>[]> {
  return db.$queryRaw`
    SELECT account, ${STATUSES} FROM "Workspace" WHERE "removedAt" IS NULL GROUP BY 1 ORDER BY 1 NULLS FIRST`;
}

interface Tally {
  /** Null in an account's row. */
  cause: Cause | null;
  account: string | null;
  rank: number;
  findings: number;
  workspaces: number;
}

/** Findings to act on, in a row for each cause and a row for each account. The worst come first. */
export function tallyToActOn(db: Db): Promise<Tally[]> {
  return db.$queryRaw`
    SELECT cause, account, max(rank) AS rank, sum(findings)::int AS findings, count(*)::int AS workspaces
    FROM (SELECT "workspaceId" AS id, cause, max("severityRank") AS rank, count(*)::int AS findings
          FROM "Finding" f WHERE ${needsPerson()} GROUP BY 1, 2) own
    JOIN "Workspace" w USING (id) WHERE ${inFleet()}
    GROUP BY GROUPING SETS (cause, account) ORDER BY rank DESC, findings DESC, cause`;
}

function causeGroups(db: Db, tallies: Tally[]): Promise<CauseGroup[]> {
  const causes = tallies.flatMap(({ cause, account: _, ...group }) => (cause ? { cause, ...group } : []));
  return Promise.all(
    causes.map(async ({ rank, ...group }) => ({
      ...group,
      severity: Severity.parse(Severity.options[rank]),
      worst: await worstFindings(db, group.cause, WORST_SHOWN),
    })),
  );
}

function readUnknown(db: Db): Promise<UnknownGroup[]> {
  return db.$queryRaw`
    SELECT g.reason, g.workspaces, json_build_object('id', w.id, 'name', w.name, 'message', w.message) AS example
    FROM (SELECT reason, count(*)::int AS workspaces, min(id) AS id FROM "Workspace"
          WHERE "removedAt" IS NULL AND status = 'unknown' GROUP BY reason) g
    JOIN "Workspace" w USING (id) ORDER BY g.workspaces DESC, g.reason`;
}

async function readAnomalies(db: Db): Promise<AnomalyGroup[]> {
  type Row = Omit<AnomalyGroup['worst'], 'firstSeenAt'> & { firstSeenAt: Date; anomalies: number };
  const rows = await db.$queryRaw<Row[]>`
    SELECT DISTINCT ON (kind) id::text, kind, (${Severity.options}::text[])["severityRank" + 1] AS severity, title,
      "nextStep", "firstSeenAt", count(*) OVER (PARTITION BY kind)::int AS anomalies
    FROM "Anomaly" a WHERE "resolvedAt" IS NULL AND ("snoozedUntil" IS NULL OR "snoozedUntil" <= now())
    ORDER BY kind, "severityRank" DESC, a.id DESC`;
  return rows.map(({ anomalies, ...worst }) => ({ anomalies, worst: asJson(worst) }));
}

export async function readOverview(db: Db): Promise<Overview> {
  const [tallies, counts, accounts, unknown, anomalies] = await Promise.all([
    tallyToActOn(db),
    readCounts(db),
    readAccounts(db),
    readUnknown(db),
    readAnomalies(db),
  ]);
  const due = new Map(tallies.filter(({ cause }) => !cause).map((one) => [one.account, one.findings]));
  return {
    ...counts,
    accounts: accounts.map((group) => ({ ...group, findings: due.get(group.account) ?? 0 })),
    causes: await causeGroups(db, tallies),
    unknown,
    anomalies,
  };
}

export async function readFleetMap(db: Db): Promise<FleetMap> {
  const items = await db.$queryRaw<FleetMap['items']>`
    SELECT id, name, account, status, (${Severity.options}::text[])[todo.rank + 1] AS severity
    FROM "Workspace" w ${joinToActOn()} WHERE "removedAt" IS NULL ORDER BY name`;
  return { items };
}
