import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import pRetry from 'p-retry';
import { packagePath } from '#system/package-root';
import { addPrivateProgramsToPath } from '#system/private-programs';
import { cloudsFolder, tempFolder } from './folders.ts';

// For benchmarks that scan in their own process. A test run has done it already.
if (!process.env.VITEST) addPrivateProgramsToPath();

/** Filled by `scripts/install-lab.sh`. */
export const LAB =
  process.env.DRIFTLINE_LAB ??
  path.join(process.env.XDG_CACHE_HOME ?? path.join(homedir(), '.cache'), 'driftline', 'lab');

/** For tests that each engine should pass. Only `npm run test:long` takes the second. */
export const ENGINES = process.env.LONG_TESTS ? ['terraform', 'tofu'] : ['terraform'];

export const PROVIDER_MIRROR = path.join(LAB, 'mirror');

export function labProgram(folder: string, name = folder): string {
  return path.join(LAB, folder, 'bin', name);
}

const PORTS_PER_WORKER = 2000;
let nextPort = randomInt(PORTS_PER_WORKER);

/** Stays free until its server starts: it is this worker's own, and below the ports that the system hands out. */
export async function freePort(): Promise<number> {
  const worker = Number(process.env.VITEST_POOL_ID ?? 0);
  const port = 11_000 + worker * PORTS_PER_WORKER + (nextPort++ % PORTS_PER_WORKER);
  const server = createServer().listen(port, '127.0.0.1');
  const isFree = await once(server, 'listening').then(
    () => true,
    () => false,
  );
  server.close();
  return isFree ? port : freePort();
}

/** Retries until `check` stops throwing. */
export function eventually<Value>(check: () => Value | Promise<Value>, seconds = 120): Promise<Value> {
  const attempt = async () => {
    try {
      return await check();
    } catch (error) {
      // p-retry gives up at once on a TypeError, which is what an answer that is not ready yet causes.
      throw error instanceof TypeError ? new Error(error.message, { cause: error }) : error;
    }
  };
  return pRetry(attempt, {
    retries: Infinity,
    maxRetryTime: seconds * 1000,
    minTimeout: 100,
    maxTimeout: 1000,
  });
}

/**
 * The whole environment for a child process: the lab's engines and providers, fake keys, and an AWS
 * endpoint on loopback, which by default refuses connections.
 */
export function labEnvironment(awsEndpoint = 'http://127.0.0.1:1', mirrors = [PROVIDER_MIRROR]) {
  const blocks = mirrors.map(
    (mirror) => `  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n`,
  );
  const home = tempFolder({ terraformrc: `provider_installation {\n${blocks.join('')}}\n` });
  const tools = ['terraform', 'tofu', 'terragrunt'].map((name) => path.join(LAB, name, 'bin'));
  return {
    PATH: [...tools, process.env.PATH].join(path.delimiter),
    HOME: home,
    TF_CLI_CONFIG_FILE: path.join(home, 'terraformrc'),
    CHECKPOINT_DISABLE: '1',
    // The tests' own applies collect less garbage. A benchmark's baseline runs without it.
    ...(process.env.VITEST && { GOGC: '400' }),
    DRIFTLINE_ALLOW_WRITE: cloudsFolder(),
    AWS_ENDPOINT_URL: awsEndpoint,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ACCESS_KEY_ID: 'lab-access-key',
    AWS_SECRET_ACCESS_KEY: 'lab-secret-key',
    AWS_REGION: 'us-east-1',
  };
}

export interface Moto {
  endpoint: string;
  /** For the AWS SDK's clients. */
  client: { endpoint: string; region: string; credentials: { accessKeyId: string; secretAccessKey: string } };
  /** One call to a service of the query protocol, such as EC2 or IAM, as from the console. */
  call(service: string, query: Record<string, string>, account?: string): Promise<Response>;
  stop(): Promise<void>;
}

export async function startMoto(): Promise<Moto> {
  const server = execa(labProgram('moto', 'python'), [packagePath('test', 'support', 'moto-server.py')], {
    env: {
      AWS_EC2_METADATA_DISABLED: 'true',
      MOTO_EC2_LOAD_DEFAULT_AMIS: 'false',
      PYTHONPATH: path.join(LAB, 'moto-events'),
    },
    stdio: ['ignore', 'pipe', 'ignore'],
    buffer: false,
    reject: false,
  });
  const { value: port } = await server.iterable().next();
  if (!port) throw new Error(`moto did not start: ${(await server).message}`);
  const endpoint = `http://127.0.0.1:${port}`;
  const credentials = { accessKeyId: 'lab-access-key', secretAccessKey: 'lab-secret-key' };
  return {
    endpoint,
    client: { endpoint, region: 'us-east-1', credentials },
    call: (service, query, account) =>
      fetch(endpoint, {
        method: 'POST',
        headers: {
          authorization: `AWS4-HMAC-SHA256 Credential=lab-access-key/20270101/us-east-1/${service}/aws4_request, Signature=0`,
          ...(account && { 'x-moto-account-id': account }),
        },
        body: new URLSearchParams(query),
      }),
    async stop() {
      server.kill('SIGKILL');
      await server;
    },
  };
}
