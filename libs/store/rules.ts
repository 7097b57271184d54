import type { NewRule } from '#contracts/rule';
import { fileRules, hasExpired, type IgnoreRule } from '#fleet/rules';
import type { Db } from './database.ts';

/** The rules in force: those of driftline.yaml (`config.ignore`), then those of the API. */
export async function activeRules(db: Db, configured: NewRule[], now: Date): Promise<IgnoreRule[]> {
  const rows = await db.ignoreRule.findMany({
    where: { removedAt: null, expiresAt: { gt: now } },
    omit: { createdBy: true, createdAt: true, removedAt: true },
    orderBy: { id: 'asc' },
  });
  return [
    ...fileRules(configured).filter((rule) => !hasExpired(rule, now)),
    ...rows.map((row) => ({ ...row, id: String(row.id), expiresAt: row.expiresAt.toISOString() })),
  ];
}
