import { AccessError } from '#cloud/access-error';
import type { Backend, BackendTarget } from './backend.ts';
import { guardedBackend } from './guarded.ts';
import type { OpenReader } from './reader.ts';

/** Each reader loads with its SDK when a workspace first needs it. */
const readers = new Map<string, () => Promise<{ open: OpenReader }>>([
  ['local', () => import('./readers/local.ts')],
  ['s3', () => import('./readers/s3.ts')],
  ['gcs', () => import('./readers/gcs.ts')],
  ['azurerm', () => import('./readers/azurerm.ts')],
  ['pg', () => import('./readers/pg.ts')],
  ['consul', () => import('./readers/consul.ts')],
  ['kubernetes', () => import('./readers/kubernetes.ts')],
  ['http', () => import('./readers/http.ts')],
  ['cloud', () => import('./readers/hcp.ts')],
  ['remote', () => import('./readers/hcp.ts')],
]);

/** Checks the settings and reads nothing yet. Clients are shared, so open one for each use. */
export async function openBackend(target: BackendTarget): Promise<Backend> {
  const load = readers.get(target.backend.type);
  if (!load) {
    throw new AccessError(
      'backend-unsupported',
      `Driftline cannot read the ${target.backend.type} backend, and does not let the engine open it, which could write. It reads ${[...readers.keys()].join(', ')}.`,
    );
  }
  return guardedBackend((await load()).open, target);
}
