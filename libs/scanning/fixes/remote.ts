import { nameOf, openHcpTarget } from '#cloud/hcp/target';
import { readWorkspace } from '#cloud/hcp/workspaces';
import type { Workspace } from '#config/workspace';
import { UserError } from '#util/errors';
import { runsRemotely } from '../experiments/remote.ts';
import type { Context } from '../prepare/engine-choice.ts';
import { environmentBeforeRole } from '../prepare/environment.ts';

/** A proof there would upload code, and could not reuse what the first plan read. */
export class PlansRemotely extends UserError {
  constructor() {
    super(
      'Its plans run in HCP Terraform, with variables and credentials that only HCP has, so Driftline cannot prove a patch.',
    );
  }
}

/** The workspace as this machine plans it. HCP Terraform may hold its state, and no more. */
export async function asPlannedHere(workspace: Workspace, { config, signal }: Context): Promise<Workspace> {
  if (!runsRemotely(workspace)) return workspace;
  if (workspace.source.kind === 'hcp') throw new PlansRemotely();
  const { backend, cliWorkspace, account } = workspace;
  const target = await openHcpTarget(backend, cliWorkspace, environmentBeforeRole(config, account), signal);
  const { runsLocally, name } = await readWorkspace(target.client, target.organization, nameOf(target));
  if (!runsLocally) throw new PlansRemotely();
  // Under a cloud block, terraform.workspace is the remote name.
  return backend.type === 'cloud' ? { ...workspace, cliWorkspace: name } : workspace;
}
