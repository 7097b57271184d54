import { execa } from 'execa';
import { CLI } from '#test/cli';

const REPORT = `process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`;

/** The built CLI's cost, from the cheapest of `rounds` runs. */
export async function cliCost(args: string[], rounds = 3, nodeOptions: string[] = []) {
  const runs = [];
  for (let round = 0; round < rounds; round++) {
    const preload = `--import=data:text/javascript,${encodeURIComponent(REPORT)}`;
    const { stdout, stderr, exitCode, durationMs } = await execa(
      process.execPath,
      [...nodeOptions, preload, CLI, ...args],
      {
        reject: false,
        maxBuffer: 2 ** 29,
      },
    );
    const usage = JSON.parse(stderr.split('\n').at(-1)!);
    const cpuMs = Math.round((usage.userCPUTime + usage.systemCPUTime) / 1000);
    runs.push({
      stdout,
      stderr,
      exitCode,
      cost: { wallMs: Math.round(durationMs), cpuMs, memoryMb: Math.round(usage.maxRSS / 1024) },
    });
  }
  return runs.toSorted((a, b) => a.cost.cpuMs - b.cost.cpuMs)[0]!;
}
