import { z } from 'zod';
import type { Page } from '#contracts/page';
import type { NewRule, Rule, RuleChange, RuleQuery, RuleStatus } from '#contracts/rule';
import { fileRules, hasExpired, isFileRule, IgnoreRule } from './rules.ts';
import { ConflictError, NotFoundError } from '#util/errors';
import type { Db } from '#db/database';
import type { IgnoreRule as Row } from '#db/generated/client';
import { readCursor, rowId, toPage } from '#db/paging';
import { storedJson } from '#db/stored-json';
import { asJson } from '#db/as-json';

const storedRule = storedJson('rule', IgnoreRule);

function toIgnoreRule({ id, workspace, address, attributes, reason, owner, expiresAt }: Row): IgnoreRule {
  return asJson({ id, workspace, address, attributes, reason, owner, expiresAt });
}

/** The rules in force: those of driftline.yaml (`config.ignore`), then those of the API. */
export async function activeRules(db: Db, configured: NewRule[], now: Date): Promise<IgnoreRule[]> {
  const rows = await db.ignoreRule.findMany({
    where: { removedAt: null, expiresAt: { gt: now } },
    orderBy: { id: 'asc' },
  });
  return [...fileRules(configured).filter((rule) => !hasExpired(rule, now)), ...rows.map(toIgnoreRule)];
}

/** `row` is null for a rule of driftline.yaml. */
function describe(rule: IgnoreRule, row: Row | null, hiding: Map<string, number>, now: Date): Rule {
  const inTime: RuleStatus = hasExpired(rule, now) ? 'expired' : 'active';
  return {
    ...rule,
    origin: row ? 'api' : 'file',
    status: row?.removedAt ? 'removed' : inTime,
    expiresAt: new Date(rule.expiresAt).toISOString(),
    createdBy: row?.createdBy ?? null,
    createdAt: row?.createdAt.toISOString() ?? null,
    hiding: hiding.get(rule.id) ?? 0,
  };
}

async function hiddenByRule(db: Db): Promise<Map<string, number>> {
  const rows = await db.$queryRaw<{ id: string; count: number }[]>`
    SELECT "ignoredBy" AS id, count(*)::int FROM "Finding" f JOIN "Workspace" w ON w.id = f."workspaceId"
    WHERE NOT actionable AND "resolvedAt" IS NULL AND "ignoredBy" IS NOT NULL AND w."removedAt" IS NULL GROUP BY 1`;
  return new Map(rows.map(({ id, count }) => [id, count]));
}

/** People write rules, so there are few enough to filter here. */
export async function listRules(
  db: Db,
  configured: NewRule[],
  query: RuleQuery,
  now: Date,
): Promise<Page<Rule>> {
  const hiding = await hiddenByRule(db);
  const rows = await db.ignoreRule.findMany({ orderBy: { id: 'desc' } });
  const all = [
    ...fileRules(configured).map((rule) => describe(rule, null, hiding, now)),
    ...rows.map((row) => describe(toIgnoreRule(row), row, hiding, now)),
  ];
  const after = readCursor(query, z.string());
  const rest = all.slice(all.findLastIndex(({ id }) => id === after) + 1);
  const wanted = rest.filter(({ status }) => query.status?.includes(status) ?? true);
  return toPage(
    wanted,
    query,
    (rule) => rule,
    ({ id }) => id,
  );
}

export async function readRule(db: Db, id: string, now: Date): Promise<Rule> {
  const row = await db.ignoreRule.findUniqueOrThrow({ where: { id: rowId(id) } });
  return describe(toIgnoreRule(row), row, await hiddenByRule(db), now);
}

export async function insertRule(db: Db, rule: NewRule, createdBy: string): Promise<string> {
  const { id } = await db.ignoreRule.create({
    data: { ...rule, expiresAt: new Date(rule.expiresAt), createdBy },
  });
  return String(id);
}

export async function updateRule(
  db: Db,
  id: string,
  change: RuleChange & { removedAt?: Date },
): Promise<void> {
  if (isFileRule({ id })) throw new ConflictError('This rule is in driftline.yaml. Change it there.');
  const { count } = await db.ignoreRule.updateMany({
    where: { id: rowId(id), removedAt: null },
    data: { ...change, expiresAt: change.expiresAt && new Date(change.expiresAt) },
  });
  if (count === 0) throw new NotFoundError(`No rule has the id "${id}", or it has been removed.`);
}

/** The rules that open findings were last checked against. */
export async function appliedRules(db: Db): Promise<IgnoreRule[]> {
  return (await db.appliedRule.findMany()).map(({ rule }) => storedRule.read(rule));
}

export async function saveAppliedRules(db: Db, rules: IgnoreRule[]): Promise<void> {
  await db.appliedRule.deleteMany();
  await db.appliedRule.createMany({
    data: rules.map((rule) => ({ ruleId: rule.id, rule: storedRule.write(rule) })),
  });
}
