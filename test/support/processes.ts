import { execaSync } from 'execa';

/** A zombie has ended, and only waits for init. */
export function isRunning(pid: number): boolean {
  return /^[^Z]/.test(execaSync('ps', ['-o', 'stat=', '-p', String(pid)], { reject: false }).stdout.trim());
}
