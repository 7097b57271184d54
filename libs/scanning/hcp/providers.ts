import { HcpRefusal } from '#cloud/hcp/client';
import { ProviderRow } from '#cloud/hcp/resources';
import { organizationPath } from '#cloud/hcp/workspaces';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import type { ProviderUse } from '../outcome.ts';
import type { Remote } from './plans.ts';

const PUBLIC_REGISTRY = 'registry.terraform.io';

/** One answer covers a whole organization, and so a whole sweep. */
const recent = new LRUCache<string, z.infer<typeof ProviderRow>[]>({ max: 100, ttl: 60_000 });

/** For code without a lock file: what its last run used. Terraform Enterprise and narrow tokens have no explorer. */
export async function providersFromExplorer({
  client,
  organization,
  workspace,
}: Remote): Promise<ProviderUse[]> {
  const key = `${client.hostname}/${organization}`;
  const rows =
    recent.get(key) ??
    (await client
      .list(`${organizationPath(organization)}/explorer`, [['type', 'providers']], ProviderRow)
      .catch((error: unknown) => {
        if (error instanceof HcpRefusal && !error.retry) return [];
        throw error;
      }));
  if (!recent.has(key)) recent.set(key, rows);
  return rows
    .filter(({ workspaces }) => workspaces.includes(workspace.name))
    .map(({ source, version }) => ({
      source: source.split('/').length === 2 ? `${PUBLIC_REGISTRY}/${source}` : source,
      version,
      constraint: null,
      locked: false,
    }));
}
