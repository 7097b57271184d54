// Services that cannot run in the lab, written from their documentation.
import { gzipSync } from 'node:zlib';
import { tempFolder } from '../folders.ts';
import { startHcp, TOKENS } from '../hcp/server.ts';
import { loopbackCertificate, serveLoopback, type Answer, type Call } from '../loopback.ts';
import type { Site } from './site.ts';

export const TOKEN = 'token-of-the-state-reader';
const authorised = ({ headers }: Call) => headers.authorization === `Bearer ${TOKEN}`;

export async function gcsSite(): Promise<Site> {
  const objects = new Map<string, { name: string; generation: string; timeCreated: string; text: string }>();
  let generation = 1_700_000_000_000_000;
  const put = async (name: string, text: string) => {
    objects.set(name, {
      name,
      text,
      generation: String(++generation),
      timeCreated: new Date().toISOString(),
    });
    return String(generation);
  };
  const refuse = (code: number, message: string): Answer => [code, { error: { code, message } }];
  const list = (query: URLSearchParams): Answer => {
    const prefix = query.get('prefix') ?? '';
    const all = [...objects.values()].filter(
      ({ name }) => name.startsWith(prefix) && !name.slice(prefix.length).includes('/'),
    );
    const at = Number(query.get('pageToken') ?? 0);
    const items = all.slice(at, at + 1).map(({ text: _, ...metadata }) => metadata);
    return [
      200,
      { ...(items.length > 0 && { items }), ...(at + 1 < all.length && { nextPageToken: String(at + 1) }) },
    ];
  };
  const { origin, stop } = await serveLoopback((call) => {
    const [, bucket, name] = /^\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/.exec(call.url.pathname) ?? [];
    const query = call.url.searchParams;
    if (!authorised(call)) return refuse(401, 'Invalid Credentials');
    if (bucket !== 'states') return refuse(404, 'The specified bucket does not exist.');
    if (!name) return list(query);
    const object = objects.get(decodeURIComponent(name));
    if (!object || (query.get('generation') ?? object.generation) !== object.generation)
      return refuse(404, 'No such object');
    if ((query.get('ifGenerationMatch') ?? object.generation) !== object.generation)
      return refuse(412, 'Precondition Failed');
    if (call.method === 'DELETE') objects.delete(object.name);
    return call.method === 'DELETE' ? [204] : [200, object.text];
  });
  return {
    environment: { GOOGLE_OAUTH_ACCESS_TOKEN: TOKEN, METADATA_SERVER_DETECTION: 'none', HOME: tempFolder() },
    backend: (prefix) => ({
      type: 'gcs',
      settings: { bucket: 'states', prefix, storage_custom_endpoint: `${origin}/storage/v1/` },
    }),
    putState: (name, workspace, text) => put(`${name}/${workspace}.tfstate`, text),
    putLock: (name, record) => put(`${name}/default.tflock`, JSON.stringify(record)),
    contents: async () => [...objects],
    broken: { bucket: 'no-such-bucket' },
    stop,
  };
}

