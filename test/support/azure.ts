import { onTestFinished } from 'vitest';
import { loopbackCertificate, serveLoopback, type Answer, type Call } from './loopback.ts';

export const SUBSCRIPTION = '11111111-1111-1111-1111-111111111111';
const TENANT = '22222222-2222-2222-2222-222222222222';
const CLIENT = '33333333-3333-3333-3333-333333333333';
const PAGE_SIZE = 2;

const encoded = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const refusal = (status: number, code: string): Answer => [status, { error: { code, message: code } }];
const withoutGroup = (path: string) => path.replace(/\/resourcegroups\/[^/]+(?=\/providers)/, '');

/**
 * A stand-in for the read side of Azure Resource Manager, with its metadata and sign-in. It keeps objects by id, and
 * lists those under a path a page at a time.
 */
export async function startAzure() {
  const objects = new Map<string, object>();
  /** By the last word of a path, in lower case. */
  const refused = new Map<string, [status: number, code: string]>();

  function read({ url }: Call): Answer {
    const path = url.pathname.toLowerCase().replace(/\/$/, '');
    const fault = refused.get(path.replace(/.*\//, ''));
    if (fault) return refusal(...fault);
    // Left to itself, the provider registers this.
    if (path.endsWith('/providers'))
      return [200, { value: [{ namespace: 'Microsoft.Compute', registrationState: 'NotRegistered' }] }];
    if (objects.has(path)) return [200, objects.get(path)];
    // An id is pairs of a kind and a name, and a collection lacks the last name.
    if (path.split('/').length % 2 === 1) return refusal(404, 'ResourceNotFound');
    const members = [...objects].filter(([id]) =>
      [id, withoutGroup(id)].some((one) => one.replace(/\/[^/]+$/, '') === path),
    );
    const start = Number(url.searchParams.get('$skiptoken'));
    const next = new URL(url);
    next.searchParams.set('$skiptoken', String(start + PAGE_SIZE));
    const value = members.slice(start, start + PAGE_SIZE).map(([, object]) => object);
    return [200, { value, ...(start + PAGE_SIZE < members.length && { nextLink: next }) }];
  }

  const server = await serveLoopback(
    (call): Answer => {
      const { origin, pathname } = call.url;
      if (pathname === '/metadata/endpoints') {
        const authentication = {
          loginEndpoint: origin,
          audiences: [origin],
          tenant: 'common',
          identityProvider: 'AAD',
        };
        const suffixes = { storage: 'storage.test', keyVaultDns: 'vault.test' };
        return [
          200,
          {
            name: 'Lab',
            authentication,
            resourceManager: origin,
            microsoftGraphResourceId: origin,
            suffixes,
          },
        ];
      }
      if (pathname.endsWith('/token')) {
        const token = `${encoded({ alg: 'none' })}.${encoded({ oid: CLIENT, appid: CLIENT, tid: TENANT })}.`;
        return [200, { access_token: token, token_type: 'Bearer', expires_in: 3600 }];
      }
      return call.method === 'GET' ? read(call) : refusal(403, 'AuthorizationFailed');
    },
    { tls: true },
  );
  onTestFinished(server.stop);

  return {
    refused,
    /** Every call to Resource Manager. */
    calls: () => server.calls.filter(({ url }) => url.pathname.startsWith('/subscriptions')),
    env: {
      SSL_CERT_FILE: loopbackCertificate().file,
      ARM_METADATA_HOSTNAME: server.host,
      ARM_SUBSCRIPTION_ID: SUBSCRIPTION,
      ARM_TENANT_ID: TENANT,
      ARM_CLIENT_ID: CLIENT,
      ARM_CLIENT_SECRET: 'lab-client-secret',
      ARM_USE_CLI: 'false',
      ARM_USE_MSI: 'false',
    },
    /** `path` follows `resourceGroups/`. Returns the object's id. */
    put(path: string, values: object = {}) {
      const id = `/subscriptions/${SUBSCRIPTION}/resourceGroups/${path}`;
      const name = path.replace(/.*\//, '');
      objects.set(id.toLowerCase(), { id, name, location: 'westeurope', properties: {}, ...values });
      return id;
    },
    remove: (id: string) => objects.delete(id.toLowerCase()),
  };
}
