import { AccessError } from '../access-error.ts';
import { unlessNotFound } from '../fault.ts';
import type { HcpClient } from './client.ts';
import { HcpWorkspace, Named, one, Variable } from './resources.ts';

export function organizationPath(organization: string): string {
  return `organizations/${encodeURIComponent(organization)}`;
}

export function readWorkspace(client: HcpClient, organization: string, name: string): Promise<HcpWorkspace> {
  return client.get(
    `${organizationPath(organization)}/workspaces/${encodeURIComponent(name)}`,
    one(HcpWorkspace),
  );
}

export interface WorkspaceFilter {
  projects: string[];
  /** Each is a name, or KEY=VALUE. A workspace needs all of them. */
  tags: string[];
}

export async function listWorkspaces(
  client: HcpClient,
  organization: string,
  { projects, tags }: WorkspaceFilter,
): Promise<HcpWorkspace[]> {
  const names = tags.filter((tag) => !tag.includes('='));
  const query = tags
    .filter((tag) => tag.includes('='))
    .flatMap((tag, index): [string, string][] => [
      [`filter[tagged][${index}][key]`, tag.slice(0, tag.indexOf('='))],
      [`filter[tagged][${index}][value]`, tag.slice(tag.indexOf('=') + 1)],
    ]);
  if (names.length > 0) query.push(['search[tags]', names.join(',')]);
  const listed = await client.list(`${organizationPath(organization)}/workspaces`, query, HcpWorkspace);
  // One that is created while the pages are read pushes another onto two of them.
  const all = [...new Map(listed.map((workspace) => [workspace.id, workspace])).values()];
  if (projects.length === 0) return all;

  const known = await client.list(`${organizationPath(organization)}/projects`, [], Named);
  const ids = projects.map((name) => {
    const project = known.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
    if (project) return project.id;
    throw new AccessError(
      'backend-invalid',
      `${organization} has no project "${name}" that the token may see. Fix the name.`,
    );
  });
  return all.filter(({ projectId = '' }) => ids.includes(projectId));
}

/** Older servers list only the workspace's own, without those of its variable sets. */
export async function sensitiveVariables(client: HcpClient, { id }: HcpWorkspace): Promise<string[]> {
  const variables =
    (await unlessNotFound(client.list(`workspaces/${id}/all-vars`, [], Variable))) ??
    (await client.list(`workspaces/${id}/vars`, [], Variable));
  return variables.filter(({ sensitive }) => sensitive).map(({ key }) => key.replace(/^TF_VAR_/, ''));
}

/** A user or a team. One that the token may not see is known by its id. */
export async function readActor(
  client: HcpClient,
  { id, type }: { id: string; type: string },
): Promise<Named> {
  const actor = await unlessNotFound(client.get(`${type === 'teams' ? 'teams' : 'users'}/${id}`, one(Named)));
  return actor ?? { id, name: id, human: type !== 'teams' };
}
