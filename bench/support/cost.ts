import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { execa, type Options } from 'execa';
import { labProgram } from '#test/lab';

const TICKS_PER_SECOND = 100;

// Adopts orphans, such as a Postgres that outlives its parent by a moment, so that their time counts too.
const ACCOUNTANT = `
import ctypes, os, resource, subprocess, sys
ctypes.CDLL(None).prctl(36, 1)
code = subprocess.call(sys.argv[1:])
try:
    while True: os.wait()
except ChildProcessError:
    print(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), file=sys.stderr)
sys.exit(code)
`;

/** Runs a command, and gives the CPU seconds of it and of all that it starts. Linux only. */
export async function accounted(command: string[], options: Pick<Options, 'cwd' | 'env'>) {
  const { stdout, stderr } = await execa(labProgram('moto', 'python'), ['-c', ACCOUNTANT, ...command], {
    ...options,
    extendEnv: false,
    maxBuffer: 2 ** 30,
  });
  return { stdout, cpu: Number(stderr.split('\n').at(-1)) };
}

function statOf(pid: number) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ').map(Number);
    const seconds = (index: number) => (fields[index]! + fields[index + 1]!) / TICKS_PER_SECOND;
    return [{ pid, parent: fields[1]!, own: seconds(11), endedChildren: seconds(13) }];
  } catch {
    return [];
  }
}

export function cpuOfEndedChildren(): number {
  return statOf(process.pid)[0]!.endedChildren;
}

/** CPU seconds so far of a running process and all its descendants, ended or not. */
export function cpuOfTree(root: number): number {
  const all = readdirSync('/proc').map(Number).filter(Number.isInteger).flatMap(statOf);
  const total = ({ pid, own, endedChildren }: (typeof all)[number]): number =>
    all
      .filter(({ parent }) => parent === pid)
      .reduce((sum, child) => sum + total(child), own + endedChildren);
  return total(all.find(({ pid }) => pid === root)!);
}

/** Passes traffic to `endpoint`, and counts the requests in it. */
export async function countRequests(endpoint: string) {
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: Number(new URL(endpoint).port), host: '127.0.0.1', noDelay: true });
    client.on(
      'data',
      (chunk) => (counter.requests += Number(/^[A-Z]+ \//.test(chunk.toString('latin1', 0, 10)))),
    );
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => client.destroy()).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const counter = { endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests: 0 };
  return counter;
}
