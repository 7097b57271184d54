import type { FleetStatus, StatusQuery } from '#contracts/fleet-status';
import type { FindingQuery, FindingSummary } from '#contracts/stored-finding';
import { UserError } from '#util/errors';
import type { Results } from './results.ts';

const PAGE_SIZE = 1000;

export interface ScopeFlags extends StatusQuery {
  server?: string;
  json: boolean;
}

export async function openResults(path: string, { server }: ScopeFlags): Promise<Results> {
  return server === undefined
    ? (await import('./stored.ts')).storedResults(path)
    : (await import('./served.ts')).servedResults(server);
}

export function scopeOf({ workspace, team, account, environment }: ScopeFlags): StatusQuery {
  return { workspace, team, account, environment };
}

/** Refuses a scope that holds no workspace, which would otherwise read as clean. */
export async function statusOf(results: Results, flags: ScopeFlags): Promise<FleetStatus> {
  const scope = scopeOf(flags);
  const status = await results.status(scope);
  if (status.workspaces.length > 0) return status;
  const given = Object.entries(scope).flatMap(([name, values]) =>
    values ? `--${name} ${String(values)}` : [],
  );
  throw new UserError(
    given.length > 0
      ? `No workspace that is stored ${results.place} matches ${given.join(' ')}.`
      : `No results are stored ${results.place}. Run "driftline scan" or "driftline serve" on it, or name the path that they ran on.`,
  );
}

/** The first `most` of a list, and its whole length. */
export async function readFindings(
  results: Results,
  query: Omit<FindingQuery, 'limit'>,
  most = Infinity,
): Promise<{ findings: FindingSummary[]; total: number }> {
  const limit = Math.min(most, PAGE_SIZE);
  let page = await results.findings({ ...query, limit });
  const { items: findings, total } = page;
  while (page.nextCursor !== null && findings.length < most) {
    page = await results.findings({ ...query, limit, cursor: page.nextCursor });
    findings.push(...page.items);
  }
  return { findings: findings.slice(0, most), total: total ?? findings.length };
}
