import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { execaSync } from 'execa';
import { tempFolder } from './folders.ts';
import { labProgram } from './lab.ts';

let made: { file: string; keyFile: string; cert: string; key: string } | undefined;

/** Self-signed, for 127.0.0.1. A client trusts it through `SSL_CERT_FILE`. */
export function loopbackCertificate() {
  if (made) return made;
  const folder = tempFolder();
  const [file, keyFile] = [path.join(folder, 'cert.pem'), path.join(folder, 'key.pem')];
  const subject = '-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1,DNS:state.test';
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 ${subject}`;
  execaSync(labProgram('moto', 'openssl'), [...request.split(' '), '-out', file, '-keyout', keyFile]);
  return (made = { file, keyFile, cert: readFileSync(file, 'utf8'), key: readFileSync(keyFile, 'utf8') });
}

export interface Call {
  method: string;
  url: URL;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

/** A body that is not text or bytes is sent as JSON. */
export type Answer = [status: number, body?: unknown, headers?: Record<string, string>];

/** A server on loopback that keeps every call it got. */
export async function serveLoopback(answer: (call: Call) => Answer | Promise<Answer>, { tls = false } = {}) {
  const calls: Call[] = [];
  const server = tls ? https.createServer(loopbackCertificate()) : http.createServer();
  const handle = async (request: http.IncomingMessage, response: http.ServerResponse) => {
    const { method = '', headers } = request;
    const call = { method, headers, url: new URL(request.url!, origin), body: await buffer(request) };
    calls.push(call);
    const [status, body = '', extra] = await Promise.resolve(call)
      .then(answer)
      .catch((error): Answer => [500, String(error)]);
    const raw = typeof body === 'string' || body instanceof Uint8Array;
    response.writeHead(status, { ...(!raw && { 'content-type': 'application/json' }), ...extra });
    response.end(raw ? body : JSON.stringify(body));
  };
  server.on('request', (request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const origin = `http${tls ? 's' : ''}://${host}`;
  return { server, host, origin, calls, stop: () => server.close().closeAllConnections() };
}
