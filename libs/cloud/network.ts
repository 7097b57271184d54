import { readFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { createSecureContext, rootCertificates } from 'node:tls';
import { firstSet, type Environment } from './environment.ts';
import { proxyFor, proxySettings, type ProxySettings } from './proxy.ts';
import { reused } from './reuse.ts';

export const CONNECT_TIMEOUT_MS = 10_000;
export const SILENCE_TIMEOUT_MS = 20_000;

/** Certificates and keys are PEM text. */
export interface TlsSettings {
  /** Trusted instead of the usual authorities. */
  ca?: string;
  cert?: string;
  key?: string;
  insecure?: boolean;
}

export interface Agents {
  http: http.Agent;
  https: https.Agent;
}

const createAgents = reused(
  async (proxies: ProxySettings, caFiles: string[], { insecure, ...pem }: TlsSettings): Promise<Agents> => {
    const extra = await Promise.all(caFiles.map((file) => readFile(file, 'utf8')));
    const ca = pem.ca ?? (extra.length > 0 ? [...rootCertificates, ...extra] : undefined);
    // One context for all connections: parsing the authorities takes longer than a request.
    const secureContext = ca || pem.cert ? createSecureContext({ ...pem, ca }) : undefined;
    const tls = { secureContext, rejectUnauthorized: !insecure };
    const options = { keepAlive: true, timeout: SILENCE_TIMEOUT_MS, ...tls };
    if (!proxies.http && !proxies.https)
      return { http: new http.Agent(options), https: new https.Agent(options) };

    const { ProxyAgent } = await import('proxy-agent');
    const agent = new ProxyAgent({ ...options, getProxyForUrl: (url) => proxyFor(new URL(url), proxies) });
    // The constructor's TLS options reach the proxy only. The far end's must come with each request.
    const connect = agent.connect.bind(agent);
    agent.connect = (request, target) => connect(request, Object.assign(target, tls));
    return { http: agent, https: agent };
  },
);

/** Shared keep-alive agents that honour the environment's proxy and CA settings. */
export function agentsFor(environment: Environment, tls: TlsSettings = {}): Promise<Agents> {
  const caFiles = ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS'].flatMap(
    (name) => firstSet(environment, name) ?? [],
  );
  return createAgents(proxySettings(environment), caFiles, tls);
}
