import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http2';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { answerCalls, GrpcError, UNIMPLEMENTED, type Handler } from '#engine/relay/grpc';
import { PROTOCOLS, RELEASES, type ProviderName, type Version } from '../releases.ts';
import { providerCalls } from './calls.ts';
import { Provider } from './provider.ts';

const [name, version] = process.argv.slice(2) as [ProviderName, Version];
// Not named after the process: one that is killed leaves its socket, and its id comes round again.
const socket = path.join(
  process.env.PLUGIN_UNIX_SOCKET_DIR ?? tmpdir(),
  `demo-${randomBytes(6).toString('hex')}`,
);
const server = createServer();

const calls: Record<string, Handler> = {
  ...providerCalls(name, new Provider(RELEASES[version])),
  Shutdown() {
    server.close();
    process.exit(0);
  },
};

server.on('session', (session) =>
  answerCalls(session, (method) => {
    const handler = calls[path.posix.basename(method)];
    if (!handler) throw new GrpcError(UNIMPLEMENTED, `Unknown call ${method}`);
    return handler;
  }),
);
server.listen(socket, () => console.log(`1|${PROTOCOLS[name]}|unix|${socket}|grpc|`));