const KINDS: Record<string, object> = {
  secrets: { apiVersion: 'v1', kind: 'Secret' },
  leases: { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' },
};

export async function kubernetesSite(): Promise<Site> {
  const stored = new Map<string, any>();
  let version = 0;
  const put = (kind: string, object: any) => {
    Object.assign(object, KINDS[kind]).metadata.resourceVersion = String(++version);
    stored.set(`${kind}/${object.metadata.name}`, object);
    return object;
  };
  const status = (code: number, reason: string): Answer => [
    code,
    { apiVersion: 'v1', kind: 'Status', status: 'Failure', reason, code },
  ];
  const answer = (call: Call): Answer => {
    const route =
      /^\/(?:api|apis\/coordination\.k8s\.io)\/v1\/namespaces\/([^/]+)\/(secrets|leases)(?:\/(.+))?$/;
    const [, namespace, kind = '', name] = route.exec(call.url.pathname) ?? [];
    if (!authorised(call)) return status(401, 'Unauthorized');
    if (namespace !== 'default') return status(403, 'Forbidden');
    if (call.method === 'POST') return [201, put(kind, JSON.parse(call.body.toString()))];
    if (!name) {
      const wanted =
        call.url.searchParams
          .get('labelSelector')
          ?.split(',')
          .map((pair) => pair.split('=')) ?? [];
      const items = [...stored.keys()]
        .filter((key) => key.startsWith(kind))
        .toSorted()
        .map((key) => stored.get(key));
      const matches = ({ metadata }: any) => wanted.every(([key, value]) => metadata.labels[key!] === value);
      return [200, { apiVersion: 'v1', kind: 'SecretList', items: items.filter(matches) }];
    }
    const object = stored.get(`${kind}/${name}`);
    if (!object) return status(404, 'NotFound');
    if (call.method === 'GET') return [200, object];
    const next = JSON.parse(call.body.toString());
    return next.metadata.resourceVersion === object.metadata.resourceVersion
      ? [200, put(kind, next)]
      : status(409, 'Conflict');
  };
  const { origin, stop } = await serveLoopback(answer, { tls: true });
  const kubeconfig = {
    'current-context': 'lab',
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
    clusters: [
      { name: 'lab', cluster: { server: origin, 'certificate-authority': loopbackCertificate().file } },
    ],
    users: [{ name: 'lab', user: { token: TOKEN } }],
  };
  const config_path = `${tempFolder({ config: JSON.stringify(kubeconfig) })}/config`;
  return {
    backend: (secret_suffix) => ({ type: 'kubernetes', settings: { secret_suffix, config_path } }),
    async putState(suffix, workspace, text) {
      const labels = { tfstate: 'true', tfstateSecretSuffix: suffix, tfstateWorkspace: workspace };
      const packed = gzipSync(text);
      // Twelve parts, so that the order of their names is not their order.
      const size = Math.ceil(packed.length / 12);
      for (let part = 0; part < 12; part++) {
        const name = `tfstate-${workspace}-${suffix}${part ? `-part-${part}` : ''}`;
        const tfstate = packed.subarray(part * size, (part + 1) * size).toString('base64');
        put('secrets', { metadata: { name, labels }, data: { tfstate } });
      }
    },
    async putLock(suffix, record) {
      const metadata = {
        name: `lock-tfstate-default-${suffix}`,
        annotations: { 'app.terraform.io/lock-info': JSON.stringify(record) },
      };
      return put('leases', { metadata, spec: { holderIdentity: record.ID } }).spec.holderIdentity;
    },
    contents: async () => structuredClone([...stored]),
    broken: { namespace: 'forbidden' },
    stop,
  };
}

export async function httpSite(): Promise<Site> {
  const states = new Map<string, Buffer | string>();
  const login = `Basic ${Buffer.from(`reader:${TOKEN}`).toString('base64')}`;
  const { origin, stop } = await serveLoopback(({ method, url: { pathname }, headers, body }) => {
    if (headers.authorization !== login) return [401];
    if (method !== 'GET') states.set(pathname, body);
    return states.has(pathname) ? [200, states.get(pathname)] : [404];
  });
  return {
    environment: { TF_HTTP_PASSWORD: TOKEN },
    backend: (name) => ({ type: 'http', settings: { address: `${origin}/${name}`, username: 'reader' } }),
    putState: async (name, _, text) => states.set(`/${name}`, text),
    contents: async () => [...states],
    broken: { address: `${origin}/state?token=planted-secret`, password: 'planted-secret' },
    stop,
  };
}

export async function hcpSite(): Promise<Site> {
  const { org, hostname, env, stop } = await startHcp();
  const settings = { hostname, organization: org.name, token: TOKENS.admin };
  return {
    environment: env,
    backend(name) {
      org.workspace(`${name}-main`);
      return {
        type: 'remote',
        settings: {
          ...settings,
          workspaces: name === 'several' ? { prefix: 'several-' } : { name: `${name}-main` },
        },
      };
    },
    putState: async (name, workspace, text) =>
      org.writeState(`${name}-${workspace === 'default' ? 'main' : workspace}`, text),
    async putLock(name, { Who }) {
      org.lock(`${name}-main`, org.user(Who));
      return org.user(Who).id;
    },
    contents: async () =>
      JSON.stringify([...org.resources.values()].map(({ id, attributes }) => [id, attributes])),
    broken: { token: 'planted-secret' },
    stop,
  };
}
