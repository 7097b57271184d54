import type { Route } from '#config/sections/notifications';
import type { Alert } from '#contracts/alert';
import { severityRank } from '#contracts/finding';

export interface Ownership {
  team: string | null;
  environment: string | null;
  account: string | null;
}

const OWNERS = ['team', 'environment', 'account'] as const;

function allows<Value>(wanted: Value[] | undefined, value: Value | null): boolean {
  return wanted === undefined || (value !== null && wanted.includes(value));
}

/** One matching workspace is enough. An alert about no workspace, such as a hold on all, concerns everyone. */
export function hearsAlert(route: Route, alert: Alert, workspaces: Ownership[]): boolean {
  const owns = (workspace: Ownership): boolean => OWNERS.every((key) => allows(route[key], workspace[key]));
  return (
    allows(route.kind, alert.kind) &&
    severityRank(alert.severity) >= severityRank(route.severity ?? 'info') &&
    (alert.workspaceIds.length === 0 || OWNERS.every((key) => !route[key]) || workspaces.some(owns))
  );
}

/** A team's report goes to the routes that name the team; the fleet's to those for everything, or for reports. */
export function hearsReport(route: Route, team: string | null): boolean {
  if (!allows(route.kind, 'report')) return false;
  if (route.team || team !== null) return team !== null && route.team?.includes(team) === true;
  return route.kind !== undefined || Object.keys(route).length === 0;
}
