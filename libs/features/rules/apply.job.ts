import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { groupBy } from '#util/collections';
import { hasExpired, ignoringRule, isFileRule, matcherOf, type IgnoreRule } from './rules.ts';
import { dismissedAlerts, driftAlerts } from '#features/alerts/scan-alerts';
import { recordAudit } from '#features/audit/store';
import { lockUntilCommit, type Db } from '#db/database';
import { lockWorkspace, openFindings, recountWorkspace } from '#features/findings/store';
import { announce } from '#db/live';
import { queueAlerts } from '#features/alerts/outbox.store';
import { openFindingPlaces, ruleCandidates, setIgnoredBy, type Candidate } from './candidates.store.ts';
import { activeRules, appliedRules, saveAppliedRules } from './store.ts';
import type { JobContext } from '#features/scheduling/context.job';

/** Callers that waited for the lock in the database would hold the connections that its holder needs. */
const inTurn = pLimit(1);

export type RuleContext = Pick<JobContext, 'db' | 'config'>;

async function applyInWorkspace(
  transaction: Db,
  id: string,
  name: string,
  rules: IgnoreRule[],
  now: Date,
): Promise<void> {
  await lockWorkspace(transaction, id);
  const changed = (await openFindings(transaction, id)).flatMap((open) => {
    const ignoredBy = ignoringRule(rules, name, open.finding, now);
    return ignoredBy === open.ignoredBy ? [] : [{ ...open, ignoredBy }];
  });
  await setIgnoredBy(transaction, changed);
  await recountWorkspace(transaction, id);
  await queueAlerts(transaction, [
    ...driftAlerts({ id, name }, 'opened', changed),
    ...dismissedAlerts({ id, name }, changed),
  ]);
}

async function outOfDate(db: Db, rules: IgnoreRule[], now: Date): Promise<Candidate[]> {
  const reached = (await openFindingPlaces(db)).filter(
    ({ workspace, address, ignoredBy }) =>
      ignoredBy !== null || rules.some((rule) => matcherOf(rule).reaches(workspace, address)),
  );
  const candidates = await ruleCandidates(
    db,
    reached.map(({ id }) => id),
  );
  return candidates.filter((one) => ignoringRule(rules, one.workspace, one, now) !== one.ignoredBy);
}

/** What no request did, and so has not been audited yet: an edit of the file, and an expiry. */
async function auditChanges(db: Db, before: IgnoreRule[], after: IgnoreRule[], now: Date): Promise<void> {
  const record = (actor: string, verb: string, { id, reason, ...detail }: IgnoreRule): Promise<void> =>
    recordAudit(db, { actor, action: `rule.${verb}`, subject: `rule:${id}`, note: reason, detail });
  for (const rule of after.filter(isFileRule)) {
    const known = before.find(({ id }) => id === rule.id);
    if (!isDeepStrictEqual(known, rule)) await record('driftline.yaml', known ? 'change' : 'create', rule);
  }
  for (const rule of before.filter((old) => !after.some(({ id }) => id === old.id))) {
    if (hasExpired(rule, now)) await record('driftline', 'expire', rule);
    else if (isFileRule(rule)) await record('driftline.yaml', 'remove', rule);
  }
}

/** Brings open findings up to date, if the rules in force are not the ones last applied. */
export async function applyRulesAt({ db, config }: RuleContext, now: Date): Promise<void> {
  await db.$transaction(async (transaction) => {
    await lockUntilCommit(transaction, 'rules');
    const before = await appliedRules(transaction);
    const rules = await activeRules(transaction, config.ignore, now);
    const byId = (some: IgnoreRule[]): Map<string, IgnoreRule> =>
      new Map(some.map((rule) => [rule.id, rule]));
    if (isDeepStrictEqual(byId(before), byId(rules))) return;

    const stale = groupBy(await outOfDate(transaction, rules, now), ({ workspaceId }) => workspaceId);
    for (const [id, [{ workspace = '' } = {}]] of stale) {
      // Each in a transaction of its own, so that no scan waits for the whole fleet.
      await db.$transaction((inner) => applyInWorkspace(inner, id, workspace, rules, now));
    }
    await auditChanges(transaction, before, rules, now);
    await saveAppliedRules(transaction, [...byId(rules).values()]);
    await announce(transaction, 'rules', 'findings', 'workspaces');
  });
}

export function applyRules(context: RuleContext): Promise<void> {
  return inTurn(() => applyRulesAt(context, new Date()));
}

/** The daemon's job. Returns how long it is until the next rule expires. */
export async function applyRulesAndWait(context: RuleContext): Promise<number> {
  await applyRules(context);
  const rules = await appliedRules(context.db);
  return Math.min(...rules.map(({ expiresAt }) => Date.parse(expiresAt) - Date.now()));
}
