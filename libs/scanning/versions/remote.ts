import type { Workspace } from '#config/workspace';

export const RUNS_REMOTELY =
  'Its plans run in HCP Terraform, where Driftline cannot choose the provider version.';

export function runsRemotely({ source, backend }: Workspace): boolean {
  return source.kind === 'hcp' || backend.type === 'cloud' || backend.type === 'remote';
}
