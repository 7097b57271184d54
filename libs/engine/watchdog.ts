import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

// Each line lists the live groups. The pipe closes however this process ends, even by kill -9.
const SCRIPT =
  'while read -r line; do groups=$line; done; for id in $groups; do kill -s KILL -- "-$id"; done';

const groups = new Set<number>();
let pipe: Socket | undefined;

/**
 * Makes sure that the process group led by `pid` never outlives this process.
 * Returns the function that ends the group now.
 */
export function guardGroup(pid: number): () => void {
  groups.add(pid);
  report();
  return () => {
    if (!groups.delete(pid)) return;
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // Every process of the group has ended by itself.
    }
    report();
  };
}

function report(): void {
  pipe ??= startWatchdog();
  pipe.write(`${[...groups].join(' ')}\n`);
}

function startWatchdog(): Socket {
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT], {
    detached: true,
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const input = watchdog.stdin as Socket;
  const forget = (): void => {
    if (pipe === input) pipe = undefined;
  };
  watchdog.on('error', forget).on('exit', forget).unref();
  input.on('error', forget).unref();
  return input;
}
