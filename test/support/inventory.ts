import { onTestFinished } from 'vitest';
import { driftline } from './cli.ts';
import { tempFolder } from './folders.ts';
import { labEnvironment } from './lab.ts';
import { serveLoopback } from './loopback.ts';

/** Runs `driftline inventory --json`. */
export async function inventory(folder: string, env: Record<string, string>, ...args: string[]) {
  const { stdout, stderr, exitCode } = await driftline(['inventory', folder, '--json', ...args], { env });
  if (!stdout) throw new Error(`No result:\n${String(stderr)}`);
  const result = JSON.parse(String(stdout));
  const actionable: any[] = result.unmanaged.filter((object: any) => object.actionable);
  return {
    ...result,
    exitCode,
    actionable,
    failed: result.scopes.flatMap((scope: any) => scope.failed),
    stdout,
  };
}

/** The lab's environment, with a proxy of the test's own for any request that is not for the endpoint. */
export async function fencedEnvironment(endpoint: string) {
  const strays: string[] = [];
  const fence = await serveLoopback(({ headers }) => {
    strays.push(String(headers.host));
    return [404, ''];
  });
  fence.server.on('connect', ({ url }, socket) => {
    strays.push(String(url));
    socket.destroy();
  });
  onTestFinished(fence.stop);
  const proxy = { HTTP_PROXY: fence.origin, HTTPS_PROXY: fence.origin, NO_PROXY: '127.0.0.1' };
  const folders = { DRIFTLINE_DATA_DIR: tempFolder(), DRIFTLINE_KEY_DIR: tempFolder() };
  return { env: { ...labEnvironment(endpoint), ...proxy, ...folders }, strays };
}
