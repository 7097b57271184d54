import type { Db } from '#db/database';
import { ConflictError } from '#util/errors';
import { nameMatcher } from '#util/globs';
import { listed } from '#util/wording';
import { sql, type Sql } from '#db/sql';

/** The workspace with this id or name. A name means the one in the fleet, or else the last to leave it. */
export async function workspaceIdOf(db: Db, idOrName: string): Promise<string | null> {
  const rows = await db.workspace.findMany({
    where: { OR: [{ id: idOrName }, { name: idOrName }] },
    select: { id: true, removedAt: true, sourceName: true },
    orderBy: { removedAt: { sort: 'desc', nulls: 'first' } },
  });
  if (rows.some(({ id }) => id === idOrName)) return idOrName;
  const present = rows.filter(({ removedAt }) => removedAt === null);
  if (present.length > 1) {
    const choices = listed(present.map(({ id, sourceName }) => `${id} (in ${sourceName})`));
    throw new ConflictError(`Several workspaces are called "${idOrName}": ${choices}. Give one's id.`);
  }
  return rows[0]?.id ?? null;
}

/** The part of the fleet that a command's PATH stands for. */
export interface FleetPart {
  sourceIds: string[];
  /** What was last found there. Another workspace counts only if it has been added or scanned since. */
  found?: { ids: string[]; at: Date };
}

/** Conditions on the workspace `w`: that its name matches the globs, and that it is in the part. */
export async function scopeConditions(
  db: Db,
  globs?: string[],
  part?: FleetPart,
): Promise<(Sql | undefined)[]> {
  const found = part?.found;
  const conditions = [
    part && sql`w."sourceId" = ANY(${part.sourceIds}::text[])`,
    found && sql`(w.id = ANY(${found.ids}::text[]) OR greatest(w."createdAt", w."lastScanAt") > ${found.at})`,
  ];
  if (!globs) return conditions;
  const matches = nameMatcher(globs);
  const all = await db.$queryRaw<{ id: string; name: string }[]>`SELECT id, name FROM "Workspace"`;
  const ids = all.filter(({ name }) => matches(name)).map(({ id }) => id);
  return [...conditions, sql`w.id = ANY(${ids}::text[])`];
}
