import type { RecoveryStatus } from '#contracts/shift';
import type { Baseline } from '../shifts/recovery.ts';
import type { Db } from '#db/database';
import { Prisma } from '#db/generated/client';
import { sql } from '#db/sql';
import { NO_CHECKS } from '../shifts/recoveries.store.ts';
import { storedBaseline } from '../formats.store.ts';

export const EXPOSED = sql`(harmful AND "exposedAt" IS NOT NULL AND recovery IS NULL)`;

export interface HarmfulRun {
  id: bigint;
  provider: string;
  version: string;
  exposedAt: Date | null;
  recovery: RecoveryStatus | null;
}

export function harmfulRuns(db: Db, workspaceId: string): Promise<HarmfulRun[]> {
  return db.$queryRaw`
    SELECT r.id, provider, version, "exposedAt", recovery FROM "CanaryRun" r JOIN "Canary" c ON c.id = r."canaryId"
    WHERE harmful AND "workspaceId" = ${workspaceId}`;
}

/** A run that is exposed already keeps its first baseline. */
export async function expose(db: Db, id: bigint, before: Baseline): Promise<void> {
  await db.canaryRun.updateMany({
    where: { id, OR: [{ exposedAt: null }, { recovery: { not: null } }] },
    data: {
      exposedAt: new Date(),
      before: storedBaseline.write(before),
      recovery: null,
      ...NO_CHECKS,
      dirty: true,
    },
  });
}

export async function endExposure(db: Db, id: bigint, { verify }: { verify: boolean }): Promise<void> {
  const data = verify ? { recovery: 'pending' } : { exposedAt: null, before: Prisma.DbNull };
  await db.canaryRun.updateMany({ where: { id }, data: { ...data, dirty: true } });
}
