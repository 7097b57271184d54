import { isDeepStrictEqual } from 'node:util';
import { TrendPoint, type TrendQuery } from '#contracts/overview';
import type { Db } from '#db/database';
import { storedJson } from '#db/stored-json';
import { DAY, MINUTE } from '#util/time';
import { readCounts, tallyToActOn } from './queries.ts';

const storedFigures = storedJson('trend point', TrendPoint.omit({ at: true }));

const RANGE_DAYS = { '1d': 1, '7d': 7, '30d': 30, '90d': 90, '1y': 365 };
const STEPS_IN_RANGE = 200;
/** Between two points that are alike. A change is recorded sooner. */
const QUIET_MS = 5 * MINUTE;
/** A large fleet changes after nearly every scan. */
const MOST_IN_QUIET_TIME = 15;

type Figures = Omit<TrendPoint, 'at'>;

async function currentFigures(db: Db): Promise<Figures> {
  const figures: Figures = { statuses: (await readCounts(db)).statuses, byAccount: {}, byCause: {} };
  for (const { cause, account, findings } of await tallyToActOn(db)) {
    if (cause) figures.byCause[cause] = findings;
    else figures.byAccount[account ?? ''] = findings;
  }
  return figures;
}

/** A point is never changed, so drift that comes and goes within minutes still shows. */
export async function saveTrendPoint(db: Db, at: Date): Promise<void> {
  const recent = await db.trendPoint.count({ where: { at: { gt: new Date(+at - QUIET_MS), lte: at } } });
  if (recent >= MOST_IN_QUIET_TIME) return;
  const figures = await currentFigures(db);
  const last = await db.trendPoint.findFirst({ where: { at: { lte: at } }, orderBy: { at: 'desc' } });
  if (last && +at - +last.at < QUIET_MS && isDeepStrictEqual(storedFigures.read(last.figures), figures))
    return;
  await db.trendPoint.createMany({
    data: { at, figures: storedFigures.write(figures) },
    skipDuplicates: true,
  });
}

/** A new fleet's trend starts when its first workspace was found, with nothing known. */
async function firstPoint(db: Db, since: Date, before: Date): Promise<TrendPoint[]> {
  const found = await db.workspace.aggregate({
    where: { createdAt: { lt: before } },
    _min: { createdAt: true },
    _count: true,
  });
  const at = found._min.createdAt;
  if (!at || at < since) return [];
  const statuses = { clean: 0, drifted: 0, pending: 0, unknown: found._count };
  return [{ at: at.toISOString(), statuses, byAccount: {}, byCause: {} }];
}

/** The last point of each step of the time that has points. The overview has the figures of this moment. */
export async function readTrend(db: Db, { range }: TrendQuery): Promise<TrendPoint[]> {
  const now = new Date();
  const since = new Date(+now - RANGE_DAYS[range] * DAY);
  const rows = await db.$queryRaw<{ at: Date; figures: unknown }[]>`
    WITH recent AS (
      SELECT at, extract(epoch FROM ${now}::timestamptz - at)::float8 AS age FROM "TrendPoint" WHERE at > ${since} AND at <= ${now})
    SELECT at, figures FROM "TrendPoint"
    WHERE at IN (SELECT max(at) FROM recent GROUP BY floor(${STEPS_IN_RANGE} * age / (SELECT greatest(max(age), 0.001) FROM recent)))
    ORDER BY at`;
  return [
    ...(await firstPoint(db, since, rows[0]?.at ?? now)),
    ...rows.map(({ at, figures }) => ({ at: at.toISOString(), ...storedFigures.read(figures) })),
  ];
}
