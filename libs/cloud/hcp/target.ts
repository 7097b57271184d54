import { z } from 'zod';
import { HCP_HOST } from '#config/sections/hcp';
import type { BackendSettings } from '#config/workspace';
import { AccessError } from '../access-error.ts';
import { firstSet, type Environment } from '../environment.ts';
import { HcpClient } from './client.ts';
import { findToken } from './token.ts';
import type { WorkspaceFilter } from './workspaces.ts';

const Workspaces = z.object({
  name: z.string().nullish(),
  prefix: z.string().nullish(),
  project: z.string().nullish(),
  tags: z
    .union([
      z.array(z.string()),
      z.record(z.string(), z.string()).transform((map) => Object.entries(map).map((pair) => pair.join('='))),
    ])
    .nullish(),
});

const Settings = z.object({
  hostname: z.string().regex(/^[\w.-]+(:\d+)?$/),
  organization: z.string(),
  token: z.string().nullish(),
  workspaces: z.preprocess(
    (block) => (Array.isArray(block) ? (block[0] as unknown) : (block ?? {})),
    Workspaces,
  ),
});

/** What a `cloud` or `remote` block points at. */
export interface HcpTarget {
  client: HcpClient;
  organization: string;
  /** The remote workspace. Null where the block covers several and no CLI workspace picks one. */
  name: string | null;
  /** Of the remote workspaces that the block covers; null where it names one. */
  family: (WorkspaceFilter & { prefix: string }) | null;
}

export async function openHcpTarget(
  { type, settings }: BackendSettings,
  cliWorkspace: string,
  environment: Environment,
  signal?: AbortSignal,
): Promise<HcpTarget> {
  const variable = (name: string): string | undefined =>
    type === 'cloud' ? firstSet(environment, name) : undefined;
  const parsed = Settings.safeParse({
    ...settings,
    hostname: settings.hostname || (variable('TF_CLOUD_HOSTNAME') ?? HCP_HOST),
    organization: settings.organization || variable('TF_CLOUD_ORGANIZATION'),
  });
  if (!parsed.success) {
    const names = parsed.error.issues.map(({ path }) => path.join('.')).join(', ');
    throw new AccessError(
      'backend-invalid',
      `The ${type} block has no usable ${names}. Set it there, or under backendConfig.`,
    );
  }
  const { hostname, organization, token, workspaces } = parsed.data;
  const client = await HcpClient.open(
    hostname,
    token || (await findToken(hostname, environment)),
    environment,
    signal,
  );
  if (workspaces.name) return { client, organization, name: workspaces.name, family: null };
  const prefix = workspaces.prefix ?? '';
  const family = {
    prefix,
    tags: workspaces.tags ?? [],
    projects: workspaces.project ? [workspaces.project] : [],
  };
  return { client, organization, name: cliWorkspace === 'default' ? null : prefix + cliWorkspace, family };
}

export function nameOf({ name }: HcpTarget): string {
  if (name !== null) return name;
  throw new AccessError(
    'backend-invalid',
    'The block covers several workspaces. List them under cliWorkspaces in driftline.yaml, or add an hcp: source.',
  );
}
