import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { z } from 'zod';
import type { Engine } from '#engine/command';
import { ScanFailure } from '#engine/failure';
import { writeOverride } from '#engine/private-state';
import type { Code, ResourceCode } from '#formats/hcl/code';
import { MEGABYTE } from '#system/files';
import type { ScanLog } from '../scan-log.ts';
import { namedSecrets, sensitiveOutputs, stateSecrets } from '../prepare/secrets.ts';
import type { Upstream } from './upstream.ts';

const Request = z.object({
  backend: z.string(),
  config: z.record(z.string(), z.unknown()).nullable(),
  workspace: z.string().nullable(),
});

export interface RemoteStateOptions {
  upstream: Upstream;
  log: ScanLog;
  /** The root module's folder in the source, and the folder that holds the copy of the source. */
  root: string;
  tree: string;
}

/**
 * A `terraform_remote_state` that names a missing state makes most backends lock and create it. So each
 * becomes an http backend on loopback that is sent the block's own settings, and we read that state natively.
 */
export async function withRemoteStates<Value>(
  engine: Engine,
  code: Code,
  options: RemoteStateOptions,
  work: (engine: Engine) => Promise<Value>,
): Promise<Value> {
  const modules = [...code.modules.values()]
    .map(({ folder, resources }) => ({ folder, blocks: resources.filter(isRemoteState) }))
    .filter(({ blocks }) => blocks.length > 0);
  if (modules.length === 0) return work(engine);
  for (const { folder, blocks } of modules) {
    writeOverride(path.resolve(engine.cwd, folder), 'remote-state', blocks.map(overrideOf).join(''));
  }

  const secretPath = `/${randomUUID()}`;
  const faults: unknown[] = [];
  const server = createServer({ maxHeaderSize: MEGABYTE }, (request, response) => {
    if (request.method !== 'GET' || request.url !== secretPath) return void response.writeHead(403).end();
    answer(request, options).then(
      (bytes) => response.end(bytes),
      (error: unknown) => {
        faults.push(error);
        response.writeHead(404).end();
      },
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const others = Object.entries(engine.env).filter(([name]) => !name.startsWith('TF_HTTP_'));
  const TF_HTTP_ADDRESS = `http://127.0.0.1:${(server.address() as AddressInfo).port}${secretPath}`;
  try {
    return await work({ ...engine, env: { ...Object.fromEntries(others), TF_HTTP_ADDRESS } });
  } catch (error) {
    throw faults[0] ?? error;
  } finally {
    server.close().closeAllConnections();
  }
}

function isRemoteState({ mode, type }: ResourceCode): boolean {
  return mode === 'data' && type === 'terraform_remote_state';
}

/** The settings travel as the password, since the address must come from outside the code to keep it constant. */
function overrideOf({ name, attributes }: ResourceCode): string {
  const settings = ['backend', 'config', 'workspace'].map(
    (key) => `${key} = ${attributes.get(key)?.source ?? 'null'}\n`,
  );
  return `data "terraform_remote_state" "${name}" {
  backend   = "http"
  workspace = null
  config = {
    username = "driftline"
    password = base64encode(jsonencode({\n${settings.join('')}}))
  }
}\n`;
}

async function answer(
  { headers }: IncomingMessage,
  { upstream, log, root, tree }: RemoteStateOptions,
): Promise<Buffer> {
  const decode = (text = ''): string => Buffer.from(text, 'base64').toString();
  const password = decode(headers.authorization?.split(' ')[1]).split(':')[1];
  // A path that the code made absolute leads into the copy, which holds no states.
  const { backend, config, workspace } = Request.parse(JSON.parse(decode(password).replaceAll(tree, '')));
  const settings = Object.fromEntries(Object.entries(config ?? {}).filter(([, value]) => value !== null));
  log.hide(() => namedSecrets(settings));
  const place = { backend: { type: backend, settings }, cliWorkspace: workspace ?? 'default', folder: root };
  const { state, location } = await upstream.read(place);
  if (state) {
    log.hide(() => sensitiveOutputs(state.bytes));
    log.hideInErrors(() => stateSecrets(state.bytes));
    return state.bytes;
  }
  throw new ScanFailure(
    'dependency-unavailable',
    `This code reads the state at ${location}, and there is none. Apply that workspace first, or fix the reference.`,
  );
}
