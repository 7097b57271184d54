import type { Period, ReportFacts } from '../facts.ts';
import type { Db } from '#db/database';
import { inFleetAtEnd, inTeam } from './scope.queries.ts';

const WEEK_MS = 7 * 24 * 3_600_000;

export function versions(db: Db, period: Period): Promise<ReportFacts['versions']> {
  return db.$queryRaw`
    SELECT v.name AS provider, version, array_agg(DISTINCT w.id) AS "workspaceIds"
    FROM "VersionSpan" v JOIN "Workspace" w ON w.id = v."workspaceId"
    WHERE kind = 'provider' AND ${inFleetAtEnd(period)} AND since < ${period.to} AND (until IS NULL OR until >= ${period.to})
    GROUP BY 1, 2`;
}

export async function pins(db: Db, { to }: Period): Promise<ReportFacts['pins']> {
  const rows = await db.pin.findMany({
    where: {
      createdAt: { lt: to },
      AND: [
        { OR: [{ removedAt: null }, { removedAt: { gte: to } }] },
        { OR: [{ status: 'can-go' }, { reviewAt: { lt: new Date(to.getTime() + WEEK_MS) } }] },
      ],
    },
    orderBy: { reviewAt: 'asc' },
  });
  return rows.map(({ provider, version, owner, workspaces, reviewAt, status }) => ({
    ...{ provider, version, owner, workspaces },
    reviewAt: reviewAt.toISOString(),
    canGo: status === 'can-go',
  }));
}

export function overdueHolds(db: Db, { to }: Period): Promise<ReportFacts['overdueHolds']> {
  return db.hold.findMany({
    where: { reconveneAt: { lt: to }, OR: [{ releasedAt: null }, { releasedAt: { gte: to } }] },
    select: { owner: true, reason: true, workspaces: true },
    orderBy: { reconveneAt: 'asc' },
  });
}

export async function harmfulCanaries(db: Db, period: Period): Promise<string[]> {
  const rows = await db.$queryRaw<{ title: string }[]>`
    SELECT title FROM "Canary" c
    WHERE status = 'harmful' AND "createdAt" < ${period.to} AND "updatedAt" >= ${period.week.from}
      AND summary ->> 'recovery' IS DISTINCT FROM 'verified'
      AND NOT EXISTS (SELECT FROM "Shift" WHERE provider = c.provider AND "toVersion" = c.version)
      AND EXISTS (SELECT FROM "CanaryRun" r JOIN "Workspace" w ON w.id = r."workspaceId"
                  WHERE "canaryId" = c.id AND r.status = 'affected' AND ${inTeam(period)})
    ORDER BY id DESC`;
  return rows.map(({ title }) => title);
}
